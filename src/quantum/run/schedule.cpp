#include <tessera/quantum/run/schedule.hpp>

namespace tessera::quantum {
namespace {

/// The qubits whose measurement does not commute with a gate.
QubitSet mixed_qubits(const Gate& gate) {
  if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) return rotation->axis.x;
  const auto* single = std::get_if<Gate::Single>(&gate.action);
  return single != nullptr && single->matrix[0][1] == 0.0 && single->matrix[1][0] == 0.0 ? 0 : gate.targets();
}

}  // namespace

Schedule::Schedule(const qasm::Program& program, const qasm::MachineOptions& machine, const RunOptions& options)
    : machine_(program, machine),
      channels_(static_cast<int>(options.noise.size())),
      needs_whole_state_(!options.observables.empty() || options.save_state != nullptr) {}

Step Schedule::next() {
  while (taken_ == steps_.size()) {
    steps_.clear();
    taken_ = 0;
    plan(machine_.next());
  }
  return steps_[taken_++];
}

void Schedule::plan(const qasm::Operation& operation) {
  using Kind = qasm::Operation::Kind;
  switch (operation.kind) {
    case Kind::measure:
      measured_ |= operation.qubits;
      break;
    case Kind::reset:
      reset_ |= operation.qubits;
      break;
    case Kind::await:
      plan_outcomes(operation.qubits);
      break;
    case Kind::end:
      if (needs_whole_state_) plan_outcomes(reset_);
      steps_.push_back({Step::Kind::end});
      break;
    case Kind::gates: {
      // A measurement that commutes with the gate leaves the other outcomes alone, but not the rest of the state.
      QubitSet mixed = channels_ > 0 || needs_whole_state_ ? operation.qubits : 0;
      if ((operation.qubits & measured_) != 0)
        for (const Gate& gate : machine_.gates()) mixed |= mixed_qubits(gate);
      plan_outcomes((mixed & measured_) | (operation.qubits & reset_));
      steps_.push_back({Step::Kind::gates});
      for (int channel = 0; channel < channels_; ++channel)
        for (const int qubit : Members(operation.qubits)) steps_.push_back({Step::Kind::noise, bit(qubit), channel});
    }
  }
}

void Schedule::plan_outcomes(QubitSet qubits) {
  if (qubits == 0) return;
  // Qubits that were measured and reset are about to be used again, and one pass draws many outcomes.
  plan_in_groups(Step::Kind::collapse, (qubits | reset_) & measured_);
  plan_in_groups(Step::Kind::reset, qubits & ~measured_);
}

void Schedule::plan_in_groups(Step::Kind kind, QubitSet qubits) {
  constexpr int group_size = 8;
  for (int planned = 0; const int qubit : Members(qubits)) {
    if (planned++ % group_size == 0) steps_.push_back({kind});
    steps_.back().qubits |= bit(qubit);
  }
}

QubitSet Schedule::settle(QubitSet qubits, QubitSet ones) {
  machine_.resolve(qubits, ones);
  const QubitSet flips = ones & reset_;
  measured_ &= ~qubits;
  reset_ &= ~qubits;
  return flips;
}

}  // namespace tessera::quantum
