#pragma once

#include <tessera/quantum/engine/pass.hpp>
#include <tessera/quantum/engine/scheduler.hpp>
#include <tessera/quantum/engine/tiling.hpp>

namespace tessera::quantum::engine {

/// A pass may store the wires of its tile in any order. The next tile holds whichever get the low address bits.
struct Handover {
  WireList wanted;  ///< The wires of this tile that the next needs, the last to be needed first.
  int low_wanted;   ///< So many of the low bits must go to them.
};

struct Staging {
  std::vector<Stage> stages;
  WireList store_order;  ///< The tile's wires by their new addresses.
};

/// Cuts a step's nodes into stages, and gives each wire of the tile its place in each. `tile` is in order of address.
Staging stage(const Tiling& tiling, std::span<const Footprint> footprints, std::vector<int> nodes, const WireList& tile,
              const Handover& handover);

/// The targets of some nodes in the order in which they first come up.
WireList in_order_of_use(std::span<const Footprint> footprints, std::span<const int> nodes, QubitSet among);

}  // namespace tessera::quantum::engine
