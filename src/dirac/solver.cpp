#include <tessera/core/error.hpp>
#include <tessera/dirac/slice_filter.hpp>
#include <tessera/dirac/solver_stages.hpp>
#include <tessera/solvers/reliable_solver.hpp>

namespace tessera::dirac {
namespace {

using solvers::PerMember;

constexpr double slice_allowance = 1000;

/// D x = b, with the residual on the odd sites.
template <int Spins>
struct OddEquations final : solvers::Equations<SpinorField<double, Spins>> {
  using Half = SpinorField<double, Spins>;
  using Whole = Fermion<double, Spins>;

  const EvenOddSystem<Spins>& system;
  Whole& x;
  const Whole& b;
  const SliceFilter* filter = nullptr;  ///< If set, only the residual on its slices counts.
  PerMember on_even_sites = {};         ///< What rounding has left there, once it is known.

  OddEquations(const EvenOddSystem<Spins>& equations, Whole& solution, const Whole& source)
      : system(equations), x(solution), b(source) {}

  void residual(Half& r) override {
    system.residual(r, x, b);
    if (filter != nullptr) filter->apply(r);
  }
  PerMember fixed_residual() const override { return on_even_sites; }
  bool precondition(Half& r) override { return system.precondition(r); }
  void correct(Half& y) override { system.correct(x, y); }
};

Precision lowest_that_pays(Method method) {
  // Block CG lives on the small differences between its residuals.
  return on_gpu && method != Method::block_cg ? Precision::half : Precision::fp32;
}

}  // namespace

solvers::Stages stages_for(Spectrum spectrum, const SolverOptions& options) {
  check_options(options);
  const auto first_stage = [&](Method method) {
    SolverOptions stage = options;
    stage.method = cg_form(method, is_positive(spectrum));
    if (stage.precision == Precision::mixed) stage.precision = lowest_that_pays(stage.method);
    return stage;
  };
  solvers::Stages stages = rising_precision(first_stage(options.method));
  if (options.method == Method::automatic && spectrum == Spectrum::right_half)
    stages.insert(stages.begin(), first_stage(Method::bicgstab));
  return stages;
}

template <int Spins>
class Solver<Spins>::State {
  using Half = SpinorField<double, Spins>;
  using Whole = Fermion<double, Spins>;

 public:
  State(std::shared_ptr<const EvenOddSystem<Spins>> system, int batch, const SolverOptions& options)
      : system_(std::move(system)),
        solver_(Half(system_->lattice(), Parity::odd, {batch, system_->slices()}, "tessera::dirac::residual"),
                stages_for(system_->spectrum(), options), std::bind_front(&State::make_iteration, this)),
        filter_(system_->lattice()) {
    solver_.allocate();
  }

  solvers::Report solve(Whole& x, const Whole& b, const solvers::Stopping& stopping) {
    check(x, b);
    const PerMember source_norms2 = norms2(b.even) + norms2(b.odd);
    refuse_tiny_sources(b, source_norms2);
    const solvers::Stopping quietly{stopping.tolerance, stopping.max_iterations};
    OddEquations<Spins> equations(*system_, x, b);
    system_->start(x, b);
    solvers::Report report = solver_.solve(equations, source_norms2, stopping);
    for (;; report = solver_.resume(equations, source_norms2, quietly)) {
      if (filter_.select(solver_.work(), x, system_->diagonal(), slice_allowance * stopping.tolerance)) {
        if (report.iterations >= stopping.max_iterations)
          throw Error("the solver did not converge on every time slice in {} iterations", report.iterations);
        improve_selected_slices(x, b, stopping);
        continue;
      }
      equations.on_even_sites = even_residual(x, b);
      const PerMember residual = solver_.norms2() + equations.on_even_sites;
      report.true_residual = solvers::Monitor(quietly, x.odd, source_norms2, residual).worst_residual();
      if (report.true_residual <= stopping.tolerance) return report;
    }
  }

 private:
  std::unique_ptr<solvers::Iteration<Half>> make_iteration(const SolverOptions& stage, const Half& model) const {
    return with_storage(stage.precision, [&]<class Storage>(Storage /*kind*/) {
      return Methods<Storage, Spins>::make(stage, system_->template schur<Storage>(model.batch()),
                                           is_positive(system_->spectrum()), model);
    });
  }

