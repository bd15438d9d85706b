#pragma once

#include <cstdint>
#include <random>

namespace tessera::quantum {

/// How many of `trials` uniform numbers are below `p`, found by bisecting on their median. Unlike the standard
/// library's methods, it gives the same draw when p changes by rounding, as it does with the number of ranks.
inline std::int64_t binomial(std::int64_t trials, double p, std::mt19937_64& random) {
  constexpr int few = 16;
  std::int64_t below = 0;
  while (trials > few) {
    const std::int64_t lower = (trials + 1) / 2, upper = trials + 1 - lower;
    const double a = std::gamma_distribution<double>(static_cast<double>(lower))(random);
    const double median = a / (a + std::gamma_distribution<double>(static_cast<double>(upper))(random));
    if (median < p) {
      below += lower;
      trials = upper - 1;
      p = (p - median) / (1 - median);
    } else {
      trials = lower - 1;
      p /= median;
    }
  }
  for (; trials > 0; --trials) below += std::uniform_real_distribution<double>()(random) < p ? 1 : 0;
  return below;
}

}  // namespace tessera::quantum
