// Solves D x = b, for any action.
#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/solvers/convergence.hpp>

namespace tessera::dirac {

using solvers::Method;
using solvers::Precision;
using solvers::SolverOptions;

/// Solves D x = b for a batch of sources, by a Krylov method on the Schur complement. It allocates when constructed and
/// in its first iteration, and again only to change its precision or its method. The links must not change while it is
/// in use.
template <int Spins>
class Solver {
 public:
  explicit Solver(std::shared_ptr<const EvenOddSystem<Spins>> system, int batch = 1, const SolverOptions& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// The memory that a solver takes on this rank, beside the system, in the precision that it starts in.
  static std::size_t bytes(const EvenOddSystem<Spins>& system, int batch, const SolverOptions& options = {});

  /// Overwrites x. Throws Error if the true residual of any source does not reach the tolerance. Each time
  /// slice, however small the solution is there, also gets a relative residual within 1000 times the tolerance.
  solvers::Report solve(Fermion<double, Spins>& x, const Fermion<double, Spins>& b,
                        const solvers::Stopping& stopping = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

extern template class Solver<spins>;
extern template class Solver<1>;

}  // namespace tessera::dirac
