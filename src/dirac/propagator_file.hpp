// Propagators and their correlators in HDF5, as docs/file-formats.md describes it. All ranks must make the same calls.
#pragma once

#include <tessera/dirac/correlators.hpp>
#include <tessera/io/hdf5.hpp>
#include <tessera/io/output.hpp>

namespace tessera::dirac {

struct PropagatorFileOptions {
  bool with_columns = true;  ///< Otherwise the file has the correlators and how they were made.
  /// Further attributes of the root group, such as where the links came from.
  io::Attributes notes = {};
};

/// Each rank writes its own sites, in small pieces.
template <int Spins>
void save_propagator(const Propagator<Spins>& quark, const Correlators& correlators, io::Output& output,
                     const PropagatorFileOptions& options = {});

/// Throws InputError, naming the cause, if the file is of another lattice, has no such columns, or is damaged.
template <int Spins = spins>
Propagator<Spins> load_propagator(const lattice::Lattice& lattice, const std::string& path);
Correlators load_correlators(const Communicator& communicator, const std::string& path);

}  // namespace tessera::dirac
