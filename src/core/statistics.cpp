#include <tessera/core/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace tessera {

Estimate gamma_method(std::span<const double> chain) {
  constexpr double window_factor = 1.5, shortest_chain = 100;
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  const auto n = static_cast<double>(chain.size());
  const double mean = std::accumulate(chain.begin(), chain.end(), 0.0) / n;
  if (chain.size() < 2) return {mean, unknown, unknown, false};
  // A chain that never moved says nothing about its error.
  if (std::ranges::min(chain) == std::ranges::max(chain)) return {chain[0], 0, unknown, false};

  std::vector<double> deviation(chain.size());
  std::ranges::transform(chain, deviation.begin(), [&](double value) { return value - mean; });
  const auto autocovariance = [&](std::size_t lag) {
    return std::transform_reduce(deviation.begin() + lag, deviation.end(), deviation.begin(), 0.0) / (n - lag);
  };

  const double variance = autocovariance(0);
  double tau_int = 0.5;
  std::size_t window = 0;
  bool found = false;
  while (!found && window < chain.size() / 2) {
    tau_int += autocovariance(++window) / variance;
    if (tau_int <= 0.5) {
      tau_int = 0.5;
      found = true;
    } else {
      // Stop where the bias of truncating the sum falls below the noise of extending it.
      const double tau = window_factor / std::log((2 * tau_int + 1) / (2 * tau_int - 1));
      found = std::exp(-(window / tau)) < tau / std::sqrt(window * n);
    }
  }
  tau_int *= 1 + (2.0 * window + 1) / n;  // subtracting the measured mean biases the sum low
  return {mean, std::sqrt(2 * tau_int * variance / n), tau_int, found && n >= shortest_chain * tau_int};
}

}  // namespace tessera
