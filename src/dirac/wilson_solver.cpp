#include <tessera/core/error.hpp>
#include <tessera/dirac/slice_filter.hpp>
#include <tessera/dirac/wilson_solver.hpp>
#include <tessera/solvers/cg.hpp>

namespace tessera::dirac {
namespace {

constexpr double slice_allowance = 1000;

template <class Real>
class EvenOddSolver {
 public:
  EvenOddSolver(const lattice::GaugeField& links, const WilsonOptions& options, int batch)
      : precise_(links, options),
        iterated_(links, options),
        work_(links.lattice(), Parity::odd, batch, "tessera::dirac::residual"),
        scratch_(links.lattice(), Parity::even, batch, "tessera::dirac::scratch"),
        cg_(work_),
        filter_(links.lattice()) {}

  solvers::Report solve(Fermion<double>& x, const Fermion<double>& b, const solvers::Stopping& stopping) {
    if (&x == &b) throw InputError("a solution cannot overwrite its source");
    for (const Fermion<double>* field : {&std::as_const(x), &b})
      if (field->odd.lattice() != work_.lattice() || field->odd.batch() != work_.batch())
        throw InputError("this solver was made for another lattice, or for batches of {}", work_.batch());

    const auto apply = [&](SpinorField<Real>& q, const SpinorField<Real>& p) {
      iterated_.apply_schur(q, p, scratch_, Dagger::yes);
      iterated_.apply_schur(q, q, scratch_);
    };
    const auto refine = [&](SpinorField<double>& y) {
      precise_.apply_schur(y, y, x.even, Dagger::yes);
      solvers::combine(x.odd, 1, x.odd, 1 / precise_.diagonal(), y);
      complete(x, b);
    };
    x.odd.set_zero();
    complete(x, b);
    const auto source_norms2 = cg_.summer().dot(b.even, b.even) + cg_.summer().dot(b.odd, b.odd);
    solvers::Report report = cg_.solve(apply, refine, work_, source_norms2, stopping);

    // Each round gains two digits on the slices that lag, unhindered by rounding where the solution is large.
    const auto refine_selected = [&](SpinorField<double>& y) {
      refine(y);
      filter_.apply(work_);
    };
    while (filter_.select(work_, x, precise_.diagonal(), slice_allowance * stopping.tolerance)) {
      if (report.iterations >= stopping.max_iterations)
        throw Error("the solver did not converge on every time slice in {} iterations", report.iterations);
      filter_.apply(work_);
      const int on_slices =
          cg_.solve(apply, refine_selected, work_, cg_.summer().dot(work_, work_), {1e-2, stopping.max_iterations})
              .iterations;
      complete(x, b);
      const solvers::Report whole =
          cg_.solve(apply, refine, work_, source_norms2, {stopping.tolerance, stopping.max_iterations});
      report = {report.iterations + on_slices + whole.iterations, whole.true_residual};
    }
    return report;
  }

 private:
  /// Sets x on the even sites so that D x = b holds there. The rest of b - D x goes to `work_`.
  void complete(Fermion<double>& x, const Fermion<double>& b) {
    precise_.hop_and_add(x.even, precise_.kappa(), x.odd, 1 / precise_.diagonal(), b.even);
    solvers::combine(work_, 1, b.odd, -precise_.diagonal(), x.odd);
    precise_.hop_and_add(work_, 0.5, x.even, 1, work_);
  }

  WilsonOperator<double> precise_;
  WilsonOperator<Real> iterated_;
  SpinorField<double> work_;
  SpinorField<Real> scratch_;
  solvers::ConjugateGradient<SpinorField<Real>> cg_;
  SliceFilter filter_;
};

}  // namespace

WilsonSolver::WilsonSolver(const lattice::GaugeField& links, const WilsonOptions& options, int batch,
                           Precision precision) {
  if (precision == Precision::mixed) {
    solve_ =
        std::bind_front(&EvenOddSolver<float>::solve, std::make_shared<EvenOddSolver<float>>(links, options, batch));
  } else {
    solve_ =
        std::bind_front(&EvenOddSolver<double>::solve, std::make_shared<EvenOddSolver<double>>(links, options, batch));
  }
}

std::size_t WilsonSolver::bytes(const lattice::Lattice& lattice, int batch, Precision precision) {
  constexpr int iterated_vectors = 5, link_reals = 2 * 4 * lattice::SU3<double>::stored_reals;
  const bool mixed = precision == Precision::mixed;
  const std::size_t per_real = sizeof(double) + iterated_vectors * (mixed ? sizeof(float) : sizeof(double));
  return (batch * spinor_reals * per_real + (mixed ? link_reals * sizeof(float) : 0)) * lattice.stored_sites() *
         lane_count;
}

}  // namespace tessera::dirac
