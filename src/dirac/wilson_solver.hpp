#pragma once

#include <tessera/dirac/solver.hpp>
#include <tessera/dirac/wilson.hpp>

namespace tessera::dirac {

/// A Solver for Wilson, clover or twisted-mass fermions.
class WilsonSolver : public Solver<spins> {
 public:
  WilsonSolver(const lattice::GaugeField& links, const WilsonOptions& options, int batch = 1,
               Precision precision = Precision::mixed)
      : Solver(wilson_system(links, options), batch, {.precision = precision}) {}
};

}  // namespace tessera::dirac
