#include <tessera/quantum/engine/gate_algebra.hpp>
#include <tessera/quantum/engine/merger.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <optional>

namespace tessera::quantum::engine {
namespace {

constexpr double root_half = std::numbers::sqrt2 / 2;
constexpr Matrix2 unit{{{1, 0}, {0, 1}}}, flip{{{0, 1}, {1, 0}}};
/// How many nodes a fold looks back: past the longest ladder, but few enough to keep merging linear in the gates.
constexpr std::ptrdiff_t reach = 2 * std::ptrdiff_t{max_qubits};

/// Turns X or Y into Z. The two ways round 1 / sqrt(2) in opposite directions, so that many of them keep the norm.
Matrix2 change_of_basis(bool from_y, bool back) {
  const double r = back ? 0.5 / root_half : root_half;
  const Amplitude s = from_y ? -i_unit * r : r;
  const Matrix2 forth{{{r, s}, {r, -s}}};
  return back ? adjoint(forth) : forth;
}

/// The node as factors by a parity, if it is such, and none of `wires` controls it.
std::optional<Factors> by_parity(const Node& node, QubitSet wires) {
  if (const auto* factors = std::get_if<Factors>(&node); factors != nullptr && (factors->controls.wires & wires) == 0)
    return *factors;
  const auto* joint = std::get_if<JointPhases>(&node);
  if (joint == nullptr || !alike(joint->table, flip * joint->table * flip)) return {};
  return Factors{{}, bit(joint->first) | bit(joint->second), joint->table[0][0], joint->table[0][1]};
}

/// What a node with one target and one control or selector does, where the wires that are 1 are `ones`.
const Matrix2& matrix_at(const Node& node, QubitSet ones) {
  if (const auto* mixing = std::get_if<Mixing>(&node))
    return mixing->matrices[contains(ones, mixing->selector) ? 1 : 0];
  const auto& single = std::get<Single>(node);
  return (ones & single.controls.wires) == single.controls.values ? single.matrix : unit;
}

}  // namespace

Merger::Merger(int qubits) : wires_(qubits) {
  batch_.wire_of_qubit.resize(qubits);
  clear();
}

void Merger::clear() {
  for (Wire& wire : wires_) {
    wire.waiting = unit;
    wire.is_waiting = false;
    wire.partner = -1;
  }
  batch_.nodes.clear();
  batch_.footprints.clear();
  std::iota(batch_.wire_of_qubit.begin(), batch_.wire_of_qubit.end(), 0);
  just_rotated_ = 0;
  empty_ = true;
}

bool Merger::takes(const Gate& gate) {
  const auto* table = std::get_if<Gate::SharedTable>(&gate.action);
  return table == nullptr || (*table)->targets.size() <= 2;
}

void Merger::add(const Gate& gate) {
  empty_ = false;
  if (const auto* single = std::get_if<Gate::Single>(&gate.action))
    return add_controlled(gate, single->qubit, single->matrix, is_unitary(single->matrix));
  if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) return add_rotation(gate, *rotation);
  if (const auto* swap = std::get_if<Gate::Swap>(&gate.action)) {
    if (gate.controls == 0) return std::swap(batch_.wire_of_qubit[swap->first], batch_.wire_of_qubit[swap->second]);
    const Gate outer{Gate::Single{swap->first, flip}, bit(swap->second), bit(swap->second)};
    add(outer);
    add({Gate::Single{swap->second, flip}, gate.controls | bit(swap->first), gate.control_values | bit(swap->first)});
    return add(outer);
  }
  const Gate::Table& table = *std::get<Gate::SharedTable>(gate.action);
  const auto entry = [&](int i, int j) {
    return !table.diagonal ? table.entries[(i << table.targets.size()) + j] : i == j ? table.entries[i] : 0.0;
  };
  if (table.targets.size() == 1) {
    const auto matrix = Matrix2::from(entry);
    return add_controlled(gate, table.targets[0], matrix, is_unitary(matrix));
  }
  const auto matrix = Matrix4::from(entry);
  add_pair(gate, table.targets[0], table.targets[1], matrix, is_unitary(matrix));
}

