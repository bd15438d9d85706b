#include <tessera/quantum/gates.hpp>

#include <numbers>

namespace tessera::quantum::gates {
namespace {

constexpr Amplitude i{0, 1};
constexpr double root_half = std::numbers::sqrt2 / 2;
/// How far an entry of U U^dagger may be from that of the unit matrix.
constexpr double unitarity_tolerance = 1e-10;

QubitSet set_of(int qubit) { return with_qubit(0, qubit); }
QubitSet set_of(int first, int second) { return with_qubit(set_of(first), second); }

Gate single(int qubit, Amplitude a, Amplitude b, Amplitude c, Amplitude d) {
  set_of(qubit);
  return {Gate::Single{qubit, {{{a, b}, {c, d}}}}};
}

void require_finite(double angle) {
  if (!std::isfinite(angle)) throw InputError("a gate has the angle {}; angles must be finite", angle);
}

/// Checks the targets, and returns the number of their basis states.
std::size_t dimension_of(const std::vector<int>& targets) {
  if (targets.empty()) throw InputError("a matrix needs at least one target");
  QubitSet set = 0;
  for (const int qubit : targets) set = with_qubit(set, qubit);
  return bit(count(set));
}

Gate table(std::vector<int> targets, std::vector<Amplitude> entries, bool diagonal) {
  return {std::make_shared<const Gate::Table>(Gate::Table{std::move(targets), std::move(entries), diagonal})};
}

}  // namespace

Gate h(int qubit) { return single(qubit, root_half, root_half, root_half, -root_half); }
Gate x(int qubit) { return single(qubit, 0, 1, 1, 0); }
Gate y(int qubit) { return single(qubit, 0, -i, i, 0); }
Gate z(int qubit) { return single(qubit, 1, 0, 0, -1); }
Gate s(int qubit) { return single(qubit, 1, 0, 0, i); }
Gate t(int qubit) { return single(qubit, 1, 0, 0, {root_half, root_half}); }
Gate sx(int qubit) { return single(qubit, {0.5, 0.5}, {0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}); }

Gate u(int qubit, double theta, double phi, double lambda) {
  for (const double angle : {theta, phi, lambda}) require_finite(angle);
  const double cosine = std::cos(theta / 2), sine = std::sin(theta / 2);
  const Amplitude after = std::polar(1.0, phi), before = std::polar(1.0, lambda);
  return single(qubit, cosine, -before * sine, after * sine, after * before * cosine);
}

Gate rotation(const PauliString& axis, Angle angle) {
  for (const int qubit : Members(axis.qubits() & ~first_qubits(max_qubits))) set_of(qubit);
  for (const double part : {angle.offset, angle.slope}) require_finite(part);
  return {Gate::Rotation{axis, angle}};
}
Gate rx(int qubit, Angle angle) { return rotation({set_of(qubit), 0}, angle); }
Gate ry(int qubit, Angle angle) { return rotation({set_of(qubit), set_of(qubit)}, angle); }
Gate rz(int qubit, Angle angle) { return rotation({0, set_of(qubit)}, angle); }
Gate rxx(int first, int second, Angle angle) { return rotation({set_of(first, second), 0}, angle); }
Gate ryy(int first, int second, Angle angle) { return rotation({set_of(first, second), set_of(first, second)}, angle); }
Gate rzz(int first, int second, Angle angle) { return rotation({0, set_of(first, second)}, angle); }
Gate global_phase(Angle angle) { return rotation({}, -2 * angle); }
Gate phase(int qubit, Angle angle) { return global_phase(angle).controlled(qubit); }

Gate cx(int control, int target) { return x(target).controlled(control); }
Gate cz(int control, int target) { return z(target).controlled(control); }
Gate swap(int first, int second) {
  set_of(first, second);
  return {Gate::Swap{first, second}};
}
Gate sqrt_swap(int first, int second) {
  constexpr Amplitude a{0.5, 0.5}, b{0.5, -0.5};
  return matrix({first, second}, {1, 0, 0, 0, 0, a, b, 0, 0, b, a, 0, 0, 0, 0, 1});
}

Gate matrix(std::vector<int> targets, std::vector<Amplitude> entries) {
  const std::size_t size = dimension_of(targets);
  if (std::ssize(targets) > max_dense_targets)
    throw InputError("a dense matrix has {} targets, over the limit of {}", targets.size(), max_dense_targets);
  if (entries.size() != size * size)
    throw InputError("a matrix on {} targets needs {} entries, not {}", targets.size(), size * size, entries.size());
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t other = 0; other <= row; ++other) {
      Amplitude overlap = 0;
      for (std::size_t k = 0; k < size; ++k) overlap += entries[row * size + k] * std::conj(entries[other * size + k]);
      if (const double error = std::abs(overlap - (row == other ? 1.0 : 0.0)); !(error <= unitarity_tolerance))
        throw InputError("the matrix is not unitary: entry ({}, {}) of U U^dagger is off by {:.3g}, over {}", row,
                         other, error, unitarity_tolerance);
    }
  }
  if (size == 2) return single(targets[0], entries[0], entries[1], entries[2], entries[3]);
  return table(std::move(targets), std::move(entries), false);
}

Gate diagonal(std::vector<int> targets, std::vector<Amplitude> entries) {
  const std::size_t size = dimension_of(targets);
  if (entries.size() != size)
    throw InputError("a diagonal on {} targets needs {} entries, not {}", targets.size(), size, entries.size());
  for (std::size_t k = 0; k < size; ++k)
    if (!(std::abs(std::norm(entries[k]) - 1) <= unitarity_tolerance))
      throw InputError("the diagonal is not unitary: entry {} has the modulus {}", k, std::abs(entries[k]));
  return table(std::move(targets), std::move(entries), true);
}

}  // namespace tessera::quantum::gates
