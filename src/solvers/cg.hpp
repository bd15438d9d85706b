#pragma once

#include <tessera/kernels/solvers/cg_steps.hpp>
#include <tessera/solvers/convergence.hpp>

#include <cmath>

namespace tessera::solvers {

/// The conjugate gradient method for a batch of sources. It iterates on vectors V, which may be in single precision,
/// and now and then takes the true residual from a vector in double precision without losing its search direction
/// (reliable updates). It allocates only when constructed.
template <Vector V>
class ConjugateGradient {
  using View = decltype(std::declval<V>().view());

 public:
  template <Vector Precise>
  explicit ConjugateGradient(const Precise& model)
      : r_(work_vector(model, "r")),
        p_(work_vector(model, "p")),
        q_(work_vector(model, "q")),
        y_(work_vector(model, "y")),
        summer_(model),
        table_("tessera::solvers::cg_scalars", row_count),
        on_host_("tessera::solvers::cg_scalars", row_count) {}

  /// The caller keeps the solution, so that it can solve the normal equations, or a Schur complement, in place.
  ///   apply(q, p)    sets q = A p, for a symmetric positive definite A.
  ///   refine(work)   is given an approximate y with A y = the last residual. It improves the solution with it, and
  ///                  overwrites `work` with the new true residual.
  /// At first `work` holds the residual. The tolerance is relative to the roots of `source_norms2`.
  template <Vector Precise, class Apply, class Refine>
  Report solve(const Apply& apply, const Refine& refine, Precise& work, const PerMember& source_norms2,
               const Stopping& stopping) {
    using PreciseView = decltype(work.view());
    Convergence convergence(stopping, work.batch(), source_norms2, summer_.dot(work, work));
    start(convergence);
    int iterations = 0;
    while (!convergence.reached()) {
      CgScalars scalars = upload(convergence);
      for_each_entry("tessera::solvers::cg_replace_residual", r_,
                     CgReplaceResidual<View, PreciseView>{scalars, r_.view(), p_.view(), work.view()});
      PerMember iterated;
      do {
        // Looking at the residual makes the host wait for a GPU.
        const int next_look = std::min(iterations + (on_gpu ? 8 : 1), stopping.max_iterations);
        for (; iterations < next_look; ++iterations) iterate(apply, scalars);
        iterated = download_residuals(scalars);
      } while (!convergence.wants_true_residual(iterated, iterations));
      for_each_entry("tessera::solvers::cg_take_correction", y_,
                     CgTakeCorrection<View, PreciseView>{scalars, y_.view(), work.view()});
      refine(work);
      convergence.record(iterated, summer_.dot(work, work), iterations);
    }
    return {iterations, convergence.worst_residual()};
  }

  MemberSummer& summer() { return summer_; }

 private:
  enum Row { rr, next_rr, pq, goal, unit, row_count };

  template <class Precise>
  static V work_vector(const Precise& model, const std::string& name) {
    return model.template zeros_like<typename View::Real>("tessera::solvers::cg_" + name);
  }

  template <class Apply>
  void iterate(const Apply& apply, CgScalars& scalars) {
    apply(q_, p_);
    summer_.dot_to(scalars.pq, p_, q_);
    summer_.sum_to(scalars.next_rr, "tessera::solvers::cg_residual", r_,
                   CgResidualStep<View>{scalars, r_.view(), q_.view()});
    for_each_entry("tessera::solvers::cg_direction", p_,
                   CgDirectionStep<View>{scalars, y_.view(), p_.view(), r_.view()});
    std::swap(scalars.rr, scalars.next_rr);
  }

  void start(const Convergence& convergence) {
    for (V* vector : {&r_, &p_, &y_}) vector->set_zero();
    for (int member = 0; member < r_.batch(); ++member)
      on_host_(unit)[member] = convergence.residual(member) > 0 ? std::sqrt(convergence.residual(member)) : 1;
  }

  double unit2(int member) const { return on_host_(unit)[member] * on_host_(unit)[member]; }

  CgScalars upload(const Convergence& convergence) {
    for (int member = 0; member < r_.batch(); ++member) {
      on_host_(rr)[member] = convergence.residual(member) / unit2(member);
      on_host_(goal)[member] = convergence.goal(member) / unit2(member);
    }
    Kokkos::deep_copy(r_.space(), table_, on_host_);
    const auto row = [&](Row which) { return reinterpret_cast<double*>(table_.data() + which); };
    return {row(rr), row(next_rr), row(pq), row(goal), row(unit)};
  }

  PerMember download_residuals(const CgScalars& scalars) {
    Kokkos::deep_copy(r_.space(), on_host_, table_);
    r_.space().fence("tessera::solvers::cg_look");
    PerMember residuals = on_host_(reinterpret_cast<PerMember*>(scalars.rr) - table_.data());
    for (int member = 0; member < r_.batch(); ++member) residuals[member] *= unit2(member);
    return residuals;
  }

  V r_, p_, q_, y_;
  MemberSummer summer_;
  Kokkos::View<PerMember*, Memory> table_;
  Kokkos::View<PerMember*, PinnedMemory> on_host_;
};

}  // namespace tessera::solvers
