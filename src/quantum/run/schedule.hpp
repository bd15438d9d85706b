#pragma once

#include <tessera/quantum/run/options.hpp>

namespace tessera::quantum {

/// What happens next to a state.
struct Step {
  enum class Kind {
    gates,
    collapse,  ///< Draws the outcome of the qubit.
    reset,     ///< Of a qubit whose outcome nothing records.
    noise,
    end
  };

  Kind kind;
  int qubit = -1;
  int channel = -1;  ///< Which of the options' `noise`.
};

/// Turns a program into steps. Measurements and resets are put off until something depends on them, and most never
/// become a step. A copy goes on from the same point.
class Schedule {
 public:
  Schedule(const qasm::Program& program, const qasm::MachineOptions& machine, const RunOptions& options);

  Step next();
  /// Takes the outcome of a collapse or a reset, and returns whether a qubit that is 1 must be flipped to 0.
  bool settle(int qubit, bool outcome);
  const qasm::Machine& machine() const { return machine_; }

 private:
  void plan(const qasm::Operation& operation);
  void plan_outcomes(QubitSet qubits);

  qasm::Machine machine_;
  int channels_;
  /// Whether more is read at the end than the measured qubits.
  bool needs_whole_state_;
  /// What has been put off.
  QubitSet measured_ = 0, reset_ = 0;
  std::vector<Step> steps_;
  std::size_t taken_ = 0;
};

}  // namespace tessera::quantum
