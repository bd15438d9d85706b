// The couplings of the Higgs sector. docs/conventions.md has the action.
#pragma once

#include <tessera/kernels/math/vec.hpp>

namespace tessera::lattice {

struct Doublet {
  double kappa;  ///< Hopping parameter.
  double eta;    ///< Quartic coupling.
};

/// The terms that couple two doublets.
struct Mixing {
  double mu = 0;
  Vec<double, 5> xi{};
};

}  // namespace tessera::lattice
