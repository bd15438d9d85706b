// Finds the ground state of a small Ising chain in a transverse field by gradient descent, and adds noise to it.
#include <tessera/core/runtime.hpp>
#include <tessera/quantum/density_matrix.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/gradient.hpp>

#include <fmt/format.h>

int main() try {
  using namespace tessera;
  using namespace tessera::quantum;
  const Runtime runtime;
  constexpr int qubits = 4, layers = 3;
  const PauliSum hamiltonian = parse_pauli_sum("-Z0 Z1 - Z1 Z2 - Z2 Z3 - X0 - X1 - X2 - X3");

  Circuit ansatz;
  std::vector<double> angles;
  for (int layer = 0; layer < layers; ++layer) {
    for (int q = 0; q < qubits; ++q) {
      if (layer > 0 && q + 1 < qubits) ansatz.push_back(gates::cx(q, q + 1));
      ansatz.push_back(gates::ry(q, parameter(std::ssize(angles))));
      angles.push_back(uniform(/*seed=*/1, angles.size()));
    }
  }

  StateVector psi(Execution(), runtime.world(), qubits);
  for (int step = 0; step < 300; ++step) {
    psi.set_basis_state(0);
    const Gradient slope = gradient(psi, ansatz, angles, hamiltonian);
    for (std::size_t k = 0; k < angles.size(); ++k) angles[k] -= 0.1 * slope.derivatives[k];
  }
  psi.set_basis_state(0);
  psi.apply(ansatz, angles);

  DensityMatrix rho(Execution(), runtime.world(), qubits);
  rho.set_pure_state(psi);
  for (const int qubit : rho.all_qubits()) rho.apply(channels::depolarising(qubit, 0.01));

  const double energy = psi.expectation(hamiltonian), noisy_energy = rho.expectation(hamiltonian);
  const std::vector<Count> counts = psi.sample(psi.all_qubits(), /*shots=*/1000, /*seed=*/2);
  if (!runtime.world().is_root()) return 0;
  fmt::print("energy {:.5f} (exact: -4.75877), with noise {:.5f}\n", energy, noisy_energy);
  for (const auto& [bits, shots] : counts) fmt::print("{:04b} {:4}\n", bits, shots);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
