#include <tessera/lattice/halo.hpp>

namespace tessera::lattice {
namespace {

/// Calls `visit` with the box coordinates of each ghost that lies outside the box in at most `reach` directions.
template <class Visitor>
void for_each_ghost(const Geometry& geometry, int reach, const Visitor& visit) {
  const Coordinates& box = geometry.box;
  const Coordinates stored = box + 2 * geometry.ghosts;
  const auto outside = [&](const Coordinates& x, int mu) { return x[mu] < 0 || x[mu] >= box[mu] ? 1 : 0; };
  for (std::int64_t row = 0; row < volume_of(stored); row += stored[0]) {
    Coordinates x = coordinates_of(row, stored) - geometry.ghosts;
    const int distance = outside(x, 1) + outside(x, 2) + outside(x, 3);
    // In a row that crosses the box, only the ends can be ghosts.
    for (; x[0] < box[0] + geometry.ghosts[0]; x[0] += distance == 0 ? box[0] + 1 : 1)
      if (const int total = distance + outside(x, 0); total > 0 && total <= reach) visit(x);
  }
}

Kokkos::View<Slot*> join(const Execution& space, const std::vector<std::vector<Slot>>& lists,
                         std::vector<int>& counts) {
  std::vector<Slot> all;
  for (const auto& list : lists) {
    counts.push_back(static_cast<int>(list.size()));
    all.insert(all.end(), list.begin(), list.end());
  }
  Kokkos::View<Slot*> slots(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "tessera::lattice::halo_slots"),
                            all.size());
  Kokkos::deep_copy(slots, Kokkos::View<Slot*, Kokkos::HostSpace>(all.data(), all.size()));
  return slots;
}

}  // namespace

HaloPlan plan_halo(const Lattice& lattice, Parity parity) {
  const Geometry& geometry = lattice.geometry();
  const Coordinates& extents = lattice.decomposition().extents();
  const int ranks = lattice.communicator().size();

  std::vector<std::vector<std::uint64_t>> wanted(ranks);
  std::vector<std::vector<Slot>> received(ranks), sent(ranks);
  for_each_ghost(geometry, parity == Parity::both ? 2 : 1, [&](const Coordinates& x) {
    if (parity != Parity::both && parity_of(x) != static_cast<int>(parity)) return;
    for (std::uint8_t i = 0; i < lane_count && lane(geometry.in_use, i) != 0; ++i) {
      Coordinates global;
      for (int mu = 0; mu < max_dimensions; ++mu)
        global[mu] = static_cast<int>((lane(geometry.origin[mu], i) + x[mu] + extents[mu]) % extents[mu]);
      const int owner = lattice.decomposition().owner(global);
      wanted[owner].push_back(number_of(global, extents));
      received[owner].push_back(
          {geometry.index(x), static_cast<std::uint8_t>(parity_of(x)), static_cast<std::uint8_t>(corner_of(x)), i});
    }
  });

  const auto requests = lattice.communicator().all_to_all(wanted);
  for (int rank = 0; rank < ranks; ++rank)
    for (const std::uint64_t site : requests[rank])
      sent[rank].push_back(lattice.locator()(coordinates_of(site, extents) - lattice.block().origin));

  HaloPlan plan;
  plan.sent = join(lattice.space(), sent, plan.counts.send);
  plan.received = join(lattice.space(), received, plan.counts.receive);
  return plan;
}

}  // namespace tessera::lattice
