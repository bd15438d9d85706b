#include <tessera/lattice/files/header.hpp>

#include <cmath>
#include <map>

namespace tessera::lattice::files {
namespace {

using Entries = std::map<std::string, std::string>;

/// Reads the lines KEY = value, in upper case, and returns where the links start.
std::size_t read_entries(const io::File& file, std::string_view start, Entries& entries) {
  for (std::size_t begin = 0, end = 0; (end = start.find('\n', begin)) != std::string_view::npos; begin = end + 1) {
    const std::string line = upper_case(trimmed(start.substr(begin, end - begin)));
    if (line == "END_HEADER") return end + 1;
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    entries[std::string(trimmed(line.substr(0, equals)))] = trimmed(line.substr(equals + 1));
  }
  refuse(file, "truncated or damaged: the first 64 KiB have no END_HEADER on a line of its own, ended by LF or CRLF");
}

/// Plain IEEE32 and IEEE64 mean big-endian to most codes, and little-endian to Grid. The right order gives the first
/// row of the first link the length 1.
std::endian order_of_links(const io::File& file, const Header& header) {
  const std::size_t width = header.precision / 8;
  const std::string row = file.read_text(header.link_data.offset, 6 * width);
  double length2 = 0;
  for (std::size_t at = 0; at + width <= row.size(); at += width)
    length2 += std::pow(
        width == 4 ? binary_at<float>(row, at, std::endian::big) : binary_at<double>(row, at, std::endian::big), 2);
  return std::abs(length2 - 1) < 1e-3 ? std::endian::big : std::endian::little;
}

}  // namespace

std::optional<Header> read_nersc(const io::File& file, std::string_view start, const LoadOptions& /*options*/) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::string_view text = trimmed(start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  if (!upper_case(text.substr(0, 12)).starts_with("BEGIN_HEADER")) return std::nullopt;

  Entries entries{{"FLOATING_POINT", "IEEE32BIG"}};
  Header header{.format = Format::nersc};
  header.link_data.offset = read_entries(file, start, entries);
  header.link_data.room = file.size() - header.link_data.offset;
  const auto required = [&](const std::string& key) {
    if (!entries.contains(key)) refuse(file, "the NERSC header has no line {} = ...", key);
    return entries[key];
  };
  for (const char* key : {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4"})
    header.extents.push_back(number_in<int>(file, key, required(key)));

  const std::string type = required("DATATYPE");
  if (type != "4D_SU3_GAUGE" && type != "4D_SU3_GAUGE_3X3")
    refuse(file, "DATATYPE is '{:.40}'; it must be 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", type);
  header.rows = type.ends_with("3X3") ? 3 : 2;

  const std::string reals = required("FLOATING_POINT");
  header.precision = reals.starts_with("IEEE32") ? 32 : 64;
  const std::string width = fmt::format("IEEE{}", header.precision);
  if (reals != width && reals != width + "BIG" && reals != width + "LITTLE")
    refuse(file, "FLOATING_POINT is '{:.40}'; it must be IEEE32 or IEEE64, followed by BIG or LITTLE", reals);
  if (reals == width) header.byte_order = order_of_links(file, header);
  if (reals.ends_with("LITTLE")) header.byte_order = std::endian::little;

  header.link_data.checksum = Checksum{number_in<std::uint32_t>(file, "CHECKSUM", required("CHECKSUM"))};
  for (const auto& [key, value] : {std::pair{"PLAQUETTE", &header.plaquette}, {"LINK_TRACE", &header.link_trace}})
    if (entries.contains(key)) *value = number_in<double>(file, key, entries[key]);
  return header;
}

// Grid insists on SEQUENCE_NUMBER, and MILC on exactly one space after the equals sign.
void write_nersc(const io::File& file, Header& header) {
  std::string text = fmt::format("BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE{}\nSTORAGE_FORMAT = 1.0\n",
                                 header.rows == 3 ? "_3x3" : "");
  for (int mu = 0; mu < 4; ++mu) text += fmt::format("DIMENSION_{} = {}\n", mu + 1, header.extents[mu]);
  for (int mu = 0; mu < 4; ++mu) text += fmt::format("BOUNDARY_{} = PERIODIC\n", mu + 1);
  text += fmt::format(
      "LINK_TRACE = {:.15f}\nPLAQUETTE = {:.15f}\nCHECKSUM = {}\nENSEMBLE_ID = unknown\nENSEMBLE_LABEL = unknown\n"
      "SEQUENCE_NUMBER = 0\nCREATOR = Tessera\nCREATION_DATE = {} UTC\nFLOATING_POINT = IEEE{}{}\nEND_HEADER\n",
      header.link_trace.value_or(0), header.plaquette.value_or(0),
      checksum_text(ChecksumKind::nersc, header.link_data.checksum.value_or(Checksum{})), time_stamp(),
      header.precision, header.byte_order == std::endian::big ? "BIG" : "LITTLE");
  file.write_text(0, text);
  header.link_data.offset = text.size();
}

}  // namespace tessera::lattice::files
