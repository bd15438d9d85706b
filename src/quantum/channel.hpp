#pragma once

#include <tessera/quantum/gate.hpp>

#include <optional>

namespace tessera::quantum {

/// The most targets of a channel, whose superoperator is a dense matrix on twice as many.
inline constexpr int max_channel_targets = max_dense_targets / 2;

/// Noise: rho -> sum_k K_k rho K_k^dagger. Making one allocates, so make it once and apply it often.
class Channel {
 public:
  /// Row by row. Bit k of a row number is the value of targets[k].
  using Matrix = std::vector<Amplitude>;

  /// Throws InputError unless the Kraus operators preserve the trace: sum_k K_k^dagger K_k = 1.
  Channel(std::vector<int> targets, std::vector<Matrix> kraus);

  const std::vector<int>& targets() const { return targets_; }
  const std::vector<Matrix>& kraus() const { return kraus_; }
  /// Whether all operators are multiples of unitaries, so that no state changes their probabilities.
  bool is_mixture() const { return is_mixture_; }

  /// What a trajectory needs of the operator K.
  struct Branch {
    /// Bounds on <K^dagger K> over all states. They meet if K is a multiple of a unitary.
    double least, most;
    /// K / sqrt(least), unless that is the identity or `least` is 0.
    std::optional<Gate> map;
    /// K^dagger K
    Matrix effect;
  };
  const std::vector<Branch>& branches() const { return branches_; }
  /// K_k / sqrt(probability)
  Gate map(int k, double probability) const;
  /// The sum of K_k on the targets times its conjugate on the qubits `offset` higher, as linear maps in turn.
  Circuit superoperator(int offset) const;

 private:
  std::vector<int> targets_;
  std::vector<Matrix> kraus_;
  std::vector<Branch> branches_;
  bool is_mixture_ = true;
  Matrix superoperator_;
  Matrix pauli_eigenvalues_;  // of a Pauli channel on two qubits
};

/// Each throws InputError unless its probabilities are from 0 to 1.
namespace channels {

/// X, Y and Z, each with its probability.
Channel pauli(int qubit, double p_x, double p_y, double p_z);
/// Z with the probability p.
Channel dephasing(int qubit, double p);
/// ZI, IZ and ZZ, each with the probability p / 3.
Channel dephasing(int first, int second, double p);
/// X, Y and Z, each with the probability p / 3.
Channel depolarising(int qubit, double p);
/// Each of the 15 Pauli strings other than II with the probability p / 15.
Channel depolarising(int first, int second, double p);
/// Amplitude damping: 1 decays to 0 with the probability p.
Channel damping(int qubit, double p);

}  // namespace channels
}  // namespace tessera::quantum
