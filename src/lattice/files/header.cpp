#include <tessera/lattice/files/header.hpp>

#include <cctype>
#include <ctime>
#include <filesystem>
#include <numeric>

namespace tessera::lattice {
namespace files {
namespace {

constexpr std::endian big = std::endian::big, little = std::endian::little;

/// In the order of Format.
constexpr std::array<FormatRules, 6> formats{{
    {.name = "hdf5",
     .write = write_hdf5,
     .checksum = ChecksumKind::scidac,
     .byte_order = little,
     .precision = 64,
     .any_group = true,
     .any_dimensions = true,
     .header_accuracy = 1e-12},
    {.name = "milc",
     .write = write_milc,
     .checksum = ChecksumKind::milc,
     .byte_order = little,
     .precision = 32,
     .any_byte_order = true},
    {.name = "nersc",
     .write = write_nersc,
     .checksum = ChecksumKind::nersc,
     .byte_order = big,
     .precision = 64,
     .any_byte_order = true,
     .any_precision = true,
     .two_rows = true},
    {.name = "ildg",
     .write = write_lime,
     .checksum = ChecksumKind::scidac,
     .byte_order = big,
     .precision = 64,
     .any_precision = true,
     .any_group = true},
    {.name = "scidac",
     .write = write_lime,
     .checksum = ChecksumKind::scidac,
     .byte_order = big,
     .precision = 64,
     .any_precision = true,
     .any_group = true,
     .any_dimensions = true},
    {.name = "openqcd",
     .write = write_openqcd,
     .checksum = ChecksumKind::none,
     .byte_order = little,
     .precision = 64,
     .header_accuracy = 1e-10},
}};

Header recognise(const io::File& file, const LoadOptions& options) {
  const std::string start = file.read_text(0, 1 << 16);
  if (start.empty()) refuse(file, "the file is empty");
  // The last two have no magic number.
  for (HeaderReader* read : {read_hdf5, read_milc, read_nersc, read_lime, read_openqcd, read_headerless})
    if (auto header = read(file, start, options)) return *header;
  refuse(file,
         "not a MILC, NERSC, ILDG, SciDAC, openQCD or Tessera HDF5 file. Unpack it if it is compressed; for bare "
         "big-endian links give --group and --lattice");
}

}  // namespace

const FormatRules& rules_of(Format format) { return formats.at(static_cast<int>(format)); }

std::uint64_t Header::sites() const {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies());
}

Header read_header(const io::File& file, const LoadOptions& options) {
  const Header header = recognise(file, options);
  try {
    check_extents(header.extents);
  } catch (const InputError& error) {
    refuse(file, "{}", error.what());
  }
  if (options.group && options.group != header.group)
    refuse(file, "it holds the group {}, not {}", to_string(header.group), to_string(*options.group));
  if (!options.extents.empty() && options.extents != header.extents)
    refuse(file, "it holds the lattice {}, not {}", to_string(header.extents), to_string(options.extents));
  if (const std::uint64_t room = header.link_data.room; room != header.link_bytes())
    refuse(file, "{}: {}-bit {} links on the lattice {} take {} bytes, but the {} file has {} after byte {}",
           room < header.link_bytes() ? "truncated, or wrongly described" : "too long, or wrongly described",
           header.precision, to_string(header.group), to_string(header.extents), header.link_bytes(),
           to_string(header.format), room, header.link_data.offset);
  return header;
}

Header plan_header(Group group, const Extents& extents, int doublets, const SaveOptions& options) {
  const FormatRules& rules = rules_of(options.format);
  const Header header{.format = options.format,
                      .group = group,
                      .extents = extents,
                      .doublets = options.format == Format::hdf5 ? doublets : 0,
                      .precision = options.precision.value_or(rules.precision),
                      .rows = options.rows.value_or(colours(group)),
                      .byte_order = options.byte_order.value_or(rules.byte_order)};
  const auto require = [&](bool possible, const std::string& asked, const std::string& instead) {
    if (!possible) throw InputError("the format {} cannot have {}; use {}", rules.name, asked, instead);
  };
  require(rules.any_group || group == Group::su3, "the group " + to_string(group), "hdf5, ildg or scidac");
  require(rules.any_dimensions || extents.size() == 4, "the lattice " + to_string(extents), "hdf5 or scidac");
  require(header.precision == rules.precision || (rules.any_precision && header.precision == 32),
          fmt::format("precision {}", header.precision),
          rules.any_precision ? "32 or 64" : std::to_string(rules.precision));
  require(header.rows == colours(group) || (rules.two_rows && header.rows == 2), fmt::format("{} rows", header.rows),
          rules.two_rows ? "2 or 3" : std::to_string(colours(group)));
  require(rules.any_byte_order || header.byte_order == rules.byte_order, "that byte order",
          rules.byte_order == big ? "big" : "little");
  return header;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return result;
}

std::string time_stamp() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), "%a %b %e %T %Y", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace files

std::string to_string(Format format) { return files::rules_of(format).name; }

std::optional<Format> format_by_extension(const std::string& path) {
  const std::string extension = files::upper_case(std::filesystem::path(path).extension().string());
  if (extension == ".H5") return Format::hdf5;
  if (extension == ".LIME") return Format::ildg;
  for (std::size_t i = 0; i < files::formats.size(); ++i)
    if (extension == files::upper_case(fmt::format(".{}", files::formats[i].name))) return static_cast<Format>(i);
  return std::nullopt;
}

}  // namespace tessera::lattice
