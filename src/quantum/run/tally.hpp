#pragma once

#include <tessera/quantum/run/options.hpp>
#include <tessera/quantum/state.hpp>

#include <map>

namespace tessera::quantum {

/// Below this share of the largest, a probability may be rounding alone, and counts as 0.
double negligible_probability(const State& state);

/// Adds up the results of the branches of a run.
class Tally {
 public:
  /// `qubits` has the program's number of each simulated qubit. The others are 0.
  Tally(const RunOptions& options, const std::vector<int>& qubits);

  /// For a branch that has reached its end. If it is `exact`, there are no others.
  void add(const State& state, const std::vector<qasm::ResultBit>& bits, std::int64_t shots, std::uint64_t seed,
           bool exact);
  RunResult result() const;

 private:
  void add_expectations(const State& state, std::int64_t shots);

  const RunOptions& options_;
  std::vector<PauliSum> observables_;
  std::map<std::string, std::int64_t> counts_;
  std::vector<double> squared_deviations_;
  RunResult result_;
};

}  // namespace tessera::quantum