void Merger::add_rotation(const Gate& gate, const Gate::Rotation& rotation) {
  const auto [x, z] = rotation.axis;
  const double angle = rotation.angle.offset;
  const QubitSet qubits = x | z;
  if (qubits == 0) {
    // A phase under controls is a diagonal gate on one of them.
    const Amplitude phase = std::polar(1.0, -angle / 2);
    if (gate.controls == 0) return add_single(0, {{{phase, 0}, {0, phase}}}, true);
    const int qubit = std::countr_zero(gate.controls), value = contains(gate.control_values, qubit) ? 1 : 0;
    Matrix2 matrix = unit;
    matrix[value][value] = phase;
    return add_controlled({{}, gate.controls & ~bit(qubit), gate.control_values & ~bit(qubit)}, qubit, matrix, true);
  }
  const int first = std::countr_zero(qubits), last = std::bit_width(qubits) - 1;
  if (first == last)
    return add_controlled(gate, first, Matrix2::from(rotation_entries(x >> first, z >> first, angle)), true);
  if (count(qubits) == 2 && gate.controls == 0) {
    const auto both = [&](QubitSet set) { return static_cast<unsigned>((set >> first & 1) | set >> last << 1); };
    return add_to_run(first, last, Matrix4::from(rotation_entries(both(x), both(z), angle)), true);
  }

  for (const int qubit : Members(x)) add_single(qubit, change_of_basis(contains(z, qubit), false), true);
  end_runs(gate.qubits());
  const Controls controls = settled(gate.controls, gate.control_values), parity = settled(qubits, 0);
  const Amplitude even = std::polar(1.0, (count(parity.values) % 2 == 0 ? -angle : angle) / 2);
  emit(Factors{controls, parity.wires, even, std::conj(even)}, {0, controls.wires | parity.wires});
  for (const int qubit : Members(x)) add_single(qubit, change_of_basis(contains(z, qubit), true), true);
}

void Merger::add_controlled(const Gate& gate, int qubit, const Matrix2& matrix, bool unitary) {
  if (gate.controls == 0) return add_single(qubit, matrix, unitary);
  if (count(gate.controls) == 1) {
    Matrix4 both{};
    const int on = gate.control_values != 0 ? 2 : 0;
    for (int k = 0; k < 4; ++k) both[on + k / 2][on + k % 2] = matrix[k / 2][k % 2];
    both[2 - on][2 - on] = both[3 - on][3 - on] = 1;
    return add_to_run(qubit, std::countr_zero(gate.controls), both, unitary);
  }
  end_runs(gate.controls | bit(qubit));
  emit_controlled(settled(gate.controls, gate.control_values), batch_.wire_of_qubit[qubit], matrix);
}

void Merger::add_single(int qubit, const Matrix2& matrix, bool unitary) {
  if (!unitary) {
    end_runs(bit(qubit));
    return emit_controlled({}, batch_.wire_of_qubit[qubit], matrix);
  }
  Wire& wire = wires_[batch_.wire_of_qubit[qubit]];
  wire.waiting = std::exchange(wire.is_waiting, true) ? matrix * wire.waiting : matrix;
}

void Merger::add_pair(const Gate& gate, int first_qubit, int second_qubit, const Matrix4& matrix, bool unitary) {
  if (gate.controls == 0) return add_to_run(first_qubit, second_qubit, matrix, unitary);
  end_runs(gate.qubits());
  const Controls controls = settled(gate.controls, gate.control_values);
  const int first = batch_.wire_of_qubit[first_qubit], second = batch_.wire_of_qubit[second_qubit];
  // What waits on the targets goes on waiting.
  const Matrix4 waiting = on_both(wires_[first].waiting, wires_[second].waiting);
  emit(Pair{controls, first, second, Pair::Form::any, adjoint(waiting) * matrix * waiting},
       {bit(first) | bit(second), controls.wires});
}

