#include <tessera/lattice/files/header.hpp>

namespace tessera::lattice::files {
namespace {

constexpr std::int32_t magic = 20103;
constexpr std::size_t extents_at = 4, order_at = 84, checksum_at = 88, header_bytes = 96;

}  // namespace

std::optional<Header> read_milc(const io::File& file, std::string_view start, const LoadOptions& /*options*/) {
  const std::endian order = start.starts_with('\0') ? std::endian::big : std::endian::little;
  if (!start.starts_with(binary(magic, order))) return std::nullopt;
  if (start.size() < header_bytes) refuse(file, "truncated within its MILC header");
  const auto word = [&](std::size_t offset) { return binary_at<std::uint32_t>(start, offset, order); };
  if (word(order_at) != 0)
    refuse(file, "its sites are in the order of a MILC checkpoint; have MILC write it again with save_serial");

  Header header{.format = Format::milc, .precision = 32, .byte_order = order};
  for (int mu = 0; mu < 4; ++mu) header.extents.push_back(static_cast<int>(word(extents_at + 4 * mu)));
  header.link_data = {header_bytes, file.size() - header_bytes, Checksum{word(checksum_at), word(checksum_at + 4)}};
  return header;
}

void write_milc(const io::File& file, Header& header) {
  std::string bytes = binary(magic, header.byte_order);
  for (const int extent : header.extents) bytes += binary(extent, header.byte_order);
  bytes += time_stamp();
  bytes.resize(checksum_at);
  for (const std::uint32_t sum : header.link_data.checksum.value_or(Checksum{}))
    bytes += binary(sum, header.byte_order);
  file.write_text(0, bytes);
  header.link_data.offset = header_bytes;
}

}  // namespace tessera::lattice::files
