// Solves for many shifts of a Schur complement at once, as rational approximations need.
#pragma once

#include <tessera/dirac/solver.hpp>

namespace tessera::dirac {

/// Solves (A + shift_k) x_k = b on the odd sites, for a batch of sources. A is the system's Schur complement M if that
/// is positive, as for staggered fermions, and otherwise M^dagger M. Multi-shift CG serves all shifts, and then CG
/// refines each x_k whose true residual is still too large. It allocates for that when it first has to.
template <int Spins>
class ShiftedSolver {
 public:
  using Half = SpinorField<double, Spins>;

  /// Multi-shift CG has no reliable updates, so `mixed` runs it in double precision; `fp32` and `half` run it in
  /// single.
  ShiftedSolver(std::shared_ptr<const EvenOddSystem<Spins>> system, std::vector<double> shifts, int batch = 1,
                Precision precision = Precision::mixed);
  ShiftedSolver(ShiftedSolver&&) noexcept;
  ShiftedSolver& operator=(ShiftedSolver&&) noexcept;
  ~ShiftedSolver();

  /// Overwrites x, which has a field for each shift. Reports all iterations together, and the worst true residual.
  solvers::Report solve(std::span<Half> x, const Half& b, const solvers::Stopping& stopping = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

extern template class ShiftedSolver<spins>;
extern template class ShiftedSolver<1>;

}  // namespace tessera::dirac
