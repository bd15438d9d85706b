#pragma once

#include <tessera/quantum/state_vector.hpp>

namespace tessera::quantum {

/// A mixed state. It takes the memory of a statevector of twice as many qubits.
class DensityMatrix : public State {
 public:
  /// Starts as basis state 0. Throws InputError, before it allocates, if the state does not fit.
  DensityMatrix(const Execution& space, const Communicator& world, int qubits, const StateOptions& options = {});

  DensityMatrix(DensityMatrix&&) noexcept = default;
  DensityMatrix& operator=(DensityMatrix&&) noexcept = default;

  DensityMatrix clone() const { return *this; }
  /// Becomes a copy of a state of the same size, precision and ranks, without allocating.
  void copy_from(const DensityMatrix& other) { State::copy_from(other); }
  /// |psi><psi|
  void set_pure_state(const StateVector& psi);
  /// The pure state that a statevector draws from this seed.
  void set_random_state(std::uint64_t seed);
  /// Becomes (1 - weight) rho + weight other. The two must have the same size, precision and ranks.
  void mix(const DensityMatrix& other, double weight);

  Amplitude element(std::uint64_t row, std::uint64_t column) const;
  /// Elements are numbered column by column: row + 2^qubits column.
  std::vector<Amplitude> elements(std::uint64_t first, std::uint64_t count) const;
  /// Overwrites the elements from `first` on. It does not check that they make a state.
  void set_elements(std::uint64_t first, std::span<const Amplitude> values);

  using State::apply;
  /// It is queued like a gate.
  void apply(const Channel& channel);
  /// Leaves a qubit 0, whatever it was.
  void reset(int qubit);

  /// Tr rho^2
  double purity() const;

 private:
  DensityMatrix(const DensityMatrix&) = default;
};

/// Tr a^dagger b. The two must have the same size, precision and ranks.
Amplitude inner_product(const DensityMatrix& a, const DensityMatrix& b);
/// <psi|rho|psi>
double fidelity(const DensityMatrix& rho, const StateVector& psi);
/// What is left of a statevector or a density matrix without the `traced` qubits. The others keep their order.
DensityMatrix partial_trace(const State& state, const QubitList& traced);

}  // namespace tessera::quantum
