// Elementary functions of lanes, good to a few units in the last place. The C library's work on one value at a time
// and differ between its versions, which would change a Markov chain.
#pragma once

#include <tessera/kernels/math/complex.hpp>
#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/math/vec.hpp>

#include <numbers>

namespace tessera {

/// `a` in the lanes of the mask, `b` in the others.
template <int N>
TESSERA_INLINE Vec<Doubles, N> select(Mask mask, Vec<Doubles, N> a, const Vec<Doubles, N>& b) {
  TESSERA_UNROLL
  for (int k = 0; k < N; ++k) a[k] = mask ? a[k] : b[k];
  return a;
}

/// 1/0!, 1/1!, ..., 1/(N - 1)!
template <int N>
TESSERA_INLINE constexpr Vec<double, N> inverse_factorials() {
  Vec<double, N> table{};
  double factorial = 1;
  for (int n = 0; n < N; factorial *= ++n) table[n] = 1 / factorial;
  return table;
}

/// The natural logarithm of a positive, normal number.
TESSERA_INLINE Doubles logarithm(Doubles x) {
  // x = 2^exponent m with 1/sqrt(2) <= m < sqrt(2), and ln m = 2 artanh((m - 1) / (m + 1)).
  constexpr std::int64_t bits_of_sqrt_half = 0x3fe6a09e667f3bcd, exponent_unit = std::int64_t{1} << 52;
  const auto bits = bit_cast<Integers>(x);
  const Integers exponent = (bits - bits_of_sqrt_half) >> 52;
  const auto m = bit_cast<Doubles>(bits - exponent * exponent_unit);
  const Doubles s = (m - 1) / (m + 1), s2 = s * s;
  Doubles series{};
  TESSERA_UNROLL
  for (int n = 19; n > 0; n -= 2) series = series * s2 + 2.0 / n;
  return convert<double>(exponent) * std::numbers::ln2 + s * series;
}

/// exp(2 pi i turns), for |turns| < 2^49.
TESSERA_INLINE Complex<Doubles> unit_circle(Doubles turns) {
  // Adding this rounds to a whole number, and leaves that number in the lowest bits.
  constexpr double rounder = 0x1.8p52;
  const Doubles rounded = 4 * turns + rounder;
  const auto quadrant = bit_cast<Integers>(rounded);
  const Doubles angle = (4 * turns - (rounded - rounder)) * (std::numbers::pi / 2), minus_square = -angle * angle;

  constexpr auto taylor = inverse_factorials<17>();
  Doubles cosine = broadcast(taylor[16]), sine{};
  TESSERA_UNROLL
  for (int n = 14; n >= 0; n -= 2) {
    cosine = cosine * minus_square + taylor[n];
    sine = sine * minus_square + taylor[n + 1];
  }
  sine *= angle;
  const Mask odd = (quadrant & 1) != 0, opposite = (quadrant & 2) != 0;
  const Doubles re = odd ? -sine : cosine, im = odd ? cosine : sine;
  return {opposite ? -re : re, opposite ? -im : im};
}

}  // namespace tessera
