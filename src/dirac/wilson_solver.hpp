#pragma once

#include <tessera/dirac/wilson.hpp>
#include <tessera/solvers/convergence.hpp>

#include <memory>

namespace tessera::dirac {

/// What a solver iterates in. Solutions and their residuals are in double precision either way.
enum class Precision { mixed, fp64 };

/// Solves D x = b for a batch of sources, by CG on M M^dagger, where M is the Schur complement on the odd sites.
/// It allocates only when constructed. The links must not change while it is in use.
class WilsonSolver {
 public:
  WilsonSolver(const lattice::GaugeField& links, const WilsonOptions& options, int batch = 1,
               Precision precision = Precision::mixed);

  /// The memory that a solver takes on this rank.
  static std::size_t bytes(const lattice::Lattice& lattice, int batch, Precision precision);

  /// Overwrites x. Throws Error if the true residual of any source does not reach the tolerance. Each time
  /// slice, however small the solution is there, also gets a relative residual within 1000 times the tolerance.
  solvers::Report solve(Fermion<double>& x, const Fermion<double>& b, const solvers::Stopping& stopping = {}) {
    return solve_(x, b, stopping);
  }

 private:
  std::function<solvers::Report(Fermion<double>&, const Fermion<double>&, const solvers::Stopping&)> solve_;
};

}  // namespace tessera::dirac
