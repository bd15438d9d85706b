#include <tessera/quantum/qasm/read_circuit.hpp>

namespace tessera::quantum::qasm {

FileCircuit to_circuit(const Program& program, const CircuitOptions& options) {
  MachineOptions setup{.inputs = options.inputs, .keep_parameters = true, .max_steps = options.max_steps};
  if (!options.drop_idle_qubits) setup.qubits = all_qubits(program);
  const Survey found = survey(program, setup);
  setup.qubits = found.qubits;

  Machine machine(program, setup);
  FileCircuit circuit{static_cast<int>(found.qubits.size()), {}, machine.parameters(), found.qubits};
  circuit.gates.reserve(found.gates);
  QubitSet measured = 0;
  for (Operation next = machine.next(); next.kind != Operation::Kind::end; next = machine.next()) {
    if (next.kind == Operation::Kind::measure)
      measured |= next.qubits;
    else if (next.kind == Operation::Kind::gates && (next.qubits & measured) == 0)
      circuit.gates.insert(circuit.gates.end(), machine.gates().begin(), machine.gates().end());
    else
      throw machine.error("this is a reset or follows a measurement, so the program is not a list of gates");
  }
  return circuit;
}

}  // namespace tessera::quantum::qasm
