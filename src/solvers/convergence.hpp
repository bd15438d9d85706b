#pragma once

#include <tessera/solvers/member_summer.hpp>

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
};

/// Follows the squared residuals of a batch. It says when to recompute them, and throws Error if the solve has failed.
class Convergence {
 public:
  /// `source` holds |b|^2, and `residual` the true |b - A x|^2 at the start.
  Convergence(const Stopping& stopping, int batch, const PerMember& source, const PerMember& residual);

  bool reached() const { return worst_residual() <= stopping_.tolerance; }
  /// The true residual, relative to the source.
  double worst_residual() const { return worst_of(residual_); }
  /// The last true |b - A x|^2.
  double residual(int member) const { return residual_[member]; }
  /// Where the iterated |r|^2 of a member may stop: under the tolerance, with room for its drift from the true one.
  double goal(int member) const;

  /// Whether iterated residuals have fallen so far that the true ones are due.
  bool wants_true_residual(const PerMember& iterated, int iterations) const;
  void record(const PerMember& iterated, const PerMember& residual, int iterations);

 private:
  double allowed(int member) const { return stopping_.tolerance * stopping_.tolerance * source_[member]; }
  double worst_of(const PerMember& residuals) const;
  void report_progress(const PerMember& residuals) const;
  bool has_fallen(const PerMember& iterated, int member) const;

  Stopping stopping_;
  int batch_;
  PerMember source_, residual_;
  int stalls_ = 0;
};

}  // namespace tessera::solvers
