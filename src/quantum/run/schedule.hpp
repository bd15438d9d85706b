#pragma once

#include <tessera/quantum/run/options.hpp>

namespace tessera::quantum {

/// What happens next to a state.
struct Step {
  enum class Kind {
    gates,
    collapse,  ///< Draws the outcomes of a few qubits.
    reset,     ///< Of a few qubits whose outcomes nothing records.
    noise,     ///< On one qubit.
    end
  };

  Kind kind;
  QubitSet qubits = 0;
  int channel = -1;  ///< Which of the options' `noise`.
};

/// Turns a program into steps. Measurements and resets are put off until something depends on them, and most never
/// become a step. A copy goes on from the same point.
class Schedule {
 public:
  Schedule(const qasm::Program& program, const qasm::MachineOptions& machine, const RunOptions& options);

  Step next();
  /// Takes the outcomes of a collapse or a reset, and returns the qubits that must be flipped from 1 to 0.
  QubitSet settle(QubitSet qubits, QubitSet ones);
  const qasm::Machine& machine() const { return machine_; }

 private:
  void plan(const qasm::Operation& operation);
  void plan_outcomes(QubitSet qubits);
  void plan_in_groups(Step::Kind kind, QubitSet qubits);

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
