#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/gates.hpp>

#include <numbers>

namespace tessera::quantum::gates {
namespace {

constexpr Amplitude i{0, 1};
constexpr double root_half = std::numbers::sqrt2 / 2;

QubitSet set_of(int qubit) { return with_qubit(0, qubit); }
QubitSet set_of(int first, int second) { return with_qubit(set_of(first), second); }

Gate single(int qubit, Amplitude a, Amplitude b, Amplitude c, Amplitude d) {
  set_of(qubit);
  return {Gate::Single{qubit, {{{a, b}, {c, d}}}}};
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
  for (const double angle : {theta, phi, lambda}) detail::require_finite(angle);
  const double cosine = std::cos(theta / 2), sine = std::sin(theta / 2);
  const Amplitude after = std::polar(1.0, phi), before = std::polar(1.0, lambda);
  return single(qubit, cosine, -before * sine, after * sine, after * before * cosine);
}

Gate rotation(const PauliString& axis, Angle angle) {
  for (const int qubit : Members(axis.qubits() & ~first_qubits(max_qubits))) set_of(qubit);
  for (const double part : {angle.offset, angle.slope}) detail::require_finite(part);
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
Gate swap(int first, int second) {  // NOLINT(bugprone-exception-escape): the gate, not std::swap
  set_of(first, second);
  return {Gate::Swap{first, second}};
}
Gate sqrt_swap(int first, int second) {
  constexpr Amplitude a{0.5, 0.5}, b{0.5, -0.5};
  return matrix({first, second}, {1, 0, 0, 0, 0, a, b, 0, 0, b, a, 0, 0, 0, 0, 1});
}

Gate matrix(std::vector<int> targets, std::vector<Amplitude> entries) {
  Gate::Table table{std::move(targets), std::move(entries), false};
  detail::require_unitary(table);
  if (const auto& u = table.entries; u.size() == 4) return single(table.targets[0], u[0], u[1], u[2], u[3]);
  return {std::make_shared<const Gate::Table>(std::move(table))};
}

Gate diagonal(std::vector<int> targets, std::vector<Amplitude> entries) {
  Gate::Table table{std::move(targets), std::move(entries), true};
  detail::require_unitary(table);
  return {std::make_shared<const Gate::Table>(std::move(table))};
}

}  // namespace tessera::quantum::gates