void Merger::add_to_run(int first_qubit, int second_qubit, const Matrix4& matrix, bool unitary) {
  const std::vector<int>& wire_of = batch_.wire_of_qubit;
  const bool goes_on = wires_[wire_of[first_qubit]].partner == wire_of[second_qubit];
  if (!goes_on) end_runs(bit(first_qubit) | bit(second_qubit));
  const auto [low, high] = std::minmax(wire_of[first_qubit], wire_of[second_qubit]);
  const Matrix4 ordered = low == wire_of[first_qubit] ? matrix : exchanged(matrix);
  Matrix4& run = wires_[low].run;
  if (goes_on) {
    if (wires_[low].is_waiting) apply_after(run, take_waiting(low), 1);
    if (wires_[high].is_waiting) apply_after(run, take_waiting(high), 2);
    Matrix4 product{};
    for (int k = 0; k < 16; ++k)
      if (const Amplitude entry = ordered[k / 4][k % 4]; entry != 0.0)
        for (int j = 0; j < 4; ++j) product[k / 4][j] += entry * run[k % 4][j];
    run = product;
  } else {
    run = ordered;
    wires_[low].before_run = take_waiting(low);
    wires_[high].before_run = take_waiting(high);
    wires_[low].partner = high;
    wires_[high].partner = low;
  }
  wires_[low].run_is_unitary = unitary && (!goes_on || wires_[low].run_is_unitary);
}

void Merger::end_runs(QubitSet qubits) {
  for (const int qubit : Members(qubits)) end_run(batch_.wire_of_qubit[qubit]);
}

void Merger::end_run(int wire) {
  if (wires_[wire].partner < 0) return;
  const int first = std::min(wire, wires_[wire].partner), second = std::max(wire, wires_[wire].partner);
  // While the run is emitted, `waiting` is what came before it, and `before_run` what came after.
  for (const int end : {first, second}) std::swap(wires_[end].waiting, wires_[end].before_run);
  emit_run(first, second, wires_[first].run, wires_[first].run_is_unitary);
  for (const int end : {first, second}) {
    Wire& ended = wires_[end];
    ended.waiting = ended.before_run * ended.waiting;
    ended.is_waiting = true;
    ended.partner = -1;
  }
}

void Merger::swap_wires(int first, int second) {
  std::iter_swap(std::ranges::find(batch_.wire_of_qubit, first), std::ranges::find(batch_.wire_of_qubit, second));
  std::swap(wires_[first].before_run, wires_[second].before_run);
}

void Merger::emit_run(int first, int second, Matrix4 run, bool unitary) {
  const auto fits = [](unsigned pattern, unsigned allowed) { return (pattern & ~allowed) == 0; };
  unsigned pattern = pattern_of(run);
  if (!unitary && fits(pattern, diagonal)) {
    const int flips = (settle(first) ? 1 : 0) | (settle(second) ? 2 : 0);
    for (const int value : {0, 2}) {
      const auto entry = [&](int state) { return run[state ^ flips][state ^ flips]; };
      emit(Factors{{bit(second), value != 0 ? bit(second) : 0}, bit(first), entry(value), entry(value + 1)},
           {0, bit(first) | bit(second)});
    }
    return;
  }
  if (!unitary) {
    return emit(Pair{{}, first, second, Pair::Form::any, run * on_both(take_waiting(first), take_waiting(second))},
                {bit(first) | bit(second), 0});
  }

  if (!fits(pattern, keeps_first) && !fits(pattern, keeps_second)) {
    const Matrix4 swapped = reordered(run, [](int row) { return exchanged(row); });
    if (const unsigned other = pattern_of(swapped); fits(other, keeps_first) || fits(other, keeps_second)) {
      swap_wires(first, second);
      run = swapped;
      pattern = other;
    }
  }
  if (fits(pattern, diagonal)) {
    const int flips = (settle(first) ? 1 : 0) | (settle(second) ? 2 : 0);
    const auto table = Matrix2::from([&](int i, int j) { return run[(i + 2 * j) ^ flips][(i + 2 * j) ^ flips]; });
    return emit(JointPhases{first, second, table}, {0, bit(first) | bit(second)});
  }
  const auto block = [&](int offset, int step) {
    return Matrix2::from([&](int i, int j) { return run[offset + step * i][offset + step * j]; });
  };
  if (fits(pattern, keeps_first)) return emit_selected(first, second, block(0, 2), block(1, 2));
  if (fits(pattern, keeps_second)) return emit_selected(second, first, block(0, 1), block(2, 1));
  if (fits(pattern, keeps_parity)) return emit_keeping_parity(first, second, run);
  emit_dense(first, second, run * on_both(take_waiting(first), take_waiting(second)));
}

