#pragma once

#include <tessera/quantum/engine/register.hpp>
#include <tessera/quantum/pauli_sum.hpp>

namespace tessera::quantum {
namespace detail {
class Workspace;
}

/// Distinct qubits. Bit k of an outcome of measuring them is the value of the k-th.
using QubitList = std::vector<int>;

struct Outcome {
  std::uint64_t bits;
  double probability;
};

struct Count {
  std::uint64_t bits;
  std::int64_t shots;
  bool operator==(const Count&) const = default;
};

/// The most qubits whose probabilities can be listed in full, and the most outcomes that `likeliest` returns.
inline constexpr int max_listed_qubits = 26;
inline constexpr std::int64_t max_likeliest = 1 << 20;
inline constexpr std::int64_t max_shots = std::int64_t{1} << 40;

/// The random number in [0, 1) that has this place in the sequence of a seed.
double uniform(std::uint64_t seed, std::uint64_t place);

/// What a StateVector and a DensityMatrix have in common. Gates are queued, and run when a result is asked for. Bad
/// arguments throw InputError and change nothing. All ranks must make the same calls, and all get the results.
class State {
 public:
  int qubits() const { return qubits_; }
  QubitList all_qubits() const;
  const StateOptions& options() const { return register_.options(); }

  void set_basis_state(std::uint64_t number);
  /// The equal superposition of all basis states.
  void set_plus_state();

  void apply(const Gate& gate);
  void apply(const Circuit& circuit, std::span<const double> parameters = {});
  /// Runs the queued gates and waits for them, which only a timer needs.
  void finish() const;

  /// The squared norm, or the trace.
  double total_probability() const;
  double probability(const QubitList& qubits, std::uint64_t outcome) const;
  /// Of each outcome in turn.
  std::vector<double> probabilities(const QubitList& qubits) const;
  /// The probability that each qubit is 1.
  std::vector<double> p_one() const;
  /// The `most` likeliest outcomes, likeliest first and equal ones lowest first. Those of probability 0 are left out.
  /// Probabilities count as equal if they round to the same 12 digits or so, or 5 in single precision.
  std::vector<Outcome> likeliest(const QubitList& qubits, std::int64_t most) const;
  /// How often each outcome occurs in measurements of copies of the state, lowest outcome first.
  std::vector<Count> sample(const QubitList& qubits, std::int64_t shots, std::uint64_t seed) const;

  double expectation(const PauliSum& observable) const;
  /// Of each string, in as few passes as their sum would take.
  std::vector<double> expectations(std::span<const PauliString> strings) const;

  /// Collapses the state to the outcome that a number in [0, 1) selects.
  Outcome measure(const QubitList& qubits, double uniform);
  /// Collapses the state to a given outcome, and returns the probability it had. That must not be 0.
  double force(const QubitList& qubits, std::uint64_t outcome);
  /// Keeps the part of the state that has this outcome, with its probability divided by `probability`. It is queued
  /// like a gate, so a caller who knows the probability collapses the state without a pass.
  void project(const QubitList& qubits, std::uint64_t outcome, double probability = 1);

  /// The amplitudes as the engine keeps them, for kernels of one's own. Rows of a density matrix are the low qubits.
  Register& storage() const;
  detail::Workspace& workspace() const { return *workspace_; }
  bool is_density_matrix() const { return register_.qubits() != qubits_; }
  /// Throws InputError unless the other state has the same size, precision and ranks.
  void require_like(const State& other) const;

 protected:
  /// A statevector has one index, and a density matrix two.
  State(const Execution& space, const Communicator& world, int qubits, int indices, const StateOptions& options);
  /// Clones share their workspace, so one host thread at a time may use them.
  State(const State& other);
  State(State&&) noexcept = default;
  State& operator=(State&&) noexcept = default;
  ~State() = default;

  void copy_from(const State& other);
  /// Queues a linear map M: psi becomes M psi, and rho becomes M rho M^dagger.
  void push(const Gate& map);
  /// The same for a map that multiplies the total probability by an unknown factor from 1 to `most_growth`. The state
  /// is normalised when it is next read.
  void push_and_normalise(const Gate& map, double most_growth);
  /// `storage()` for a caller who goes on to replace or normalise the state.
  Register& unnormalised_storage();

 private:
  /// A register whose |amplitudes|^2 are the probabilities of the basis states.
  Register& distribution() const;
  QubitSet checked_set(const QubitList& qubits) const;
  /// The basis state that has an outcome, and 0 on all other qubits.
  QubitSet checked_ones(const QubitList& qubits, std::uint64_t outcome) const;

  int qubits_;
  mutable Register register_;
  mutable double unknown_growth_ = 1;
  std::shared_ptr<detail::Workspace> workspace_;
};

namespace detail {
/// Multiplies all amplitudes. It merges with the gates on `qubit`.
Gate scaling(double factor, int qubit = 0);
}  // namespace detail

}  // namespace tessera::quantum
