#pragma once

#include <tessera/quantum/qasm/machine.hpp>

namespace tessera::quantum::qasm {

struct CircuitOptions {
  /// Floats and angles that are left out become the circuit's parameters. Angles must be linear in those.
  Inputs inputs = {};
  /// Whether to leave out the qubits that no gate reaches, and number the others from 0.
  bool drop_idle_qubits = false;
  std::int64_t max_steps = limits::steps;
};

struct FileCircuit {
  int qubits;
  Circuit gates;
  /// The names of the inputs that are parameters 0, 1, ...
  std::vector<std::string> parameters;
  /// The program's number of each qubit.
  std::vector<int> declared_qubits;
};

/// The gates of a program. Final measurements are left out. Throws InputError if anything depends on an outcome, or
/// acts on a qubit after its measurement.
FileCircuit to_circuit(const Program& program, const CircuitOptions& options = {});

inline FileCircuit read_circuit(const std::string& path, const CircuitOptions& options = {}) {
  return to_circuit(parse_file(path), options);
}

}  // namespace tessera::quantum::qasm
