// Brings an iteration in any precision to a true residual in double precision.
#pragma once

#include <tessera/solvers/iteration.hpp>
#include <tessera/solvers/monitor.hpp>

namespace tessera::solvers {

/// A x = b in double precision. It keeps x and b, so it may stand for more than the M y = r that is iterated on.
template <Vector Precise>
class Equations {
 public:
  virtual ~Equations() = default;
  /// r = b - A x
  virtual void residual(Precise& r) = 0;
  /// The squared norm of a further part of the residual, which no correction changes.
  virtual PerMember fixed_residual() const { return {}; }
  /// Turns a residual into a source for M. Returns false if they are the same.
  virtual bool precondition(Precise& /*r*/) { return false; }
  /// Improves x with a rough solution of M y = r. It may overwrite y.
  virtual void correct(Precise& y) = 0;
};

/// The plain case, in which M is A. It refers to its arguments.
template <Vector Precise>
class LinearEquations final : public Equations<Precise> {
 public:
  LinearEquations(Operator<Precise>& a, Precise& x, const Precise& b) : a_(a), x_(x), b_(b) {}

  void residual(Precise& r) override {
    a_.apply(r, x_);
    combine(r, 1, b_, -1, r);
  }
  void correct(Precise& y) override { combine(x_, 1, x_, 1, y); }

 private:
  Operator<Precise>& a_;
  Precise& x_;
  const Precise& b_;
};

/// Whenever an iterated residual has fallen as far as its precision can be trusted, the solver corrects x, recomputes
/// the residual in double precision, and lets the method go on with its directions (reliable updates). If that fails,
/// it frees the iteration, and goes on from the x that it has with the next stage.
template <Vector Precise>
class ReliableSolver {
 public:
  using MakeIteration = std::function<std::unique_ptr<Iteration<Precise>>(const SolverOptions&, const Precise& model)>;

  /// `work` has the shape of the residuals. The first stage is made when it is needed, or by `allocate`.
  ReliableSolver(Precise work, Stages stages, MakeIteration make)
      : work_(std::move(work)), summer_(work_), stages_(std::move(stages)), make_(std::move(make)) {}

  /// Improves the x of the equations until the residual is within the tolerance, relative to the roots of
  /// `source_norms2`. Throws Error if the last stage fails.
  Report solve(Equations<Precise>& equations, const PerMember& source_norms2, const Stopping& stopping = {}) {
    rewind();
    return resume(equations, source_norms2, stopping);
  }

  /// The same with the stage, and the count of iterations, that the last solve ended with.
  Report resume(Equations<Precise>& equations, const PerMember& source_norms2, const Stopping& stopping) {
    Monitor monitor(stopping, work_, source_norms2, recompute(equations));
    while (!monitor.reached()) {
      const Verdict verdict = run_stage(equations, monitor);
      if (verdict == Verdict::reached) break;
      if (verdict == Verdict::out_of_iterations || is_last()) monitor.fail(verdict, stages_[stage_]);
      iteration_.reset();
      ++stage_;
    }
    return {iterations_, monitor.worst_residual(), stages_[stage_].method, stages_[stage_].precision};
  }

  /// Goes back to the first stage, so that no solve depends on those before it.
  void rewind(int iterations = 0) {
    if (std::exchange(stage_, 0) != 0) iteration_.reset();
    iterations_ = iterations;
  }
  void allocate() {
    if (!iteration_) iteration_ = make_(stages_[stage_], work_);
  }

  /// After a solve it holds the residual. The caller may overwrite it.
  Precise& work() { return work_; }
  /// The squared norms of that residual.
  const PerMember& norms2() const { return norms2_; }
  MemberSummer& summer() { return summer_; }

 private:
  bool is_last() const { return stage_ + 1 == stages_.size(); }

  PerMember recompute(Equations<Precise>& equations) {
    equations.residual(work_);
    norms2_ = summer_.dot(work_, work_);
    return norms2_ + equations.fixed_residual();
  }

  Verdict run_stage(Equations<Precise>& equations, Monitor& monitor) {
    allocate();
    Verdict verdict = monitor.begin(pace_of(stages_[stage_], is_last()), iterations_);
    for (auto directions = Directions::forget; verdict == Verdict::iterate; directions = Directions::keep) {
      const PerMember iterated = equations.precondition(work_) ? summer_.dot(work_, work_) : norms2_;
      iteration_->set_residual(work_, iterated, monitor.aim(iterated), directions);
      while (verdict == Verdict::iterate) {
        for (const int look_at = monitor.next_look(); iterations_ < look_at;) iterations_ += iteration_->step();
        verdict = monitor.look(iteration_->residuals(), iterations_);
      }
      if (verdict == Verdict::update || monitor.has_gained()) {
        iteration_->take_solution(work_);
        equations.correct(work_);
      }
      verdict = monitor.record(verdict, recompute(equations));
    }
    return verdict;
  }

  Precise work_;
  MemberSummer summer_;
  Stages stages_;
  MakeIteration make_;
  std::unique_ptr<Iteration<Precise>> iteration_;
  std::size_t stage_ = 0;
  int iterations_ = 0;
  PerMember norms2_{};
};

}  // namespace tessera::solvers
