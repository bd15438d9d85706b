#pragma once

#include <span>

namespace tessera {

/// The mean of a Markov chain's measurements.
struct Estimate {
  double mean;
  double error;    ///< One standard deviation of the mean. NaN for fewer than two measurements.
  double tau_int;  ///< Integrated autocorrelation time, in measurements; 0.5 if they are independent.
  bool reliable;   ///< False if the chain is too short to trust `error` and `tau_int`.
};

/// The Gamma method with automatic windowing (U. Wolff, hep-lat/0306017), with S = 1.5. An estimate counts as reliable
/// if a window is found and the chain is at least 100 tau_int long.
Estimate gamma_method(std::span<const double> chain);

}  // namespace tessera
