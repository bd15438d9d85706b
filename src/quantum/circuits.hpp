// Circuits that many algorithms use.
#pragma once

#include <tessera/quantum/pauli_sum.hpp>

namespace tessera::quantum::circuits {

inline constexpr int max_trotter_gates = 1 << 24;

/// The string's X, Y and Z gates.
Circuit pauli(const PauliString& string);
/// |j> -> sum_k e^(2 pi i j k / N) |k> / sqrt(N), where the first qubit is the lowest bit of j and k.
Circuit qft(const std::vector<int>& qubits);
/// exp(-i H time) in `steps` steps of Suzuki's formula of order 1, 2, 4, ... The time may be a parameter.
Circuit trotter(const PauliSum& hamiltonian, Angle time, int order, int steps);
/// The circuit that undoes another.
Circuit inverse(const Circuit& circuit);

}  // namespace tessera::quantum::circuits
