#include <tessera/dirac/shifted_solver.hpp>
#include <tessera/dirac/solver_stages.hpp>
#include <tessera/solvers/multi_shift_cg.hpp>
#include <tessera/solvers/reliable_solver.hpp>

namespace tessera::dirac {

template <int Spins>
class ShiftedSolver<Spins>::State {
 public:
  State(std::shared_ptr<const EvenOddSystem<Spins>> system, std::vector<double> shifts, int batch, Precision precision)
      : system_(std::move(system)),
        positive_(is_positive(system_->spectrum())),
        shifts_(std::move(shifts)),
        refiner_(Half(system_->lattice(), Parity::odd, {batch, system_->slices()}, "tessera::dirac::residual"),
                 stages_for(Spectrum::positive, {Method::cg, precision}),
                 std::bind_front(&State::make_iteration, this)) {
    const Half& model = refiner_.work();
    const std::shared_ptr<solvers::Operator<Half>> m = system_->template schur<double>(batch);
    precise_ = solvers::shifted<double>(m, positive_, shift_, model);
    if (precision == Precision::mixed || precision == Precision::fp64) {
      in_double_ = std::make_unique<solvers::MultiShiftCg<double, Half>>(m, positive_, model, shifts_.size());
    } else {
      in_single_ = std::make_unique<solvers::MultiShiftCg<float, Half>>(system_->template schur<float>(batch),
                                                                        positive_, model, shifts_.size());
    }
  }

  solvers::Report solve(std::span<Half> x, const Half& b, const solvers::Stopping& stopping) {
    check(x, b);
    check_stopping(stopping);
    // Below this, the true residuals of single precision no longer follow the iterated ones.
    const solvers::Stopping roughly{std::max(stopping.tolerance, 1e-6), stopping.max_iterations, stopping.on_progress};
    const int shared =
        in_double_ ? in_double_->approach(x, b, shifts_, stopping) : in_single_->approach(x, b, shifts_, roughly);
    solvers::Report report{shared, 0, Method::cg, in_double_ ? Precision::fp64 : Precision::fp32};
    const solvers::PerMember norms2 = refiner_.summer().dot(b, b);
    refiner_.rewind(shared);
    for (std::size_t k = 0; k < x.size(); ++k) {
      shift_ = shifts_[k];
      solvers::LinearEquations<Half> equations(*precise_, x[k], b);
      const solvers::Report refined = refiner_.resume(equations, norms2, {stopping.tolerance, stopping.max_iterations});
      report = {refined.iterations, std::max(report.true_residual, refined.true_residual), Method::cg,
                refined.iterations > shared ? refined.precision : report.precision};
    }
    return report;
  }

 private:
  std::unique_ptr<solvers::Iteration<Half>> make_iteration(const SolverOptions& stage, const Half& model) const {
    return with_storage(stage.precision, [&]<class Storage>(Storage /*kind*/) {
      auto a = solvers::shifted<Storage>(system_->template schur<Storage>(model.batch()), positive_, shift_, model);
      return Methods<Storage, Spins>::make(stage, std::move(a), solvers::Positive::yes, model);
    });
  }

  void check(std::span<const Half> x, const Half& b) {
    if (x.size() != shifts_.size())
      throw InputError("there are {} fields for the solutions of {} shifts", x.size(), shifts_.size());
    check_field(b);
    for (const Half& field : x) {
      if (&field == &b) throw InputError("a solution cannot overwrite its source");
      check_field(field);
    }
  }

  void check_field(const Half& field) {
    check_like(field, refiner_.work());
    if (field.parity() != Parity::odd) throw InputError("the fields of a shifted solve must be on the odd sites");
  }

  std::shared_ptr<const EvenOddSystem<Spins>> system_;
  solvers::Positive positive_;
  std::vector<double> shifts_;
  double shift_ = 0;  // the one being refined
  solvers::ReliableSolver<Half> refiner_;
  std::shared_ptr<solvers::Operator<Half>> precise_;
  std::unique_ptr<solvers::MultiShiftCg<double, Half>> in_double_;
  std::unique_ptr<solvers::MultiShiftCg<float, Half>> in_single_;
};

template <int Spins>
ShiftedSolver<Spins>::ShiftedSolver(std::shared_ptr<const EvenOddSystem<Spins>> system, std::vector<double> shifts,
                                    int batch, Precision precision) {
  if (!system) throw InputError("a solver needs a system, not a null pointer");
  if (shifts.empty()) throw InputError("a shifted solver needs at least one shift");
  for (const double shift : shifts)
    if (!std::isfinite(shift)) throw InputError("a shift is {}; it must be finite", shift);
  state_ = std::make_unique<State>(std::move(system), std::move(shifts), batch, precision);
}
template <int Spins>
ShiftedSolver<Spins>::ShiftedSolver(ShiftedSolver&&) noexcept = default;
template <int Spins>
ShiftedSolver<Spins>& ShiftedSolver<Spins>::operator=(ShiftedSolver&&) noexcept = default;
template <int Spins>
ShiftedSolver<Spins>::~ShiftedSolver() = default;

template <int Spins>
solvers::Report ShiftedSolver<Spins>::solve(std::span<Half> x, const Half& b, const solvers::Stopping& stopping) {
  return state_->solve(x, b, stopping);
}

template class ShiftedSolver<spins>;
template class ShiftedSolver<1>;

}  // namespace tessera::dirac
