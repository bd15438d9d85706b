// Quark propagators: the solutions for all spins and colours of a source.
#pragma once

#include <tessera/dirac/action.hpp>
#include <tessera/dirac/solver.hpp>
#include <tessera/dirac/source.hpp>

#include <array>
#include <functional>

namespace tessera::dirac {

/// Spins is 1 for staggered quarks, and 4 for the others.
template <int Spins = spins>
struct Propagator {
  static constexpr int column_count = 3 * Spins;

  Action action;
  Source source;
  /// Member 3 spin + colour is the solution for that source; of a domain-wall quark, its field on the walls.
  Fermion<double, Spins> columns;
  /// Of a domain-wall quark: |field at the midpoint|^2 on each time slice, from the source's on.
  std::vector<double> midpoint = {};
  solvers::Report solves = {};  ///< The most iterations, and the largest true residual, of any column.
  int batch = 0;                ///< Columns that were solved at once.

  const lattice::Lattice& lattice() const { return columns.even.lattice(); }
};

struct SolveOptions {
  solvers::Stopping stopping = {};
  SolverOptions solver = {};
  /// Columns solved at once, which must divide their number. With 0, as many as fit in the free memory.
  int batch = 0;
};

/// Throws InputError, naming the cause, unless the solves can start.
void check_propagator(const lattice::GaugeField& links, const Action& action, const Source& source,
                      const SolveOptions& options);

template <int Spins = spins>
Propagator<Spins> solve_propagator(const lattice::GaugeField& links, const Action& action, const Source& source = {},
                                   const SolveOptions& options = {});

/// The same for several masses, which share what they can. Each propagator is given to `use` as soon as it is solved,
/// in the order of the actions.
template <int Spins>
void for_each_propagator(const lattice::GaugeField& links, const std::vector<Action>& actions, const Source& source,
                         const SolveOptions& options, const std::function<void(Propagator<Spins>)>& use);

struct PropagatorOptions {
  WilsonOptions action;
  std::array<int, 4> source = {};  ///< x, y, z, t
  solvers::Stopping stopping = {};
  Precision precision = Precision::mixed;
  int batch = 0;  ///< See SolveOptions.
};

/// Entry t is the sum over the time slice t after the source's.
struct MesonCorrelators {
  std::vector<double> pion, rho_x;
  solvers::Report solves;
  int batch;
};

/// The short way from links to a pion mass: two channels of a point source, at rest.
MesonCorrelators wilson_correlators(const lattice::GaugeField& links, const PropagatorOptions& options);

}  // namespace tessera::dirac
