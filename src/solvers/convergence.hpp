#pragma once

#include <tessera/solvers/member_summer.hpp>
#include <tessera/solvers/method.hpp>

#include <functional>

namespace tessera::solvers {

struct Stopping {
  double tolerance = 1e-10;  ///< For |b - A x| / |b|, recomputed in double precision.
  int max_iterations = 100'000;
  /// If set, is told now and then which part of the wanted digits, from 0 to 1, has been reached.
  std::function<void(double)> on_progress = {};
};

/// Throws InputError, naming the option, unless a solver can run with these.
void check_stopping(const Stopping& stopping);

struct Report {
  int iterations;
  double true_residual;  ///< The largest |b - A x| / |b| of the batch; 0 for a zero source.
  /// What the solve used at its end.
  Method method = Method::cg;
  Precision precision = Precision::fp64;
};

}  // namespace tessera::solvers
