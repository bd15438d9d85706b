#pragma once

#include <tessera/quantum/channel.hpp>
#include <tessera/quantum/state.hpp>

namespace tessera::quantum {

/// A pure state. Bit q of the number of a basis state is the value of qubit q.
class StateVector : public State {
 public:
  /// Starts as basis state 0. Throws InputError, before it allocates, if the state does not fit.
  StateVector(const Execution& space, const Communicator& world, int qubits, const StateOptions& options = {});

  StateVector(StateVector&&) noexcept = default;
  StateVector& operator=(StateVector&&) noexcept = default;

  StateVector clone() const { return *this; }
  /// Becomes a copy of a state of the same size, precision and ranks, without allocating.
  void copy_from(const StateVector& other) { State::copy_from(other); }
  /// Draws from the Haar measure. The state depends on the seed alone.
  void set_random_state(std::uint64_t seed);

  Amplitude amplitude(std::uint64_t number) const { return amplitudes(number, 1)[0]; }
  std::vector<Amplitude> amplitudes(std::uint64_t first, std::uint64_t count) const;
  /// Overwrites the amplitudes from `first` on. It does not normalise.
  void set_amplitudes(std::uint64_t first, std::span<const Amplitude> values);

  using State::apply;
  /// One step of a trajectory: applies the Kraus operator that a number in [0, 1) selects, normalises, and returns the
  /// operator's number. A mixture of unitaries is only queued, and weak noise of other kinds seldom reads the state.
  int apply(const Channel& channel, double uniform);
  /// Measures a qubit, and flips it if it is 1.
  void reset(int qubit, double uniform);

 private:
  StateVector(const StateVector&) = default;
};

/// <bra|ket>. The two must have the same size, precision and ranks.
Amplitude inner_product(const StateVector& bra, const StateVector& ket);
/// |<a|b>|^2
double fidelity(const StateVector& a, const StateVector& b);

}  // namespace tessera::quantum
