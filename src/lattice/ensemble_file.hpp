// A chain in an HDF5 file: a configuration file that also has the parameters, the state and the history.
#pragma once

#include <tessera/io/output.hpp>
#include <tessera/lattice/ensemble.hpp>

namespace tessera::lattice {

/// For each of a chain's observables, its value after every update.
using History = std::vector<std::vector<double>>;

/// With an empty history, the file records where its configuration came from, but cannot be resumed.
void save_chain(io::Output& output, const Chain& chain, const std::string& start_file, const History& history);

/// Restores the configuration and the state, and returns the history. Throws InputError if the parameters differ.
History restore_chain(const std::string& path, Chain& chain, const std::string& start_file);

/// Whether `save_chain` wrote the chain's present configuration to this file.
bool holds_state(const std::string& path, const Chain& chain);

}  // namespace tessera::lattice
