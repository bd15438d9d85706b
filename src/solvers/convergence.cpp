#include <tessera/core/error.hpp>
#include <tessera/solvers/convergence.hpp>

#include <cmath>

namespace tessera::solvers {

void check_stopping(const Stopping& stopping) {
  if (!(stopping.tolerance >= 1e-16 && stopping.tolerance < 1))
    throw InputError("the tolerance is {}; it must be at least 1e-16 and below 1", stopping.tolerance);
  if (stopping.max_iterations < 1)
    throw InputError("the limit on iterations is {}; it must be at least 1", stopping.max_iterations);
}

Convergence::Convergence(const Stopping& stopping, int batch, const PerMember& source, const PerMember& residual)
    : stopping_(stopping), batch_(batch), source_(source), residual_(residual) {
  check_stopping(stopping);
  for (int member = 0; member < batch; ++member)
    if (!std::isfinite(source[member] + residual[member]))
      throw InputError("source {} of the solve, or its first residual, is not finite", member);
  report_progress(residual);
}

void Convergence::report_progress(const PerMember& residuals) const {
  if (stopping_.on_progress)
    stopping_.on_progress(std::clamp(std::log(worst_of(residuals)) / std::log(stopping_.tolerance), 0.0, 1.0));
}

double Convergence::worst_of(const PerMember& residuals) const {
  double worst = 0;
  for (int member = 0; member < batch_; ++member)
    if (residuals[member] > 0) worst = std::max(worst, std::sqrt(residuals[member] / source_[member]));
  return worst;
}

double Convergence::goal(int member) const { return 0.5 * allowed(member); }

bool Convergence::has_fallen(const PerMember& iterated, int member) const {
  // Two digits of the norm leave single precision five for the condition number.
  constexpr double fall = 1e-4;
  return residual_[member] > allowed(member) && iterated[member] < fall * residual_[member];
}

bool Convergence::wants_true_residual(const PerMember& iterated, int iterations) const {
  bool any_fallen = false, all_at_goal = true;
  for (int member = 0; member < batch_; ++member) {
    if (!std::isfinite(iterated[member]))
      throw Error("the solver broke down by iteration {}: the operator is singular, indefinite or not finite",
                  iterations);
    any_fallen |= has_fallen(iterated, member);
    all_at_goal &= iterated[member] <= allowed(member);
  }
  report_progress(iterated);
  return any_fallen || all_at_goal || iterations >= stopping_.max_iterations;
}

void Convergence::record(const PerMember& iterated, const PerMember& residual, int iterations) {
  bool stalled = false;
  for (int member = 0; member < batch_; ++member) {
    if (!std::isfinite(residual[member])) throw Error("the residual is not finite after {} iterations", iterations);
    const bool promised = has_fallen(iterated, member) || iterated[member] <= allowed(member);
    stalled |= promised && residual[member] > std::max(allowed(member), 0.5 * residual_[member]);
  }
  residual_ = residual;
  stalls_ = stalled ? stalls_ + 1 : 0;
  if (reached()) return;
  constexpr int most_stalls = 5;
  if (stalls_ > most_stalls)
    throw Error("rounding holds the residual at {:.3g} after {} iterations; the tolerance {:g} is out of reach",
                worst_residual(), iterations, stopping_.tolerance);
  if (iterations >= stopping_.max_iterations)
    throw Error("the solver did not converge in {} iterations: the residual is {:.3g} and the tolerance {:g}",
                iterations, worst_residual(), stopping_.tolerance);
}

}  // namespace tessera::solvers
