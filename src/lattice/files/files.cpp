#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/files/stream.hpp>
#include <tessera/lattice/observables.hpp>

#include <fmt/ranges.h>

namespace tessera::lattice {
namespace {

using files::Content;
using files::Header;

std::unique_ptr<io::File> open_together(const Communicator& communicator, const std::string& path,
                                        io::File::Access access) {
  std::unique_ptr<io::File> file;
  communicator.together([&] { file = std::make_unique<io::File>(path, access); });
  return file;
}

/// A file to be read, whose header every rank has checked.
struct Source {
  std::unique_ptr<io::File> file;
  Header header{};

  Source(const Communicator& communicator, const std::string& path, const LoadOptions& options)
      : file(open_together(communicator, path, io::File::Access::read)) {
    communicator.together([&] { header = files::read_header(*file, options); });
  }

  void read(Configuration& configuration) const {
    const files::ReadResult links = read_checked(Content::links, header.link_data, configuration.links.field());
    if (header.doublets > 0) read_checked(Content::doublets, header.doublet_data, configuration.higgs.field());
    check_unitary(links, configuration.lattice());
    // The header describes the links before they were reunitarised, and a plaquette has four of them.
    const double tolerance = files::rules_of(header.format).header_accuracy + 4 * links.worst_distance;
    const auto check = [&](const char* name, double stated, double measured) {
      if (!(std::abs(stated - measured) <= tolerance))
        files::refuse(*file, "corrupt: the header gives the {} {:.12g}, but the links give {:.12g}", name, stated,
                      measured);
    };
    if (header.plaquette) check("plaquette", *header.plaquette, plaquette(configuration.links));
    if (header.link_trace) check("link trace", *header.link_trace, link_trace(configuration.links));
  }

 private:
  files::ReadResult read_checked(Content content, const files::Payload& data, Field<double>& field) const {
    const files::ReadResult result = files::read_field(*file, header, content, field);
    const files::ChecksumKind kind = files::rules_of(header.format).checksum;
    if (data.checksum && data.checksum != result.checksum)
      files::refuse(*file, "corrupt: the stored checksum is {}, but the {} give {}",
                    files::checksum_text(kind, *data.checksum), content == Content::links ? "links" : "doublets",
                    files::checksum_text(kind, result.checksum));
    return result;
  }

  void check_unitary(const files::ReadResult& links, const Lattice& lattice) const {
    // Rounding in single precision stays far below this.
    constexpr double limit = 1e-4;
    if (links.worst_distance <= limit) return;
    const int dimensions = lattice.dimensions();
    const Coordinates x = coordinates_of(links.worst_link / dimensions, lattice.decomposition().extents());
    files::refuse(*file,
                  "not unitary: a link in direction {} at the site ({}) is {:.2g} away from {}; the limit is {:g}{}",
                  links.worst_link % dimensions, fmt::join(x.values, x.values + dimensions, ", "), links.worst_distance,
                  to_string(header.group), limit,
                  header.format == Format::openqcd ? ". Only periodic boundaries are supported" : "");
  }
};

}  // namespace

Configuration load_configuration(const Execution& space, const Communicator& communicator, const std::string& path,
                                 const LoadOptions& options) {
  const Source source(communicator, path, options);
  const Header& header = source.header;
  Configuration configuration(Lattice(space, communicator, header.extents, {.grid = options.grid}), header.group,
                              header.doublets);
  source.read(configuration);
  return configuration;
}

void load_into(Configuration& configuration, const std::string& path) {
  const Lattice& lattice = configuration.lattice();
  const Source source(lattice.communicator(), path, {configuration.links.group(), lattice.extents()});
  if (const int doublets = source.header.doublets; doublets != 0 && doublets != configuration.higgs.doublets())
    files::refuse(*source.file, "it holds {} doublets, not {}", doublets, configuration.higgs.doublets());
  source.read(configuration);
}

FileInfo inspect_file(const Communicator& communicator, const std::string& path, const LoadOptions& options) {
  const Header header = Source(communicator, path, options).header;
  return {header.format,
          header.group,
          header.extents,
          header.doublets,
          header.precision,
          header.link_data.checksum.has_value(),
          header.plaquette.has_value()};
}

void save_configuration(const Configuration& configuration, io::Output& output, const SaveOptions& options) {
  output.write([&](const std::string& path) { write_configuration(configuration, path, options); });
}

void write_configuration(const Configuration& configuration, const std::string& path, const SaveOptions& options) {
  const GaugeField& links = configuration.links;
  const Communicator& communicator = links.lattice().communicator();
  Header header = files::plan_header(links.group(), links.lattice().extents(), configuration.higgs.doublets(), options);
  header.plaquette = plaquette(links);
  header.link_trace = link_trace(links);

  const auto file = open_together(communicator, path, io::File::Access::write);
  const auto write_header = [&] { files::rules_of(header.format).write(*file, header); };
  communicator.on_root(write_header);
  communicator.broadcast(header.link_data.offset);
  communicator.broadcast(header.doublet_data.offset);
  header.link_data.checksum = files::write_field(*file, header, Content::links, links.field());
  if (header.doublets > 0)
    header.doublet_data.checksum = files::write_field(*file, header, Content::doublets, configuration.higgs.field());
  communicator.on_root(write_header);
}

}  // namespace tessera::lattice
