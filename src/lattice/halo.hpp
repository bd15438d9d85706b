#pragma once

#include <tessera/core/exchange.hpp>
#include <tessera/lattice/lattice.hpp>

namespace tessera::lattice {

/// The sites that a rank sends, and the ghosts that it receives, in the order of the messages. Each ghost comes
/// straight from its owner, so one round of messages serves all directions.
struct HaloPlan {
  Exchange::Counts counts;
  Kokkos::View<Slot*> sent, received;
};

/// See `Lattice::halo`.
HaloPlan plan_halo(const Lattice& lattice, Parity parity);

/// A site of the block, and a copy of it in the overhang.
struct Seam {
  Slot original, copy;
};

/// The even sites, and then as many odd ones.
std::vector<Seam> plan_seams(const Lattice& lattice);

}  // namespace tessera::lattice
