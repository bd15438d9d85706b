#pragma once

#include <tessera/dirac/wilson_solver.hpp>

#include <array>
#include <functional>

namespace tessera::dirac {

struct PropagatorOptions {
  WilsonOptions action;
  std::array<int, 4> source = {};  ///< x, y, z, t
  solvers::Stopping stopping = {};
  Precision precision = Precision::mixed;
  /// Sources solved at once: 12, 6, 4 or 2. With 0, as many as fit in the free memory.
  int batch = 0;
};

/// Entry t is the sum over the time slice t after the source's.
struct MesonCorrelators {
  std::vector<double> pion, rho_x;
  solvers::Report solves;  ///< The most iterations, and the largest true residual, of any source.
  int batch;
};

/// Solves for the twelve spins and colours of a point source, and contracts them as docs/conventions.md defines.
MesonCorrelators wilson_correlators(const lattice::GaugeField& links, const PropagatorOptions& options);

}  // namespace tessera::dirac
