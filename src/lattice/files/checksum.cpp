#include <tessera/io/file.hpp>
#include <tessera/lattice/files/checksum.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace tessera::lattice::files {
namespace {

/// MILC and SciDAC rotate value number i to the left by i modulo these, and combine them by exclusive or.
constexpr std::array<unsigned, 2> periods{29, 31};

void add_rotated(Checksum& sums, std::uint64_t index, std::uint32_t value) {
  for (int k = 0; k < 2; ++k) sums[k] ^= std::rotl(value, static_cast<int>(index % periods[k]));
}

std::uint32_t word_at(std::span<const std::byte> bytes, std::size_t index, bool swap_bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
  return swap_bytes ? __builtin_bswap32(word) : word;
}

}  // namespace

std::string checksum_text(ChecksumKind kind, const Checksum& checksum) {
  if (kind == ChecksumKind::nersc) return fmt::format("{:08x}", checksum[0]);
  return fmt::format("{:08x} {:08x}", checksum[0], checksum[1]);
}

void ChecksumBuilder::add(std::uint64_t first_site, std::span<const std::byte> sites) {
  const std::size_t words = sites.size() / 4;
  Checksum sums = sums_;
  if (kind_ == ChecksumKind::nersc) {
    for (std::size_t i = 0; i < words; ++i) sums[0] += word_at(sites, i, swap_bytes_);
  } else if (kind_ == ChecksumKind::scidac) {
    for (std::size_t i = 0; i * site_bytes_ < sites.size(); ++i)
      add_rotated(sums, first_site + i, io::crc32(sites.subspan(i * site_bytes_, site_bytes_)));
  } else if (kind_ == ChecksumKind::milc) {
    // Words that lie a whole cycle apart are rotated alike, so they are combined first, which vectorises.
    constexpr std::size_t cycle = periods[0] * periods[1];
    std::array<std::uint32_t, cycle> combined{};
    for (std::size_t start = 0; start < words; start += cycle)
      for (std::size_t i = 0; i < std::min(cycle, words - start); ++i)
        combined[i] ^= word_at(sites, start + i, swap_bytes_);
    for (std::size_t i = 0; i < std::min(cycle, words); ++i)
      add_rotated(sums, first_site * (site_bytes_ / 4) + i, combined[i]);
  }
  sums_ = sums;
}

void ChecksumBuilder::add(const ChecksumBuilder& other) {
  for (int k = 0; k < 2; ++k)
    sums_[k] = kind_ == ChecksumKind::nersc ? sums_[k] + other.sums_[k] : sums_[k] ^ other.sums_[k];
}

Checksum ChecksumBuilder::total(const Communicator& communicator) const {
  // MPI may saturate a sum of 32-bit numbers instead of wrapping it.
  std::array<std::uint64_t, 2> sums{sums_[0], sums_[1]};
  communicator.all_reduce(std::span<std::uint64_t>(sums), kind_ == ChecksumKind::nersc ? MPI_SUM : MPI_BXOR);
  return {static_cast<std::uint32_t>(sums[0]), static_cast<std::uint32_t>(sums[1])};
}

}  // namespace tessera::lattice::files
