#include "commands.hpp"

#include <tessera/core/execution.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/io/hdf5.hpp>

namespace tessera::apps {
namespace {

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string{',', '\n', '\0'}));
}

/// Spells out a version that is packed as 50202.
std::string dotted(int packed) { return fmt::format("{}.{}.{}", packed / 10000, packed / 100 % 100, packed % 100); }

}  // namespace

Report info(CommandLine& line, const Communicator& world) {
  line.parse();
  Report report;
  report.add("version", std::string(version));
  report.add("backend", backend_name());
  report.add("device", device_name());
  report.add("simd_width", lane_count);
  report.add("threads", Execution().concurrency());
  report.add("ranks", world.size());
  report.add("libraries/Kokkos", dotted(KOKKOS_VERSION));
  report.add("libraries/MPI", mpi_version());
  report.add("libraries/HDF5", io::hdf5_version());
  report.add("libraries/fmt", dotted(FMT_VERSION));
  return report;
}

}  // namespace tessera::apps
