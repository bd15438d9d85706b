// What the flags of `tessera propagator` ask for.
#pragma once

#include "command_line.hpp"

#include <tessera/dirac/correlators.hpp>
#include <tessera/lattice/files/options.hpp>

namespace tessera::apps {

struct PropagatorJob {
  std::vector<std::string> files;
  lattice::LoadOptions load;
  std::vector<dirac::Action> actions;  ///< One for each mass.
  dirac::Source source;
  dirac::SolveOptions solve;
  std::vector<dirac::Momentum> momenta;  ///< Zero comes first.
  std::string output_pattern;
  bool save_propagator = false, overwrite = false;

  /// Declares the flags, and parses them.
  explicit PropagatorJob(CommandLine& line);

  std::size_t size() const { return files.size() * actions.size(); }
  std::string output(const std::string& file, const dirac::Action& action) const;
  /// Throws InputError unless every result has a file of its own that can be written.
  void check_outputs(const Communicator& world) const;
};

}  // namespace tessera::apps