void Merger::emit_selected(int selector, int target, Matrix2 if_zero, Matrix2 if_one) {
  if (settle(selector)) std::swap(if_zero, if_one);
  const bool turns_if_one = is_scalar(if_zero);
  const Matrix2& turn = turns_if_one ? if_one : if_zero;
  if (!(turns_if_one || is_scalar(if_one)) || !is_dense(turn)) return emit_either(selector, target, if_zero, if_one);

  // Controlled rotations about one axis are phases in its eigenbasis. Going there pays only for several in a row.
  if (!emit_as_phases(selector, target, if_zero, if_one)) {
    const bool in_a_row = contains(just_rotated_, target) && !is_dense(wires_[target].waiting);
    if (in_a_row) change_basis(target, into_eigenbasis(turn));
    if (!in_a_row || !emit_as_phases(selector, target, if_zero, if_one)) emit_either(selector, target, if_zero, if_one);
  }
  just_rotated_ |= bit(target);
}

bool Merger::emit_as_phases(int selector, int target, const Matrix2& if_zero, const Matrix2& if_one) {
  const Matrix2& waiting = wires_[target].waiting;
  const Matrix2 ahead[] = {adjoint(waiting) * if_zero * waiting, adjoint(waiting) * if_one * waiting};
  if (!is_diagonal(ahead[0]) || !is_diagonal(ahead[1])) return false;
  // The rounding of one basis would otherwise add up over all the gates that share it.
  const auto phase = [&](int i, int j) { return ahead[i][j][j] / std::sqrt(std::norm(ahead[i][j][j])); };
  emit(JointPhases{selector, target, Matrix2::from(phase)}, {0, bit(selector) | bit(target)});
  return true;
}

void Merger::change_basis(int wire, const Matrix2& into) {
  Matrix2& waiting = wires_[wire].waiting;
  waiting = into * waiting;
  settle(wire);
  waiting = adjoint(into) * waiting;
}

void Merger::emit_either(int selector, int target, const Matrix2& if_zero, const Matrix2& if_one) {
  Matrix2& waiting = wires_[target].waiting;
  const Mixing both{target, selector, {if_zero * waiting, if_one * waiting}};
  if (is_dense(both.matrices[0]) && is_dense(both.matrices[1])) {
    waiting = unit;
    return emit(both, {bit(target), bit(selector)});
  }
  // Otherwise one of the two acts everywhere, and the controlled gate makes up the difference.
  const bool one_everywhere = is_diagonal(if_one);
  const Matrix2 &everywhere = one_everywhere ? if_one : if_zero, &other = one_everywhere ? if_zero : if_one;
  waiting = everywhere * waiting;
  emit_controlled({bit(selector), one_everywhere ? 0 : bit(selector)}, target, other * adjoint(everywhere));
}

void Merger::emit_controlled(Controls controls, int target, const Matrix2& matrix) {
  settle(target);
  const Matrix2& waiting = wires_[target].waiting;
  const Matrix2 u = adjoint(waiting) * matrix * waiting;
  if (is_diagonal(u)) return emit(Factors{controls, bit(target), u[0][0], u[1][1]}, {0, controls.wires | bit(target)});
  const Single node{controls, target, u};
  if (count(controls.wires) == 1 && is_antidiagonal(u) && (fold_back(node) || fold_toffoli(node))) return;
  emit(node, {bit(target), controls.wires});
}

