#include <tessera/lattice/halo.hpp>

#include <optional>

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

/// The global site that a lane holds at the box coordinates x. In an overhang, only the seams hold one.
std::optional<Coordinates> site_held(const Lattice& lattice, const Coordinates& x, int which_lane) {
  const Geometry& geometry = lattice.geometry();
  Coordinates global;
  for (int mu = 0; mu < max_dimensions; ++mu) {
    const std::int64_t extent = lattice.decomposition().extents()[mu];
    std::int64_t position = lane(geometry.origin[mu], which_lane) + x[mu];
    if (position > extent) {
      if (position != std::int64_t{lattice.boxes()[mu]} * geometry.box[mu] - 1) return std::nullopt;
      position = -1;
    }
    global[mu] = static_cast<int>((position + extent) % extent);
  }
  return global;
}

Slot slot_at(const Geometry& geometry, const Coordinates& x, int which_lane) {
  return {geometry.index(x), static_cast<std::uint8_t>(parity_of(x)), static_cast<std::uint8_t>(corner_of(x)),
          static_cast<std::uint8_t>(which_lane)};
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
  std::vector<Ghost> ghosts;
  for_each_ghost(geometry, parity == Parity::both ? 2 : 1, [&](const Coordinates& x) {
    if (parity != Parity::both && parity_of(x) != static_cast<int>(parity)) return;
    for (int i = 0; i < volume_of(lattice.boxes()); ++i)
      if (const std::optional<Coordinates> global = site_held(lattice, x, i))
        ghosts.push_back({slot_at(geometry, x, i), *global});
  });
  return plan_ghosts(lattice, ghosts);
}

HaloPlan plan_ghosts(const Lattice& lattice, const std::vector<Ghost>& ghosts) {
  const Coordinates& extents = lattice.decomposition().extents();
  const int ranks = lattice.communicator().size();

  std::vector<std::vector<std::uint64_t>> wanted(ranks);
  std::vector<std::vector<Slot>> received(ranks), sent(ranks);
  for (const auto& [slot, original] : ghosts) {
    const int owner = lattice.decomposition().owner(original);
    wanted[owner].push_back(number_of(original, extents));
    received[owner].push_back(slot);
  }

  const auto requests = lattice.communicator().all_to_all(wanted);
  for (int rank = 0; rank < ranks; ++rank)
    for (const std::uint64_t site : requests[rank])
      sent[rank].push_back(lattice.locator()(coordinates_of(site, extents) - lattice.block().origin));

  HaloPlan plan;
  plan.sent = join(lattice.space(), sent, plan.counts.send);
  plan.received = join(lattice.space(), received, plan.counts.receive);
  return plan;
}

std::vector<Seam> plan_seams(const Lattice& lattice) {
  const Geometry& geometry = lattice.geometry();
  const std::int64_t boxes = volume_of(lattice.boxes()), sites = volume_of(geometry.box);
  std::vector<Seam> seams;
  if (boxes * sites == volume_of(lattice.block().extents)) return seams;
  for (const int parity : {0, 1}) {
    for (std::int64_t pair = 0; pair < sites; pair += 2) {
      Coordinates x = coordinates_of(pair, geometry.box);
      x[0] += parity_of(x) ^ parity;
      const Mask owned = geometry.owns(geometry.site(x));
      for (int i = 0; i < boxes; ++i) {
        if (lane(owned, i)) continue;
        if (const std::optional<Coordinates> global = site_held(lattice, x, i))
          seams.push_back({lattice.locator()(*global - lattice.block().origin), slot_at(geometry, x, i)});
      }
    }
  }
  return seams;
}

}  // namespace tessera::lattice
