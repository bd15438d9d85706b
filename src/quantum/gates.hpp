// The standard gates, with the matrices and phases of Qiskit. Each function throws InputError if its gate would not be
// unitary, has an angle that is not finite, or names a qubit twice. Add controls with `Gate::controlled`.
#pragma once

#include <tessera/quantum/gate.hpp>

namespace tessera::quantum::gates {

Gate h(int qubit);
Gate x(int qubit);
Gate y(int qubit);
Gate z(int qubit);
Gate s(int qubit);
Gate t(int qubit);
/// The square root of X.
Gate sx(int qubit);
/// [[c, -e^(i lambda) s], [e^(i phi) s, e^(i (phi + lambda)) c]], with the cosine and sine of theta / 2.
Gate u(int qubit, double theta, double phi, double lambda);

/// exp(-i angle P / 2): a Pauli gadget, or with Z alone a phase gadget.
Gate rotation(const PauliString& axis, Angle angle);
Gate rx(int qubit, Angle angle);
Gate ry(int qubit, Angle angle);
Gate rz(int qubit, Angle angle);
Gate rxx(int first, int second, Angle angle);
Gate ryy(int first, int second, Angle angle);
Gate rzz(int first, int second, Angle angle);
/// Multiplies the whole state by e^(i angle).
Gate global_phase(Angle angle);
/// diag(1, e^(i angle))
Gate phase(int qubit, Angle angle);

Gate cx(int control, int target);
Gate cz(int control, int target);
Gate swap(int first, int second);
Gate sqrt_swap(int first, int second);

/// Any unitary matrix, row by row. Bit k of a row number is the value of targets[k].
Gate matrix(std::vector<int> targets, std::vector<Amplitude> entries);
/// Any diagonal of phases.
Gate diagonal(std::vector<int> targets, std::vector<Amplitude> entries);

}  // namespace tessera::quantum::gates
