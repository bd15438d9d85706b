#include "commands.hpp"
#include "lattice_flags.hpp"

#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

namespace tessera::apps {

Report measure(CommandLine& line, const Communicator& world) {
  std::string path;
  lattice::LoadOptions options;
  line.argument("file", path, "A MILC, NERSC, ILDG, SciDAC, openQCD or Tessera HDF5 file");
  load_options(line, options);
  line.parse();

  const lattice::FileInfo file = lattice::inspect_file(world, path, options);
  const lattice::Configuration configuration = lattice::load_configuration(Execution(), world, path, options);
  const std::complex<double> polyakov = lattice::polyakov_loop(configuration.links);

  Report report;
  report.add("format", to_string(file.format));
  report.add("precision", file.precision);
  report.add("checksum_verified", file.has_checksum);
  report.add("plaquette_verified", file.has_plaquette);
  report.add("group", to_string(file.group));
  report.add("lattice", file.extents);
  for (const auto& [name, value] : by_name(lattice::measure(configuration))) report.add(name, value);
  report.add("link_trace", lattice::link_trace(configuration.links));
  report.add("polyakov_re", polyakov.real());
  report.add("polyakov_im", polyakov.imag());
  report.add("state_checksum", fmt::format("{:016x}", lattice::checksum(configuration)));
  return report;
}

}  // namespace tessera::apps
