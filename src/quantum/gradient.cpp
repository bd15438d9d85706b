// With psi the final state and lambda = H psi, a rotation exp(-i angle G / 2) adds Im <lambda|G|psi> to the derivative
// by its angle, if the gates after it are undone on both. Instead G may be carried through those gates, as U G
// U^dagger. While that leaves it few terms, the states stay as they are, so whole layers of rotations share their
// passes.
#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/gradient.hpp>
#include <tessera/quantum/pauli_passes.hpp>

#include <numbers>

namespace tessera::quantum {
namespace {

using detail::Word;
using detail::Words;

/// Each term costs about a tenth of a pass, so with more of them it is cheaper to move the states.
constexpr std::size_t most_terms = 4;
/// Each control doubles the terms of a gate.
constexpr int most_controls = 2;
/// The cost of carrying is quadratic in this.
constexpr std::size_t most_pending = 1024;

/// Onto the states in which a gate's controls are met.
Words projector(const Gate& gate) {
  Words product{{0, 0, 1}};
  for (const int qubit : Members(gate.controls))
    product = product * Words{{0, 0, 0.5}, {0, bit(qubit), contains(gate.control_values, qubit) ? -0.5 : 0.5}};
  return product;
}

/// The gate as a sum of words, or nothing if that would be long.
Words expansion(const Gate& gate) {
  if (count(gate.controls) > most_controls) return {};
  Words words;
  if (const auto* single = std::get_if<Gate::Single>(&gate.action)) {
    const Matrix2& u = single->matrix;
    words = detail::expansion(std::array{single->qubit}, std::array{u[0][0], u[0][1], u[1][0], u[1][1]});
  } else if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) {
    const double half = rotation->angle.offset / 2;
    words = {{0, 0, std::cos(half)}, detail::word(rotation->axis, {0, -std::sin(half)})};
  } else if (std::holds_alternative<Gate::Swap>(gate.action)) {
    const QubitSet both = gate.targets();
    words = {{0, 0, 0.5}, {both, 0, 0.5}, {0, both, 0.5}, {both, both, -0.5}};
  } else {
    return {};
  }
  if (gate.controls == 0) return words;
  words.push_back({0, 0, -1});
  words = projector(gate) * words;
  words.push_back({0, 0, 1});
  return words;
}

bool plainly_commute(const Gate& gate, const Word& word) {
  if ((word.x & gate.controls) != 0) return false;
  if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action))
    return count((word.x & rotation->axis.z) ^ (word.z & rotation->axis.x)) % 2 == 0;
  return ((word.x | word.z) & gate.targets()) == 0;
}

/// Replaces G by U G U^dagger, if that has few terms.
bool carry(Words& generator, const Gate& gate) {
  if (std::ranges::all_of(generator, [&](const Word& word) { return plainly_commute(gate, word); })) return true;
  const Words u = expansion(gate);
  if (u.empty()) return false;
  Words inverse = u;
  for (Word& word : inverse) word = adjoint(word);
  generator = u * generator * inverse;
  // Generators have the norm 1, so this is rounding.
  const auto cleaned = [](double part) { return std::abs(part) < 1e-15 ? 0 : part; };
  for (Word& word : generator) word.coefficient = {cleaned(word.coefficient.real()), cleaned(word.coefficient.imag())};
  std::erase_if(generator, [](const Word& word) { return word.coefficient == 0.0; });
  return generator.size() <= most_terms;
}

/// Divides by the power of two that brings the largest coefficient near 1, and returns its exponent. The engine keeps
/// amplitudes in range only if their norm is about 1, whatever the units of the observable.
int remove_scale(Words& words) {
  double largest = 0;
  for (const Word& word : words) largest = std::max(largest, std::abs(word.coefficient));
  const int exponent = std::isnormal(largest) ? std::ilogb(largest) : 0;
  for (Word& word : words) word.coefficient *= std::ldexp(1.0, -exponent);
  return exponent;
}

/// Takes the gates of a circuit from last to first.
class BackwardSweep {
 public:
  BackwardSweep(StateVector& psi, StateVector& lambda, std::span<double> derivatives)
      : workspace_(psi.workspace()), psi_(psi.storage()), lambda_(lambda.storage()), derivatives_(derivatives) {}

