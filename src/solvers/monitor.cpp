#include <tessera/core/error.hpp>
#include <tessera/solvers/monitor.hpp>

#include <cmath>

namespace tessera::solvers {

void check_stopping(const Stopping& stopping) {
  if (!(stopping.tolerance >= 1e-16 && stopping.tolerance < 1))
    throw InputError("the tolerance is {}; it must be at least 1e-16 and below 1", stopping.tolerance);
  if (stopping.max_iterations < 1)
    throw InputError("the limit on iterations is {}; it must be at least 1", stopping.max_iterations);
}

Pace pace_of(const SolverOptions& stage, bool is_last) {
  // The digits that a precision has beyond its fall are left for the condition number.
  const double fall = stage.precision == Precision::half ? 1e-3 : stage.precision == Precision::fp32 ? 1e-6 : 1e-16;
  // The residual of CG can rest, or rise, for long while the error falls.
  const bool minimises_error =
      stage.method != Method::bicgstab && stage.method != Method::bicgstab_l && stage.method != Method::gcr;
  return {fall, (minimises_error ? 2000 : 200) * (is_last ? 10 : 1), is_last};
}

Monitor::Monitor(const Stopping& stopping, int batch, int longest_run, const PerMember& source,
                 const PerMember& residual)
    : stopping_(stopping), longest_run_(longest_run) {
  check_stopping(stopping);
  for (int m = 0; m < batch; ++m) {
    if (!std::isfinite(source[m] + residual[m]))
      throw InputError("source {} of the solve, or its first residual, is not finite", m);
    members_.push_back({source[m], residual[m]});
  }
  report_progress();
}

int Monitor::longest_run(const Communicator& communicator, std::uint32_t entries) {
  // Only one GPU on its own runs ahead of the host. The larger its vectors, the more a needless iteration costs.
  if (!on_gpu || communicator.size() > 1) return 1;
  return static_cast<int>(std::clamp((1U << 21) / std::max(entries, 1U), 1U, 32U));
}

double Monitor::worst_residual() const {
  double worst = 0;
  for (const Member& member : members_)
    if (member.residual > 0) worst = std::max(worst, std::sqrt(member.residual / member.source));
  return worst;
}

void Monitor::report_progress() const {
  if (!stopping_.on_progress) return;
  double worst = 0;
  for (const Member& member : members_) {
    const double fall = member.last < member.start ? member.last / member.start : 1;
    if (member.residual > 0) worst = std::max(worst, std::sqrt(fall * member.residual / member.source));
  }
  stopping_.on_progress(std::clamp(std::log(worst) / std::log(stopping_.tolerance), 0.0, 1.0));
}

Verdict Monitor::begin(const Pace& pace, int iterations) {
  pace_ = pace;
  begun_at_ = iterations_ = iterations;
  stalls_ = 0;
  return iterations < stopping_.max_iterations ? Verdict::iterate : Verdict::out_of_iterations;
}

PerMember Monitor::aim(const PerMember& iterated) {
  PerMember goals{};
  for (int m = 0; Member& member : members_) {
    member.start = member.peak = member.last = iterated[m];
    // With room for the iterated residual to drift from the true one.
    member.target = member.residual > 0 ? 0.9 * allowed(member) * (member.start / member.residual) : 0;
    if (iterations_ == begun_at_) {
      member.first = member.best = member.start;
      member.best_at = iterations_;
    }
    goals[m++] = 0.5 * member.target;
  }
  return goals;
}

int Monitor::next_look() const {
  const double longest = longest_run_;
  const int so_far = iterations_ - begun_at_;
  double to_goal = 1, to_update = longest;
  for (const Member& member : members_) {
    if (member.last <= member.target) continue;
    const double gain = std::log(member.first / std::min(member.last, member.best));
    const auto iterations_to = [&](double norm2) {
      return gain > 0 ? std::log(member.last / norm2) * so_far / gain : so_far;
    };
    to_goal = std::max(to_goal, 0.7 * iterations_to(member.target));
    to_update = std::min(to_update, iterations_to(pace_.fall * member.peak) + 2);
  }
  const int run = static_cast<int>(std::clamp(std::min({to_goal, to_update, 2.0 * so_far}), 1.0, longest));
  return iterations_ + std::min(run, stopping_.max_iterations - iterations_);
}

bool Monitor::has_fallen(const Member& member) const {
  return member.start > member.target && member.last < std::min(pace_.fall * member.peak, member.start);
}

Verdict Monitor::look(const PerMember& iterated, int iterations) {
  iterations_ = iterations;
  bool any_fallen = false, all_at_goal = true, broken = false, stagnant = false;
  for (int m = 0; Member& member : members_) {
    const double before = std::exchange(member.last, iterated[m++]);
    const bool at_goal = member.last <= member.target;
    member.peak = std::max(member.peak, member.last);
    if (at_goal || member.last < 0.25 * member.best) {
      member.best = member.last;
      member.best_at = iterations;
    }
    broken |= !at_goal && (!(member.last < 1e24 * member.start) || member.last == before);
    stagnant |= iterations - member.best_at > pace_.patience + (member.best_at - begun_at_);
    any_fallen |= has_fallen(member);
    all_at_goal &= at_goal;
  }
  if (broken) return Verdict::breakdown;
  report_progress();
  if (all_at_goal || iterations >= stopping_.max_iterations) return Verdict::update;
  if (stagnant) return Verdict::stagnation;
  return any_fallen ? Verdict::update : Verdict::iterate;
}

bool Monitor::has_gained() const {
  return std::all_of(members_.begin(), members_.end(),
                     [](const Member& member) { return member.last <= std::max(member.start, member.target); });
}

Verdict Monitor::record(Verdict verdict, const PerMember& residual) {
  bool stalled = false;
  for (int m = 0; Member& member : members_) {
    if (!std::isfinite(residual[m])) throw Error("the residual is not finite after {} iterations", iterations_);
    const double promised = member.start > 0 ? member.last / member.start : 0, fall = residual[m] / member.residual;
    // While there is a better stage to go to, more is asked of this one.
    const double least_fall = pace_.is_last ? 0.5 : std::clamp(4 * promised, 0.05, 0.5);
    if (has_fallen(member) || member.last <= member.target)
      stalled |= residual[m] > allowed(member) && fall > least_fall;
    member.residual = residual[m++];
    member.start = member.last;
  }
  stalls_ = stalled ? stalls_ + 1 : 0;
  if (reached()) return Verdict::reached;
  if (iterations_ >= stopping_.max_iterations) return Verdict::out_of_iterations;
  if (verdict != Verdict::update) return verdict;
  return stalls_ >= (pace_.is_last ? 6 : 2) ? Verdict::rounding : Verdict::iterate;
}

void Monitor::fail(Verdict verdict, const SolverOptions& stage) const {
  const std::string state =
      fmt::format("the residual is {:.3g} and the tolerance {:g}", worst_residual(), stopping_.tolerance);
  const std::string_view method = name_of(stage.method);
  if (verdict == Verdict::breakdown)
    throw Error("{} broke down by iteration {}, as if the operator were singular, indefinite or not finite: {}", method,
                iterations_, state);
  if (verdict == Verdict::stagnation) throw Error("{} stagnates after {} iterations: {}", method, iterations_, state);
  if (verdict == Verdict::rounding)
    throw Error("rounding holds the residual at {:.3g} after {} iterations; the tolerance {:g} is out of reach",
                worst_residual(), iterations_, stopping_.tolerance);
  throw Error("the solver did not converge in {} iterations: {}", iterations_, state);
}

}  // namespace tessera::solvers
