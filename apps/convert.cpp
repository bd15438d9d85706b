#include "commands.hpp"
#include "lattice_flags.hpp"

#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <filesystem>

namespace tessera::apps {

Report convert(CommandLine& line, const Communicator& world) {
  using lattice::Format;
  std::string from, to;
  std::optional<Format> format;
  lattice::LoadOptions load;
  lattice::SaveOptions save;
  bool overwrite = false;
  line.argument("in", from, "The file to read, in any format");
  line.argument("out", to, "The file to write");
  line.choice("format", format,
              named({Format::hdf5, Format::milc, Format::nersc, Format::ildg, Format::scidac, Format::openqcd}),
              "The format to write (default: by the extension)");
  line.option("precision", save.precision, "32 or 64 bits (default: 64, but 32 for MILC)");
  line.option("rows", save.rows, "Rows of each link in a NERSC file: 2 or 3 (default: 3)");
  line.choice<std::optional<std::endian>, std::endian>("byte-order", save.byte_order,
                                                       {{"big", std::endian::big}, {"little", std::endian::little}},
                                                       "For MILC (default: little) and NERSC (default: big)");
  line.toggle("overwrite", overwrite, "Replace an existing file");
  load_options(line, load);
  line.parse();

  if (!format) format = lattice::format_by_extension(to);
  if (!format) throw InputError("the name {} does not tell the format; give --format, such as hdf5 or nersc", to);
  save.format = *format;
  world.on_root([&] {
    if (std::error_code ignored; std::filesystem::equivalent(from, to, ignored))
      throw InputError("{} and {} are the same file; choose another name for the output", from, to);
  });

  io::Output output(world, to, overwrite);
  const lattice::Configuration configuration = lattice::load_configuration(Execution(), world, from, load);
  lattice::save_configuration(configuration, output, save);

  Report report;
  report.add("output", to);
  report.add("format", to_string(save.format));
  report.add("group", to_string(configuration.links.group()));
  report.add("lattice", configuration.lattice().extents());
  report.add("plaquette", lattice::plaquette(configuration.links));
  if (configuration.higgs.doublets() > 0 && save.format != Format::hdf5)
    report.notes.push_back(fmt::format("{} has only the links; the doublets need the format hdf5", to));
  return report;
}

}  // namespace tessera::apps
