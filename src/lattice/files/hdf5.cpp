#include <tessera/io/hdf5.hpp>
#include <tessera/lattice/files/header.hpp>

#include <fmt/ranges.h>

#include <limits>

namespace tessera::lattice::files {
namespace {

using io::Hdf5File;
using Shape = std::vector<std::uint64_t>;

constexpr const char* format_name = "tessera-lattice";
constexpr std::int64_t format_version = 1;

/// Time comes first and x last, and then what a site holds.
Shape array_shape(const Header& header, std::initializer_list<int> site) {
  Shape shape(header.extents.rbegin(), header.extents.rend());
  shape.insert(shape.end(), site.begin(), site.end());
  return shape;
}
Shape link_shape(const Header& header) { return array_shape(header, {header.dimensions(), header.rows, header.rows}); }
Shape doublet_shape(const Header& header) { return array_shape(header, {header.doublets, 2}); }

int clamped(std::int64_t value) {
  return static_cast<int>(std::clamp<std::int64_t>(value, -1, std::numeric_limits<int>::max()));
}

Payload find_array(const io::File& file, const Hdf5File& hdf5, const std::string& name, const Shape& shape) {
  const auto array = hdf5.locate_array(name);
  if (array.shape != shape) refuse(file, "{} has the shape {}; it must have {}", name, array.shape, shape);
  double bytes = 16;
  for (const std::uint64_t extent : shape) bytes *= static_cast<double>(extent);
  if (static_cast<double>(array.offset) + bytes > static_cast<double>(file.size()))
    refuse(file, "truncated within {}", name);
  const auto sums = hdf5.attribute<std::vector<std::int64_t>>(name, "checksum");
  if (sums.size() != 2) refuse(file, "the checksum of {} must be two numbers", name);
  return {array.offset, static_cast<std::uint64_t>(bytes),
          Checksum{static_cast<std::uint32_t>(sums[0]), static_cast<std::uint32_t>(sums[1])}};
}

}  // namespace

std::optional<Header> read_hdf5(const io::File& file, std::string_view start, const LoadOptions& /*options*/) {
  if (!start.starts_with("\x89HDF\r\n\x1a\n")) return std::nullopt;
  const Hdf5File hdf5(file.path(), Hdf5File::Mode::read);
  if (hdf5.attributes("/")["format"] != io::Attribute(format_name))
    refuse(file, "an HDF5 file, but not one of Tessera's, whose attribute 'format' is '{}'", format_name);
  if (const auto found = hdf5.attribute<std::int64_t>("/", "format_version"); found != format_version)
    refuse(file, "it has format version {}, and this Tessera reads version {}", found, format_version);

  const auto group_name = hdf5.attribute<std::string>("/", "group");
  const std::array groups{Group::u1, Group::su2, Group::su3};
  const auto* const group = std::ranges::find(groups, group_name, [](Group known) { return to_string(known); });
  if (group == groups.end()) refuse(file, "its group is '{:.40}'; it must be u1, su2 or su3", group_name);

  Header header{.format = Format::hdf5,
                .group = *group,
                .doublets = clamped(hdf5.attribute<std::int64_t>("/", "doublets")),
                .byte_order = std::endian::little,
                .plaquette = hdf5.attribute<double>("/", "plaquette"),
                .link_trace = hdf5.attribute<double>("/", "link_trace")};
  for (const auto extent : hdf5.attribute<std::vector<std::int64_t>>("/", "lattice"))
    header.extents.push_back(clamped(extent));
  header.link_data = find_array(file, hdf5, "links", link_shape(header));
  if (header.doublets != 0) header.doublet_data = find_array(file, hdf5, "doublets", doublet_shape(header));
  return header;
}

void write_hdf5(const io::File& file, Header& header) {
  const bool data_written = header.link_data.checksum.has_value();
  Hdf5File hdf5(file.path(), data_written ? Hdf5File::Mode::extend : Hdf5File::Mode::create);
  if (!data_written)
    hdf5.add_attributes("/", {{"format", format_name},
                              {"format_version", format_version},
                              {"creator", fmt::format("Tessera {}", version)},
                              {"group", to_string(header.group)},
                              {"lattice", std::vector<std::int64_t>(header.extents.begin(), header.extents.end())},
                              {"doublets", std::int64_t{header.doublets}},
                              {"plaquette", header.plaquette.value_or(0)},
                              {"link_trace", header.link_trace.value_or(0)}});
  const auto describe = [&](const std::string& name, const Shape& shape, Payload& data) {
    if (const auto& sums = data.checksum) {
      hdf5.add_attributes(name, {{"checksum", std::vector<std::int64_t>(sums->begin(), sums->end())}});
    } else {
      data.offset = hdf5.reserve_array(name, shape);
    }
  };
  describe("links", link_shape(header), header.link_data);
  if (header.doublets > 0) describe("doublets", doublet_shape(header), header.doublet_data);
  hdf5.close();
}

}  // namespace tessera::lattice::files
