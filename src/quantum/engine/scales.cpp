#include <tessera/quantum/engine/scales.hpp>

#include <algorithm>

namespace tessera::quantum::engine {

Scales::Scales(int wires) : wires_(wires), tables_(wires * (wires - 1) / 2) {}

Scales::Table& Scales::table(int first, int second) {
  const auto [low, high] = std::minmax(first, second);
  return tables_[high * (high - 1) / 2 + low];
}

void Scales::replace(Range& part, Range by) {
  range_.low += by.low - part.low;
  range_.high += by.high - part.high;
  part = by;
}

double Scales::widest_ratio() const {
  double widest = 0;
  for (const Wire& wire : wires_) widest = std::max(widest, wire.range.high - wire.range.low);
  return widest;
}

void Scales::set_ratio(int wire, Amplitude ratio) {
  wires_[wire].ratio = ratio;
  const double size = log_size(ratio);
  replace(wires_[wire].range, {std::min(size, 0.0), std::max(size, 0.0)});
}

void Scales::multiply(int first, int second, const Matrix2& by, bool uneven) {
  Table& joint = table(first, second);
  const bool known = contains(partners(first), second);
  joint.entries = Matrix2::from([&](int i, int j) {
    const Amplitude entry = first > second ? by[i][j] : by[j][i];
    return known ? entry * joint.entries[i][j] : entry;
  });
  wires_[first].partners |= bit(second);
  wires_[second].partners |= bit(first);
  if (!uneven) return;
  wires_[first].uneven |= bit(second);
  wires_[second].uneven |= bit(first);
  const Matrix2& t = joint.entries;
  const auto [low, high] = std::minmax({log_size(t[0][0]), log_size(t[0][1]), log_size(t[1][0]), log_size(t[1][1])});
  replace(joint.range, {low, high});
}

Amplitude Scales::take(int first, int second) {
  if (!contains(partners(first), second)) return 1;
  const auto [low, high] = std::minmax(first, second);
  for (const int wire : {low, high}) {
    wires_[wire].partners &= ~(bit(low) | bit(high));
    wires_[wire].uneven &= ~(bit(low) | bit(high));
  }
  Table& joint = table(low, high);
  replace(joint.range, {});
  const Matrix2& t = joint.entries;
  const Amplitude inverse = 1.0 / t[0][0];
  factor_ *= t[0][0];
  set_ratio(low, ratio(low) * t[0][1] * inverse);
  set_ratio(high, ratio(high) * t[1][0] * inverse);
  return t[1][1] * t[0][0] / (t[0][1] * t[1][0]);
}

}  // namespace tessera::quantum::engine
