#pragma once

#include <tessera/quantum/run/options.hpp>
#include <tessera/quantum/state.hpp>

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
  RunResult result() &&;

 private:
  void add_expectations(const State& state, std::int64_t shots);
  /// Sorts the counts by their outcome, and adds up those of the same.
  void merge_counts();

  const RunOptions& options_;
  std::vector<PauliSum> observables_;
  std::size_t merged_counts_ = 0;
  std::vector<double> squared_deviations_;
  RunResult result_;
};

}  // namespace tessera::quantum
