#pragma once

#include <tessera/quantum/options.hpp>
#include <tessera/quantum/pauli_sum.hpp>
#include <tessera/quantum/qasm/machine.hpp>

#include <functional>
#include <optional>

namespace tessera::io {
class Output;
}

namespace tessera::quantum {

/// A channel that follows every instruction, on each of its qubits.
struct Noise {
  enum class Kind { depolarising, amplitude_damping, dephasing };

  Kind kind;
  double p;
};

enum class Method { statevector, density_matrix, trajectories };

inline constexpr std::int64_t default_shots = 1024;

struct RunOptions {
  qasm::Inputs inputs = {};
  /// How many of the likeliest outcomes to list.
  std::int64_t top = 16;
  /// Without them, a run draws `default_shots` if it has no exact result, and otherwise none.
  std::optional<std::int64_t> shots = {};
  std::uint64_t seed = 1;
  /// On the program's own qubits, in the state before its final measurements.
  std::vector<PauliSum> observables = {};
  /// In the order in which they act.
  std::vector<Noise> noise = {};
  /// By default a statevector, and with noise a density matrix if that fits, or else trajectories.
  std::optional<Method> method = {};
  StateOptions state = {};

  /// A file with the state to start from, if not empty. It has all declared qubits.
  std::string load_state = {};
  /// Gets the state before the final measurements, with all declared qubits. All shots must reach the same one.
  io::Output* save_state = nullptr;

  std::int64_t max_steps = qasm::limits::steps;
  /// States to keep for branches that wait, as far as memory allows. Other branches are replayed, with equal results.
  int max_copies = 64;
  /// Gets the finished shots and their total.
  std::function<void(std::int64_t, std::int64_t)> on_progress = {};
};

struct RunResult {
  int simulated_qubits = 0;
  Method method = Method::statevector;
  /// Whether nothing random happens before the final measurements. If not, `probabilities` is empty, and `p_one` and
  /// `expectations` are estimates from the shots.
  bool exact = true;
  std::int64_t shots = 0;

  /// Likeliest first. An outcome has a character for each bit, and bit 0 is the last.
  std::vector<std::pair<std::string, double>> probabilities;
  /// Most frequent first.
  std::vector<std::pair<std::string, std::int64_t>> counts;
  /// The probability that each bit is 1, bit 0 first.
  std::vector<double> p_one;
  std::vector<double> expectations;
  /// The standard errors of estimates; none for one shot.
  std::vector<double> expectation_errors;
};

}  // namespace tessera::quantum
