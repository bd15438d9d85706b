#pragma once

#include <tessera/core/statistics.hpp>
#include <tessera/lattice/chain.hpp>

#include <functional>

namespace tessera::lattice {

/// The names of the enumerators.
std::string to_string(Algorithm algorithm);
std::string to_string(Integrator integrator);

struct EnsembleOptions {
  ChainOptions chain;
  /// The measured updates that the chain should have in the end, those of earlier runs included.
  std::int64_t updates = 1000;
  /// If not empty, the file with the first configuration.
  std::string start_file = {};

  /// The HDF5 file for the history and the latest checkpoint. If empty, nothing is stored.
  std::string output = {};
  bool resume = false;     ///< Continues the chain in `output`, if that exists.
  bool overwrite = false;  ///< Replaces existing files, other than a chain that is resumed.
  /// A checkpoint is written at the end, and after this time or this many updates. 0 turns either off.
  double checkpoint_seconds = 120;
  std::int64_t checkpoint_every = 0;
  /// Keeps the configuration of every so many measured updates, as run.000100.h5 for the output run.h5.
  std::int64_t save_every = 0;
};

/// Called before each update, with the numbers done and wanted, thermalisation included. If it returns false on any
/// rank, all of them write a checkpoint and stop.
using EnsembleObserver = std::function<bool(std::int64_t done, std::int64_t total)>;

struct EnsembleSummary {
  bool finished;             ///< False if the observer stopped the run.
  std::int64_t first, last;  ///< The chain's updates before and after this run, thermalisation included.
  std::vector<std::pair<std::string, Estimate>> observables;  ///< Over all measured updates, if finished.
  std::uint64_t state_checksum;
  int trajectory_steps;  ///< 0 unless the algorithm is HMC.
};

/// Runs a chain, or the rest of one. Wherever it is interrupted, and on whichever ranks it is resumed, it ends on the
/// same bits. Throws InputError, naming them, if a chain is resumed with other parameters.
EnsembleSummary run_ensemble(const Lattice& lattice, const EnsembleOptions& options,
                             const EnsembleObserver& observer = {});

}  // namespace tessera::lattice
