#include <tessera/lattice/files/header.hpp>

#include <cmath>

namespace tessera::lattice::files {
namespace {

constexpr std::endian order = std::endian::little;
constexpr std::size_t plaquette_at = 16, header_bytes = 24;

}  // namespace

// With no magic number, the file is known by a header that makes sense.
std::optional<Header> read_openqcd(const io::File& file, std::string_view start, const LoadOptions& /*options*/) {
  if (start.size() < header_bytes) return std::nullopt;
  Header header{.format = Format::openqcd, .byte_order = order};
  for (const int position : {1, 2, 3, 0}) header.extents.push_back(binary_at<std::int32_t>(start, 4 * position, order));
  const double plaquette = binary_at<double>(start, plaquette_at, order) / 3;
  constexpr int longest_extent = 1 << 16;
  if (std::ranges::min(header.extents) < 1 || std::ranges::max(header.extents) > longest_extent ||
      !(std::abs(plaquette) < 2))
    return std::nullopt;
  header.plaquette = plaquette;
  header.link_data = {header_bytes, file.size() - header_bytes};
  return header;
}

void write_openqcd(const io::File& file, Header& header) {
  std::string bytes;
  for (const int mu : {3, 0, 1, 2}) bytes += binary(header.extents[mu], order);
  file.write_text(0, bytes + binary(3 * header.plaquette.value_or(0), order));
  header.link_data.offset = header_bytes;
}

}  // namespace tessera::lattice::files
