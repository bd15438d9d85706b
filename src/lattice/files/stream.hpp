// The one path by which fields of all formats are read and written. It holds a few megabytes at a time.
#pragma once

#include <tessera/lattice/configuration.hpp>
#include <tessera/lattice/files/header.hpp>

namespace tessera::lattice::files {

enum class Content { links, doublets };

struct ReadResult {
  Checksum checksum;
  /// How far the worst link is from the group, and its global site * dimensions + direction.
  double worst_distance;
  std::int64_t worst_link;
};

ReadResult read_field(const io::File& file, const Header& header, Content content, Field<double>& field);
/// Returns when every rank's part is on the disk.
Checksum write_field(const io::File& file, const Header& header, Content content, const Field<double>& field);

}  // namespace tessera::lattice::files
