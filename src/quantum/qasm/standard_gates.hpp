// The gates of qelib1.inc, stdgates.inc and hqslib1.inc, with the phases that Qiskit gives them.
#pragma once

#include <tessera/quantum/gate.hpp>

#include <string_view>

namespace tessera::quantum::qasm {

/// A multiple of a circuit's parameter.
struct Term {
  int parameter;
  double slope;
};

/// An angle that is linear in any number of parameters.
struct LinearAngle {
  double offset;
  std::span<const Term> terms = {};
};

struct StandardCall {
  std::span<const LinearAngle> angles;
  std::span<const int> targets;
  Circuit& gates;  ///< What the call appends to.
};

struct StandardGate {
  std::string_view name;
  int angles;
  int controls;  ///< The first qubits. The caller adds them to what `expand` appends.
  int targets;
  void (*expand)(const StandardCall&);
};

std::span<const StandardGate> standard_gates();

}  // namespace tessera::quantum::qasm