  /// `angle` is that of the gate before it was bound.
  void differentiate(const Gate& gate, const Angle& angle) {
    const PauliString& axis = std::get<Gate::Rotation>(gate.action).axis;
    if (count(gate.controls) > most_controls) return differentiate_by_turning(gate, axis, angle);
    const Words at_gate = projector(gate) * Words{detail::word(axis)};
    Words generator = at_gate;
    if (!std::all_of(pending_.rbegin(), pending_.rend(), [&](const Pending& later) {
          return (support(generator) & later.qubits) == 0 || carry(generator, later.gate);
        })) {
      catch_up();
      generator = at_gate;
    }
    const auto known = std::ranges::find(parameters_, angle.parameter);
    const int sum = known - parameters_.begin();
    if (known == parameters_.end()) parameters_.push_back(angle.parameter);
    for (const Word& word : generator)
      words_.push_back({word.x, word.z, Amplitude(0, -angle.slope) * word.coefficient, sum});
  }

  void undo(const Gate& gate) {
    pending_.push_back({gate, gate.qubits()});
    if (words_.empty() || pending_.size() == most_pending) catch_up();
  }

  /// Evaluates the generators, and undoes the gates that they were carried through.
  void catch_up() {
    if (!words_.empty()) {
      const std::vector<double> sums = real_brackets(workspace_, lambda_, words_, std::ssize(parameters_), psi_);
      for (std::size_t k = 0; k < sums.size(); ++k) derivatives_[parameters_[k]] += sums[k];
    }
    for (const Pending& later : pending_) {
      const Gate inverse = later.gate.adjoint();
      psi_.push(inverse);
      lambda_.push(inverse);
    }
    words_.clear();
    parameters_.clear();
    pending_.clear();
  }

 private:
  struct Pending {
    Gate gate;
    QubitSet qubits;
  };

  static QubitSet support(const Words& words) {
    QubitSet set = 0;
    for (const Word& word : words) set |= word.x | word.z;
    return set;
  }

  /// A turn by pi, less one by -pi, is -2 i G, whatever the controls.
  void differentiate_by_turning(const Gate& gate, const PauliString& axis, const Angle& angle) {
    catch_up();
    const auto turn = [&](double half_turns) {
      psi_.push({Gate::Rotation{axis, half_turns * std::numbers::pi}, gate.controls, gate.control_values});
    };
    turn(1);
    const double ahead = bracket(workspace_, lambda_, psi_).real();
    turn(-2);
    const double behind = bracket(workspace_, lambda_, psi_).real();
    turn(1);
    derivatives_[angle.parameter] += angle.slope * (ahead - behind) / 2;
  }

  detail::Workspace& workspace_;
  Register &psi_, &lambda_;
  std::span<double> derivatives_;
  std::vector<Pending> pending_;  // the latest gate first
  Words words_;
  std::vector<int> parameters_;  // of each sum of words
};

}  // namespace

Gradient gradient(StateVector& state, const Circuit& circuit, std::span<const double> parameters,
                  const PauliSum& observable) {
  Words hamiltonian = detail::checked_words(observable, state.qubits());
  const int exponent = remove_scale(hamiltonian);
  Register& psi = state.storage();
  StateVector lambda(psi.space(), psi.world(), state.qubits(), state.options());
  state.apply(circuit, parameters);
  multiply(state.workspace(), lambda.storage(), detail::Update::assign, std::move(hamiltonian), psi);

  Gradient result{inner_product(state, lambda).real(), std::vector<double>(parameters.size())};
  BackwardSweep sweep(state, lambda, result.derivatives);
  for (auto gate = circuit.rbegin(); gate != circuit.rend(); ++gate) {
    const Gate bound = gate->bound(parameters);
    if (gate->is_parametric()) sweep.differentiate(bound, std::get<Gate::Rotation>(gate->action).angle);
    sweep.undo(bound);
  }
  sweep.catch_up();
  result.value = std::ldexp(result.value, exponent);
  for (double& derivative : result.derivatives) derivative = std::ldexp(derivative, exponent);
  return result;
}

}  // namespace tessera::quantum
