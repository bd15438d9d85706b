// What Solver and ShiftedSolver share: the methods for spinors, and the choice among them.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/dirac/solver.hpp>
#include <tessera/solvers/iteration.hpp>

namespace tessera::dirac {

/// All methods for one kind of spinor. They are compiled once, in a unit for each precision.
template <class Storage, int Spins>
struct Methods {
  using Precise = SpinorField<double, Spins>;

  static std::unique_ptr<solvers::Iteration<Precise>> make(
      const SolverOptions& stage, std::shared_ptr<solvers::Operator<SpinorField<Storage, Spins>>> m,
      solvers::Positive positive, const Precise& model);
};

template <class Storage, int Spins>
auto Methods<Storage, Spins>::make(const SolverOptions& stage,
                                   std::shared_ptr<solvers::Operator<SpinorField<Storage, Spins>>> m,
                                   solvers::Positive positive, const Precise& model)
    -> std::unique_ptr<solvers::Iteration<Precise>> {
  return solvers::make_iteration<Storage>(stage, std::move(m), positive, model);
}

extern template struct Methods<Fixed16, spins>;
extern template struct Methods<Fixed16, 1>;
extern template struct Methods<float, spins>;
extern template struct Methods<float, 1>;
extern template struct Methods<double, spins>;
extern template struct Methods<double, 1>;

/// Returns `action(Storage{})`.
template <class Action>
auto with_storage(Precision precision, const Action& action) {
  if (precision == Precision::half) return action(Fixed16{});
  return precision == Precision::fp32 ? action(float{}) : action(double{});
}

inline solvers::Positive is_positive(Spectrum spectrum) {
  return spectrum == Spectrum::positive ? solvers::Positive::yes : solvers::Positive::no;
}

template <int Spins>
void check_like(const SpinorField<double, Spins>& field, const SpinorField<double, Spins>& model) {
  if (field.lattice() != model.lattice() || field.shape() != model.shape())
    throw InputError("this solver was made for another lattice, or for batches of {}{}", model.batch(),
                     model.shape().slices > 1 ? fmt::format(" with {} slices", model.shape().slices) : "");
}

/// What a solver tries, in turn, on an operator with that spectrum. Throws InputError for options that none can run
/// with.
solvers::Stages stages_for(Spectrum spectrum, const SolverOptions& options);

}  // namespace tessera::dirac
