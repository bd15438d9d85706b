// Naive staggered, asqtad and HISQ fermions.
#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

enum class Improvement { none, asqtad, hisq };

struct StaggeredOptions {
  double mass;
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
  Improvement improvement = Improvement::hisq;
  double naik_epsilon = 0;  ///< For HISQ.
  double tadpole = 1;       ///< u0, for asqtad.
};

/// Throws InputError, naming the cause, unless the operator can be made.
void check_staggered(const lattice::GaugeField& links, const StaggeredOptions& options);

std::shared_ptr<const EvenOddSystem<1>> staggered_system(const lattice::GaugeField& links,
                                                         const StaggeredOptions& options);

}  // namespace tessera::dirac
