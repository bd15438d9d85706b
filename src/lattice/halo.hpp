#pragma once

#include <tessera/lattice/field.hpp>

namespace tessera::lattice {

/// The sites that a rank sends, and the ghosts that it receives, in the order of the messages. Each ghost comes
/// straight from its owner, so one round of messages serves all directions.
struct HaloPlan {
  Exchange::Counts counts;
  Kokkos::View<Slot*> sent, received;
};

/// A place in a field, and the global site that it copies.
struct Ghost {
  Slot slot;
  Coordinates original;
};

HaloPlan plan_ghosts(const Lattice& lattice, const std::vector<Ghost>& ghosts);
/// See `Lattice::halo`.
HaloPlan plan_halo(const Lattice& lattice, Parity parity);

/// Packs the sites that a plan sends, and posts the messages.
template <class Real>
void send_sites(const Field<Real>& from, Exchange& exchange, const HaloPlan& plan, const HaloPart& part);
/// Waits for those messages, and unpacks them into a field of the sender's shape.
template <class Real>
void receive_sites(const Execution& space, const RawView<Real>& to, const FieldShape& shape, Exchange& exchange,
                   const HaloPlan& plan, const HaloPart& part);

/// A site of the block, and a copy of it in the overhang.
struct Seam {
  Slot original, copy;
};

/// The even sites, and then as many odd ones.
std::vector<Seam> plan_seams(const Lattice& lattice);
/// Only a CPU has seams.
template <class Real>
void fill_seams(const Execution& space, const RawView<Real>& field, const FieldShape& shape,
                std::span<const Seam> seams, const HaloPart& part);

}  // namespace tessera::lattice
