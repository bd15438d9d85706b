#pragma once

#include <tessera/kernels/math/lanes.hpp>

#include <type_traits>

#ifdef __FAST_MATH__
#error "Exact sums need IEEE addition: compile without -ffast-math."
#endif

namespace tessera::detail {

/// Lanes of a T that is either double or Doubles.
template <class T>
inline constexpr int lanes_in = std::is_same_v<T, double> ? 1 : lane_count;

template <class T>
TESSERA_INLINE double lane_of(const T& value, [[maybe_unused]] int index) {
  if constexpr (std::is_same_v<T, double>) {
    return value;
  } else {
    return lane(value, index);
  }
}

/// An exact sum in two registers, high + low. That holds about 106 bits, enough for most data; the rest is spilled.
template <class T>
struct Expansion {
  T high, low;

  /// Calls `spill(double)` with whatever cannot be added exactly: low bits, NaN, infinity or a term that overflows.
  template <class Spill>
  TESSERA_INLINE void add(T term, const Spill& spill) {
    // If the compiler fuses the multiplication that made `term` with an addition, let it be this harmless one.
    term += 0.0;
    const Expansion upper = two_sum(high, term), lower = two_sum(low, upper.low);
    if (is_zero(lower.low)) [[likely]] {
      *this = {upper.high, lower.high};
      return;
    }
    const auto finite = lower.low * 0.0 == 0.0;
    *this = {finite ? upper.high : high, finite ? lower.high : low};
    const T excess = finite ? lower.low : term;
    TESSERA_NO_UNROLL
    for (int index = 0; index < lanes_in<T>; ++index) spill(lane_of(excess, index));
  }

 private:
  /// Knuth's a + b and its rounding error.
  TESSERA_INLINE static Expansion two_sum(T a, T b) {
    const T sum = a + b, from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
  }
  TESSERA_INLINE static bool is_zero(T value) {
    if constexpr (std::is_same_v<T, double>) {
      return value == 0;
    } else {
      return !any(value != 0);
    }
  }
};

}  // namespace tessera::detail
