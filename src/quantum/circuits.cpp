#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/circuits.hpp>
#include <tessera/quantum/gates.hpp>

#include <algorithm>
#include <numbers>

namespace tessera::quantum::circuits {
namespace {

/// Suzuki's recursion: a step of one order is five of the order two lower, and one of order 2 goes there and back.
void append_step(Circuit& circuit, const PauliSum& hamiltonian, Angle time, int order) {
  if (order > 2) {
    const double p = 1 / (4 - std::pow(4, 1.0 / (order - 1)));
    for (const double part : {p, p, 1 - 4 * p, p, p}) append_step(circuit, hamiltonian, part * time, order - 2);
    return;
  }
  const auto evolve = [&](const PauliTerm& term) {
    circuit.push_back(gates::rotation(term.string, 2 * term.coefficient / order * time));
  };
  std::ranges::for_each(hamiltonian, evolve);
  if (order == 2) std::for_each(hamiltonian.rbegin(), hamiltonian.rend(), evolve);
}

}  // namespace

Circuit pauli(const PauliString& string) {
  Circuit circuit;
  for (const int qubit : Members(string.qubits())) {
    const bool x = contains(string.x, qubit), z = contains(string.z, qubit);
    circuit.push_back(x && z ? gates::y(qubit) : x ? gates::x(qubit) : gates::z(qubit));
  }
  return circuit;
}

Circuit qft(const std::vector<int>& qubits) {
  const int size = count(detail::checked_set(qubits));
  Circuit circuit;
  for (int j = size - 1; j >= 0; --j) {
    circuit.push_back(gates::h(qubits[j]));
    for (int k = j - 1; k >= 0; --k)
      circuit.push_back(gates::phase(qubits[j], std::ldexp(std::numbers::pi, k - j)).controlled(qubits[k]));
  }
  for (int j = 0; j < size / 2; ++j) circuit.push_back(gates::swap(qubits[j], qubits[size - 1 - j]));
  return circuit;
}

Circuit trotter(const PauliSum& hamiltonian, Angle time, int order, int steps) {
  if (order < 1 || (order > 1 && order % 2 != 0))
    throw InputError("there is no Trotter formula of order {}; it must be 1, 2, 4, 6, ...", order);
  if (steps < 1) throw InputError("a Trotter evolution needs at least one step, not {}", steps);
  const double sweeps = steps * (order == 1 ? 1 : 2 * std::pow(5, order / 2 - 1));
  const double length = sweeps * std::max<std::size_t>(hamiltonian.size(), 1);
  if (length > max_trotter_gates)
    throw InputError(
        "{} Trotter steps of order {} take {:.3g} gates, over the limit of {}; apply a shorter circuit often", steps,
        order, length, max_trotter_gates);
  Circuit circuit;
  circuit.reserve(static_cast<std::size_t>(length));
  for (int step = 0; step < steps; ++step) append_step(circuit, hamiltonian, 1.0 / steps * time, order);
  return circuit;
}

Circuit inverse(const Circuit& circuit) {
  Circuit undone;
  undone.reserve(circuit.size());
  for (auto gate = circuit.rbegin(); gate != circuit.rend(); ++gate) undone.push_back(gate->adjoint());
  return undone;
}

}  // namespace tessera::quantum::circuits
