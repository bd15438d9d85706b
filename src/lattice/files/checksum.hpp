#pragma once

#include <tessera/core/communicator.hpp>

#include <array>
#include <cstddef>

namespace tessera::lattice::files {

enum class ChecksumKind { none, milc, nersc, scidac };

/// NERSC's has only the first word.
using Checksum = std::array<std::uint32_t, 2>;

/// As 8 hexadecimal digits for each word, with a space between them.
std::string checksum_text(ChecksumKind kind, const Checksum& checksum);

/// Sums up the sites of a file, in any order.
class ChecksumBuilder {
 public:
  ChecksumBuilder(ChecksumKind kind, std::size_t site_bytes, bool swap_bytes)
      : kind_(kind), site_bytes_(site_bytes), swap_bytes_(swap_bytes) {}

  /// Consecutive sites, as they are stored.
  void add(std::uint64_t first_site, std::span<const std::byte> sites);
  void add(const ChecksumBuilder& other);
  /// Of what all ranks have added.
  Checksum total(const Communicator& communicator) const;

 private:
  ChecksumKind kind_;
  std::size_t site_bytes_;
  bool swap_bytes_;
  Checksum sums_{};
};

}  // namespace tessera::lattice::files