  void check(const Whole& x, const Whole& b) {
    if (&x == &b) throw InputError("a solution cannot overwrite its source");
    for (const Half* field : {&x.even, &x.odd, &b.even, &b.odd}) check_like(*field, solver_.work());
  }

  PerMember norms2(const Half& field) { return solver_.summer().dot(field, field); }

  /// Their squares would underflow, and pass for those of a zero source or a zero residual.
  void refuse_tiny_sources(const Whole& b, const PerMember& source_norms2) {
    constexpr double least_norm = 1e-120, magnification = 1e200;
    for (int member = 0; member < b.odd.batch(); ++member) {
      if (!(source_norms2[member] < least_norm * least_norm)) continue;
      for (const Half* half : {&b.even, &b.odd}) {
        Half& magnified = solver_.work();
        magnified.set_parity(half->parity());
        solvers::combine(magnified, magnification, *half, 0, *half);
        const bool is_zero = norms2(magnified)[member] == 0;
        magnified.set_parity(Parity::odd);
        if (!is_zero)
          throw InputError("source {} has a norm below {}, but is not zero; scale it up", member, least_norm);
      }
    }
  }

  /// Gains two digits on the slices that lag, unhindered by rounding where the solution is large.
  void improve_selected_slices(Whole& x, const Whole& b, const solvers::Stopping& stopping) {
    OddEquations<Spins> selected(*system_, x, b);
    selected.filter = &filter_;
    filter_.apply(solver_.work());
    // A member whose part is too small to square must not hold up the others.
    PerMember sizes = norms2(solver_.work());
    for (double& size : sizes.values) size = std::max(size, SliceFilter::smallest * SliceFilter::smallest);
    solver_.resume(selected, sizes, {1e-2, stopping.max_iterations});
  }

  PerMember even_residual(const Whole& x, const Whole& b) {
    Half& r = solver_.work();
    r.set_parity(Parity::even);
    system_->residual(r, x, b);
    const PerMember result = norms2(r);
    r.set_parity(Parity::odd);
    return result;
  }

  std::shared_ptr<const EvenOddSystem<Spins>> system_;
  solvers::ReliableSolver<Half> solver_;
  SliceFilter filter_;
};

template <int Spins>
Solver<Spins>::Solver(std::shared_ptr<const EvenOddSystem<Spins>> system, int batch, const SolverOptions& options) {
  if (!system) throw InputError("a solver needs a system, not a null pointer");
  state_ = std::make_unique<State>(std::move(system), batch, options);
}
template <int Spins>
Solver<Spins>::Solver(Solver&&) noexcept = default;
template <int Spins>
Solver<Spins>& Solver<Spins>::operator=(Solver&&) noexcept = default;
template <int Spins>
Solver<Spins>::~Solver() = default;

template <int Spins>
std::size_t Solver<Spins>::bytes(const EvenOddSystem<Spins>& system, int batch, const SolverOptions& options) {
  const SolverOptions first = stages_for(system.spectrum(), options).front();
  const auto field_bytes = [&]<class Storage>(Storage /*kind*/) {
    return SpinorField<Storage, Spins>::bytes(system.lattice(), {batch, system.slices()});
  };
  const bool precise = first.precision == Precision::fp64;
  const std::size_t residual = field_bytes(double{}), solution = precise ? residual : field_bytes(float{});
  const std::size_t iterated = with_storage(first.precision, field_bytes), scratch = iterated;
  const std::size_t rounded = precise ? 0 : system.rounded_bytes(first.precision == Precision::half ? 2 : 4);
  const std::size_t slice_sums = sizeof(ExactSum) * solvers::max_batch * system.lattice().extents()[3];
  return residual + solution + work_vector_count(first) * iterated + scratch + rounded + slice_sums;
}

template <int Spins>
solvers::Report Solver<Spins>::solve(Fermion<double, Spins>& x, const Fermion<double, Spins>& b,
                                     const solvers::Stopping& stopping) {
  return state_->solve(x, b, stopping);
}

template class Solver<spins>;
template class Solver<1>;

}  // namespace tessera::dirac
