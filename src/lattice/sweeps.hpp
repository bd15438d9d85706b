// Local updates of all links, and then of all doublets. No two sweeps of a chain may be given the same key.
#pragma once

#include <tessera/lattice/action.hpp>

namespace tessera::lattice {

/// Draws each link and doublet anew from its distribution given the others; an SU(3) link in three SU(2) subgroups.
void heatbath(Configuration& configuration, const Action& action, const RandomKey& key);

/// Reflects each link and doublet to a distant value that is as likely. It speeds a chain up, but is not ergodic alone.
void overrelax(Configuration& configuration, const Action& action, const RandomKey& key);

}  // namespace tessera::lattice