bool Merger::fold_back(const Single& flipping) {
  auto& [nodes, footprints, wire_of_qubit] = batch_;
  const QubitSet target = bit(flipping.target), control = flipping.controls.wires, both = target | control;
  const std::ptrdiff_t end = std::ssize(nodes);
  std::ptrdiff_t last = end - 1;
  for (; last >= 0 && (footprints[last].targets & both) == 0; --last)
    if (end - last > reach || ((footprints[last].reads & target) != 0 && !by_parity(nodes[last], both))) return false;
  if (last < 0 || footprints[last] != Footprint{target, control}) return false;

  const int value = flipping.controls.values != 0 ? 1 : 0;
  bool cancels = false;
  if (auto* mixing = std::get_if<Mixing>(&nodes[last])) {
    mixing->matrices[value] = flipping.matrix * mixing->matrices[value];
    if (alike(mixing->matrices[0], mixing->matrices[1])) {
      mixing->selector = -1;
      footprints[last].reads = 0;
    }
  } else {
    const Single& earlier = std::get<Single>(nodes[last]);
    if (earlier.controls.values != flipping.controls.values || !is_antidiagonal(earlier.matrix)) return false;
    const Matrix2 left = flipping.matrix * earlier.matrix;
    cancels = alike(left, unit);
    nodes[last] = JointPhases{std::countr_zero(control), flipping.target,
                              Matrix2::from([&](int i, int j) { return i == value ? left[j][j] : 1.0; })};
    footprints[last] = {0, both};
  }

  for (std::ptrdiff_t k = last + 1; k < end; ++k) {
    if (const auto factors = (footprints[k].reads & target) != 0 ? by_parity(nodes[k], both) : std::nullopt) {
      Factors passed = *factors;
      passed.parity ^= control;
      if (value == 0) std::swap(passed.even, passed.odd);
      nodes[k] = passed;
      footprints[k].reads ^= control;
    }
  }
  if (cancels) erase(last);
  return true;
}

bool Merger::fold_toffoli(const Single& flipping) {
  const QubitSet target = bit(flipping.target);
  QubitSet controls = flipping.controls.wires, changed = 0;
  std::ptrdiff_t earlier[3];
  for (std::ptrdiff_t end = std::ssize(batch_.nodes), k = end - 1, found = 0; found < std::ssize(earlier); --k) {
    if (k < 0 || end - k > reach) return false;
    const auto [targets, reads] = batch_.footprints[k];
    if (((targets | reads) & target) != 0) {
      controls |= reads;
      if (targets != target || count(reads) != 1 || (reads & changed) != 0) return false;
      earlier[found++] = k;
    }
    changed |= targets;
  }
  if (count(controls) != 2) return false;

  const int first = std::countr_zero(controls), second = std::bit_width(controls) - 1;
  const QubitSet ones[] = {0, bit(first), bit(second), controls};
  Matrix2 products[4];
  for (int state = 0; state < 4; ++state) {
    products[state] = matrix_at(flipping, ones[state]);
    for (const std::ptrdiff_t k : earlier) products[state] = products[state] * matrix_at(batch_.nodes[k], ones[state]);
  }
  for (int special = 0; special < 4; ++special) {
    const Matrix2& common = products[special ^ 3];
    const auto rest = [&](int state) { return adjoint(common) * products[state]; };
    if (!is_scalar(rest(special ^ 1)) || !is_scalar(rest(special ^ 2))) continue;
    for (const std::ptrdiff_t k : earlier) erase(k);
    const auto phase = [&](int i, int j) { return i + 2 * j == special ? 1.0 : rest(i + 2 * j)[0][0]; };
    emit(JointPhases{first, second, Matrix2::from(phase)}, {0, controls});
    const Matrix2 after = std::exchange(wires_[flipping.target].waiting, unit) * common;
    emit_controlled({controls, ones[special]}, flipping.target, rest(special));
    wires_[flipping.target].waiting = after;
    return true;
  }
  return false;
}

void Merger::erase(std::ptrdiff_t node) {
  batch_.nodes.erase(batch_.nodes.begin() + node);
  batch_.footprints.erase(batch_.footprints.begin() + node);
}

