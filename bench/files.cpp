// Rates of reading from the page cache and of writing to the temporary folder, with all checks and the flush.
#include "harness.hpp"

#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

namespace tessera::bench {
namespace {

using namespace lattice;

constexpr int extent = 32;

void time_file(Run& run, const Communicator& world, Format format, bool reading) {
  Configuration configuration(Lattice(Execution(), world, Extents(4, extent)), Group::su3);
  configuration.links.randomise(RandomKey{1});
  const double expected = plaquette(configuration.links);

  std::string path = std::filesystem::temp_directory_path() / fmt::format("tessera-bench-{}", getpid());
  world.broadcast(path);
  io::Output output(world, path, /*overwrite=*/false);
  const std::function<void()> write = [&] { save_configuration(configuration, output, {format}); };
  const std::function<void()> read = [&] { load_into(configuration, path); };
  write();
  run.time({static_cast<double>(std::filesystem::file_size(path)), 0}, reading ? read : write);

  configuration.links.set_unit();
  read();
  run.check(std::abs(plaquette(configuration.links) - expected) < 1e-9, "the plaquette changed");
  world.on_root([&] { std::filesystem::remove(path); });
}

}  // namespace

void add_files(Suite& suite) {
  for (const bool reading : {true, false})
    for (const Format format : {Format::hdf5, Format::milc, Format::nersc, Format::ildg, Format::openqcd})
      suite.add(fmt::format("files/{}/{}/{}", reading ? "read" : "write", to_string(format), extent),
                [=, world = suite.world()](Run& run) { time_file(run, world, format, reading); });
}

}  // namespace tessera::bench
