#include <tessera/quantum/engine/encoder.hpp>

#include <numeric>

namespace tessera::quantum::engine {
namespace {

// Limits on log2 of sizes, for single precision. A stored amplitude is a true one, of 2^-45 to 1 if it matters, over a
// scale. With one more instruction of up to three mixes' worth, and a tangent of 2^28, that stays within 2^+-126.
constexpr double lowest_scale = -70, highest_scale = 50, widest_ratio = 32, widest_mix = 8;
/// Scales mostly shrink, so they start near the top. Past this spread between them, that alone gains too little.
constexpr double fresh_scale = 36, widest_spread = 84;

/// A unitary as diag(first, second) [[1, z], [1, ratio z]].
struct MixForm {
  Amplitude first, second, z;
  double ratio;

  explicit MixForm(const Matrix2& u) : first(u[0][0]), second(u[1][0]), ratio(-std::norm(first) / std::norm(second)) {
    // The phase of a small entry is mostly rounding error, which must not reach a large one.
    z = ratio > -1 ? u[0][1] / first : u[1][1] / (second * ratio);
  }
  /// How many bits apart the scales of the outputs are.
  double width() const { return std::abs(log_size(ratio)) / 2; }
};

}  // namespace

Encoder::Encoder(int wires, Precision precision)
    : wires_(wires), range_(precision == Precision::fp32 ? 1 : 4), scales_(wires), program_(precision) {}

template <class Offset>
TileMap<Offset> Encoder::after_moves(const TileMap<Offset>& map) const {
  TileMap<Offset> moved = map;
  for (int slot = 0; slot < max_slots; ++slot) moved.slot[slot] = map.slot[slot_came_from_[slot]];
  return moved;
}

void Encoder::move_to_slot(int wire, int slot) {
  const int from = label_bit_[wire];
  if (from == slot) return;
  put(Operation::swap_slots, std::min(from, slot), std::max(from, slot));
  std::swap(label_bit_[wire], *std::find(label_bit_.begin(), label_bit_.begin() + wires_, slot));
  std::swap(slot_came_from_[from], slot_came_from_[slot]);
}

Program Encoder::encode(const Pass& pass, std::span<const Node> nodes) {
  zero_ = pass.zero;
  const int outside_bit = lane_label + pass.stages[0].lanes.size() + pass.stages[0].blocks.size();
  for (int k = 0; k < pass.outside.size(); ++k) label_bit_[pass.outside[k]] = outside_bit + k;
  for (const Stage* before = nullptr; const Stage& stage : pass.stages) {
    if (before != nullptr) {
      put(Operation::next_stage, 0, 0);
      program_.put(after_moves(before->scratch));
      program_.put(stage.scratch);
    }
    before = &stage;
    std::iota(slot_came_from_.begin(), slot_came_from_.end(), 0);
    for (const int wire : Members(stage.slots.set() | stage.lanes.set() | stage.blocks.set()))
      label_bit_[wire] = stage.label_bit(wire);
    for (const auto& [slot, lane] : stage.lane_swaps) {
      put(Operation::swap_lane, slot, lane);
      std::swap(label_bit_[stage.slots[slot]], label_bit_[stage.lanes[lane]]);
    }
    for (const int node : stage.nodes) std::visit([&](const auto& typed) { add(typed); }, nodes[node]);
  }
  if (pass.last) apply_all_scales();
  PassShape shape = pass.shape;
  shape.store = after_moves(shape.store);
  return {shape, program_.finish()};
}

void Encoder::add(const Phases& node) {
  scales_.multiply(node.zero);
  scales_.set_ratio(node.wire, scales_.ratio(node.wire) * node.one / node.zero);
}

void Encoder::add(const JointPhases& node) { scales_.multiply(node.first, node.second, node.table, false); }

void Encoder::add(const Factors& node) {
  Amplitude factors[2] = {node.even, node.odd};
  if (node.controls.wires == 0 && std::abs(log_size(node.even)) < 0.1) {
    scales_.multiply(node.even);
    factors[0] = 1;
    factors[1] /= node.even;
  }
  for (const bool odd : {false, true}) {
    if (negligible(factors[odd] - 1.0)) continue;
    Condition where{label(node.controls.wires), label(node.controls.values), label(node.parity), odd};
    // Only a plain control lets a CPU skip amplitudes.
    if (count(node.parity) == 1) where = {where.mask | where.parity, where.values | (odd ? where.parity : 0), 0, false};
    put_where(Operation::scale_where, 0, 0, where, {&factors[odd], 1});
  }
  keep_in_range();
}

void Encoder::add(const Mixing& node) {
  const int target = node.target;
  const bool selected = node.selector >= 0;
  const MixForm forms[2] = {MixForm(node.matrices[0]), MixForm(node.matrices[selected ? 1 : 0])};
  if (std::max(forms[0].width(), forms[1].width()) > widest_mix * range_) {
    const QubitSet control = selected ? bit(node.selector) : 0;
    add(Single{{control, 0}, target, node.matrices[0]});
    if (selected) add(Single{{control, control}, target, node.matrices[1]});
    return;
  }

  // The tables that are due on the target become factors on y, and so cost no pass over the block. One slot, and the
  // parity of some other wires, can also pick the coefficients.
  const bool selector_is_slot = selected && is_slot(node.selector);
  int by_slot = selector_is_slot ? node.selector : -1;
  QubitSet by_parity = selected && !selector_is_slot ? bit(node.selector) : 0;
  Amplitude if_slot = 1, if_odd = 1;
  for (const int partner : Members(scales_.partners(target))) {
    const Amplitude factor = scales_.take(target, partner);
    if (is_slot(partner) && (by_slot < 0 || by_slot == partner)) {
      by_slot = partner;
      if_slot = factor;
    } else if (is_slot(partner)) {
      put_scale_pair(target, partner, factor);
    } else if (by_parity == 0 || by_parity == bit(partner)) {
      by_parity = bit(partner);
      if_odd = factor;
    } else if (negligible(factor + 1.0) && negligible(if_odd + 1.0) && (!selected || selector_is_slot)) {
      by_parity |= bit(partner);
    } else {
      add_term(bit(partner), factor);
    }
  }
  const int slot = label_bit_[target], second = by_slot >= 0 ? label_bit_[by_slot] : slot == 0 ? 1 : slot - 1;
  program_.put(Instruction{Instruction::make(Operation::mix, slot, second, terms_.size()).word, label(by_parity)});
  for (const bool odd : {false, true}) {
    const auto given = [&](bool high) {
      const MixForm& form = forms[selector_is_slot ? high : odd];
      return MixGiven{form.z * scales_.ratio(target) * (odd ? if_odd : 1.0) * (high ? if_slot : 1.0), form.ratio};
    };
    program_.put(given(false), given(true), !terms_.empty());
  }
  for (const auto& [bits, factor] : terms_) program_.put_term(bits, factor);
  terms_.clear();

  if (selected) {
    scales_.set_ratio(target, 1);
    scales_.multiply(target, node.selector, {{{forms[0].first, forms[1].first}, {forms[0].second, forms[1].second}}},
                     true);
    // The product of many such tables on one wire could overflow a coefficient.
    if (count(scales_.uneven_partners(node.selector)) > 2) apply_tables(target);
  } else {
    scales_.multiply(forms[0].first);
    scales_.set_ratio(target, forms[0].second / forms[0].first);
  }
  keep_in_range();
}

void Encoder::add(const Single& node) {
  apply_tables(node.target);
  const Matrix2& u = node.matrix;
  // Where a gate acts everywhere, it can apply the ratio for good.
  const Amplitude before = scales_.ratio(node.target), after = node.controls.wires == 0 ? 1 : before;
  const Amplitude entries[] = {u[0][0], u[0][1] * before, u[1][0] / after, u[1][1] * before / after};
  const bool flips = is_antidiagonal(u);
  put_where(flips ? Operation::flip_where : Operation::single_where, label_bit_[node.target], 0,
            condition(node.controls), std::span(entries).subspan(flips ? 1 : 0, flips ? 2 : 4));
  scales_.set_ratio(node.target, after);
  keep_in_range();
}

void Encoder::add(const Pair& node) {
  const bool in_order = label_bit_[node.first] < label_bit_[node.second], controlled = node.controls.wires != 0;
  const int first = in_order ? node.first : node.second, second = in_order ? node.second : node.first;
  const Matrix4 u = in_order ? node.matrix : exchanged(node.matrix);
  apply_tables(first, controlled ? 0 : bit(second));
  apply_tables(second, bit(first));
  if (node.form == Pair::Form::keeps_parity) {
    add_shears(first, second, u);
  } else if (node.form == Pair::Form::any || !add_entangler(first, second, u)) {
    if (on_gpu) {
      move_to_slot(first, 0);
      move_to_slot(second, 1);
    }
    const std::array<Amplitude, 4> before = take_scales(first, second);
    const std::array<Amplitude, 4> after = controlled ? before : std::array<Amplitude, 4>{1, 1, 1, 1};
    Amplitude entries[16];
    for (int k = 0; k < 16; ++k) entries[k] = u[k / 4][k % 4] * before[k % 4] / after[k / 4];
    put_where(Operation::pair_where, label_bit_[first], label_bit_[second], condition(node.controls), entries);
    leave_scales(first, second, after);
  }
  keep_in_range();
}

void Encoder::add_shears(int first, int second, const Matrix4& u) {
  std::array<Amplitude, 4> scales = take_scales(first, second);
  struct Plane {
    Operation operation;
    Amplitude up, down;
  } planes[2];
  int mixed = 0;
  for (const int x : {0, 1}) {
    const int y = 3 - x;
    const Amplitude up = u[x][y] / u[x][x], y_after = (u[y][y] - u[y][x] * up) * scales[y];
    if (!negligible(up))
      planes[mixed++] = {x == 0 ? Operation::shear_even : Operation::shear_odd, up * scales[y] / scales[x],
                         u[y][x] * scales[x] / y_after};
    scales[x] *= u[x][x];
    scales[y] = y_after;
  }
  const Amplitude last = leave_scales(first, second, scales);
  for (int k = 0; k < mixed; ++k) {
    put(planes[k].operation, label_bit_[first], label_bit_[second]);
    program_.put_shears(planes[k].up, planes[k].down, k + 1 == mixed ? last : 1);
  }
  if (mixed == 0) put_scale_pair(first, second, last);
}

bool Encoder::add_entangler(int first, int second, Matrix4 u) {
  // Rotations of the columns clear the rows of u one after the other, and leave a diagonal.
  struct Plane {
    int row, column;
    bool from_column;  ///< Whether x is the column's state. With these choices, the scales on entry drop out.
  };
  constexpr Plane planes[] = {{0, 3, false}, {1, 2, false}, {1, 3, true}, {2, 3, true}};
  const auto rotate = [&](const Plane& plane) {
    const auto [i, j, from_column] = plane;
    const double inverse_length = 1 / std::sqrt(std::norm(u[i][i]) + std::norm(u[i][j]));
    const Amplitude c = u[i][i] * inverse_length, s = u[i][j] * inverse_length;
    for (int row = i; row < 4; ++row) {
      const Amplitude x = u[row][i], y = u[row][j];
      u[row][i] = x * std::conj(c) + y * std::conj(s);
      u[row][j] = y * c - x * s;
    }
    return MixForm(from_column ? Matrix2{{{std::conj(c), -std::conj(s)}, {s, c}}}
                               : Matrix2{{{c, s}, {-std::conj(s), std::conj(c)}}});
  };
  const MixForm forms[] = {rotate(planes[0]), rotate(planes[1]), rotate(planes[2]), rotate(planes[3])};
  double width = 0;
  for (const MixForm& form : forms) width += form.width();
  if (width > 2 * widest_mix * range_) return false;

  std::array<Amplitude, 4> scales = take_scales(first, second);
  put(Operation::entangle, label_bit_[first], label_bit_[second]);
  for (int k = 0; k < 4; ++k) {
    Amplitude& x = scales[planes[k].from_column ? planes[k].column : planes[k].row];
    Amplitude& y = scales[planes[k].from_column ? planes[k].row : planes[k].column];
    program_.put(MixGiven{forms[k].z * y / x, forms[k].ratio});
    y = x * forms[k].second;
    x *= forms[k].first;
  }
  for (int k = 0; k < 4; ++k) scales[k] *= u[k][k];
  program_.put(leave_scales(first, second, scales));
  return true;
}

/// The scales of the four basis states of two wires that have no tables with others.
std::array<Amplitude, 4> Encoder::take_scales(int first, int second) {
  const Amplitude joint = scales_.take(first, second);
  return {1, scales_.ratio(first), scales_.ratio(second), scales_.ratio(first) * scales_.ratio(second) * joint};
}

/// Returns the factor on state 3 that ratios cannot stand for.
Amplitude Encoder::leave_scales(int first, int second, const std::array<Amplitude, 4>& scales) {
  scales_.multiply(scales[0]);
  scales_.set_ratio(first, scales[1] / scales[0]);
  scales_.set_ratio(second, scales[2] / scales[0]);
  return scales[3] / scales[1] * (scales[0] / scales[2]);
}

/// Applies the tables of a slot's wire, and its ratio if that is free or asked for.
void Encoder::apply_tables(int wire, QubitSet except, bool always_ratio) {
  for (const int partner : Members(scales_.partners(wire) & ~except)) {
    const Amplitude factor = scales_.take(wire, partner);
    is_slot(partner) ? put_scale_pair(wire, partner, factor) : add_term(bit(partner), factor);
  }
  if (terms_.empty() && !always_ratio) return;
  put_scale(Operation::scale_slot, label_bit_[wire], scales_.ratio(wire));
  scales_.set_ratio(wire, 1);
}

void Encoder::apply_all_scales() {
  for (int wire = 0; wire < wires_; ++wire)
    if (is_slot(wire)) apply_tables(wire, 0, true);
  for (const bool uneven : {false, true}) {
    for (int wire = 0; wire < wires_; ++wire) {
      if (!uneven && terms_.size() >= max_qubits) put_scale(Operation::scale_all, 0, 1);
      for (const int partner :
           Members(scales_.partners(wire) & (uneven ? ~QubitSet{0} : ~scales_.uneven_partners(wire))))
        add_term(bit(wire) | bit(partner), scales_.take(wire, partner));
      if (!uneven) continue;
      add_term(bit(wire), scales_.ratio(wire));
      scales_.set_ratio(wire, 1);
    }
  }
  // Wire by wire, so that each partial product is the scale of some amplitude, and therefore in range.
  std::ranges::sort(terms_, {}, &LabelTerm::bits);
  put_scale(Operation::scale_all, 0, scales_.factor());
  scales_.set_factor(1);
}

void Encoder::keep_in_range() {
  const double low = scales_.lowest() / range_, high = scales_.highest() / range_;
  const bool out_of_range = low < lowest_scale || high > highest_scale;
  if (scales_.widest_ratio() > widest_ratio * range_ || (out_of_range && high - low > widest_spread))
    return apply_all_scales();
  if (!out_of_range) return;
  const double power_of_two = std::exp2(std::round(range_ * std::max(high - fresh_scale, -100.0)));
  put_scale(Operation::scale_all, 0, power_of_two);
  scales_.multiply(1 / power_of_two);
}

void Encoder::put_scale_pair(int first, int second, Amplitude factor) {
  if (negligible(factor - 1.0)) return;
  const auto [low, high] = std::minmax(label_bit_[first], label_bit_[second]);
  put(Operation::scale_pair, low, high);
  program_.put(factor);
}

/// Uses up the terms.
void Encoder::put_scale(Operation operation, int slot, Amplitude factor) {
  if (terms_.empty() && negligible(factor - 1.0)) return;
  put(operation, slot, 0, terms_.size());
  program_.put(factor);
  for (const auto& [bits, term] : terms_) program_.put_term(bits, term);
  terms_.clear();
}

void Encoder::put(Operation operation, int first, int second, std::size_t count) {
  program_.put(Instruction::make(operation, first, second, count));
}

void Encoder::put_where(Operation operation, int first, int second, const Condition& where,
                        std::span<const Amplitude> entries) {
  put(operation, first, second, entries.size());
  program_.put(where);
  for (const Amplitude entry : entries) program_.put(entry);
}

void Encoder::add_term(QubitSet wires, Amplitude factor) {
  if ((wires & zero_) == 0 && !negligible(factor - 1.0)) terms_.push_back({label(wires), factor});
}

std::uint64_t Encoder::label(QubitSet wires) const {
  std::uint64_t bits = 0;
  for (const int wire : Members(wires)) bits |= bit(label_bit_[wire]);
  return bits;
}

}  // namespace tessera::quantum::engine