void Merger::emit_keeping_parity(int first, int second, const Matrix4& run) {
  const int flips_in = (settle(first) ? 1 : 0) | (settle(second) ? 2 : 0);
  const Matrix4 u = run * on_both(take_waiting(first), take_waiting(second));
  // Flips and a swap of the outputs are free, and can bring the larger entries of both planes to the diagonal.
  const auto crosses = [&](int state) { return std::norm(u[state ^ flips_in][state]) < 0.5; };
  const int flips = flips_in ^ (crosses(0) ? 3 : 0);
  const bool swaps = crosses(0) != crosses(1);
  const Matrix4 left = reordered(u, [&](int row) { return (swaps ? exchanged(row) : row) ^ flips; });
  emit(Pair{{}, first, second, Pair::Form::keeps_parity, left}, {bit(first) | bit(second), 0});
  if (swaps) swap_wires(first, second);
  if ((flips & 1) != 0) wires_[swaps ? second : first].waiting = flip;
  if ((flips & 2) != 0) wires_[swaps ? first : second].waiting = flip;
}

void Merger::emit_dense(int first, int second, const Matrix4& u) {
  // Row 0 of (A x B) u is zero in columns 1 and 2 if the first row of B solves a quadratic equation, and that of A a
  // linear one. The inverses of A and B then wait for the next nodes, which mostly take them in for nothing.
  const auto minor = [&](int i, int j) { return u[i][1] * u[j][2] - u[j][1] * u[i][2]; };
  const Amplitude p = minor(0, 1), q = minor(0, 3) + minor(2, 1), r = minor(2, 3);
  Amplitude root = std::sqrt(q * q - 4.0 * p * r);
  if ((root * std::conj(q)).real() < 0) root = -root;
  const Matrix2 b = std::norm(p) > std::norm(r) ? unitary_along(q + root, -2.0 * p) : unitary_along(-2.0 * r, q + root);
  Matrix4 reduced = u;
  apply_after(reduced, b, 2);
  const auto weight = [&](int j) { return std::norm(reduced[0][j]) + std::norm(reduced[1][j]); };
  const int column = weight(1) > weight(2) ? 1 : 2;
  const Matrix2 a = unitary_along(reduced[1][column], -reduced[0][column]);
  apply_after(reduced, a, 1);

  if (!negligible(reduced[0][1]) || !negligible(reduced[0][2]))
    return emit(Pair{{}, first, second, Pair::Form::any, u}, {bit(first) | bit(second), 0});
  emit(Pair{{}, first, second, Pair::Form::reduced, reduced}, {bit(first) | bit(second), 0});
  wires_[first].waiting = adjoint(a);
  wires_[second].waiting = adjoint(b);
}

void Merger::emit(Node node, Footprint footprint) {
  just_rotated_ &= ~(footprint.targets | footprint.reads);
  batch_.nodes.push_back(node);
  batch_.footprints.push_back(footprint);
}

Matrix2 Merger::take_waiting(int wire) {
  wires_[wire].is_waiting = false;
  return std::exchange(wires_[wire].waiting, unit);
}

bool Merger::settle(int wire) {
  if (is_dense(wires_[wire].waiting)) emit(Mixing{wire, -1, {take_waiting(wire)}}, {bit(wire), 0});
  return is_antidiagonal(wires_[wire].waiting);
}

Controls Merger::settled(QubitSet qubits, QubitSet values) {
  Controls controls;
  for (const int qubit : Members(qubits)) {
    const int wire = batch_.wire_of_qubit[qubit];
    controls.wires |= bit(wire);
    if (settle(wire) != contains(values, qubit)) controls.values |= bit(wire);
  }
  return controls;
}

const Batch& Merger::finish() {
  for (int wire = 0; wire < std::ssize(wires_); ++wire) end_run(wire);
  for (int wire = 0; wire < std::ssize(wires_); ++wire) {
    const Matrix2& left = wires_[wire].waiting;
    if (settle(wire)) {
      emit(Single{{}, wire, left}, {bit(wire), 0});
    } else if (left[0][0] != 1.0 || left[1][1] != 1.0) {
      emit(Phases{wire, left[0][0], left[1][1]}, {0, bit(wire)});
    }
  }
  return batch_;
}

}  // namespace tessera::quantum::engine
