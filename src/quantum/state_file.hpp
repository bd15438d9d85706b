// States in HDF5 files, as docs/file-formats.md describes them. All ranks must make the same calls.
#pragma once

#include <tessera/io/output.hpp>
#include <tessera/quantum/density_matrix.hpp>

namespace tessera::quantum {

void save(const State& state, io::Output& output);

/// These throw InputError if the file is damaged or holds the other kind of state.
StateVector load_state_vector(const Execution& space, const Communicator& world, const std::string& path,
                              const StateOptions& options = {});
DensityMatrix load_density_matrix(const Execution& space, const Communicator& world, const std::string& path,
                                  const StateOptions& options = {});

}  // namespace tessera::quantum
