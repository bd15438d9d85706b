#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/kernels/lattice/traversal.hpp>
#include <tessera/lattice/decomposition.hpp>

#include <memory>
#include <span>

namespace tessera {
class ExactSummer;
}

namespace tessera::lattice {

struct HaloPlan;
struct Seam;

struct LatticeOptions {
  /// Ranks in each direction. Empty chooses them.
  Extents grid = {};
  /// Gives every direction ghosts, even with one rank in it, to test and time the exchange.
  bool self_exchange = false;
};

/// Which sites a kernel runs on, and what it gains from caches.
struct Visit {
  Parity parity = Parity::both;
  int batch = 1;
  /// Bytes at a site that the kernel also reads at neighbouring sites; 0 if it is no stencil.
  int shared_bytes = 0;
  /// On a GPU, takes the rows in tiles of 2 x 2 x 2. It helps some kernels, and slows others.
  bool tiled = false;
};

/// A periodic lattice, spread over the ranks of a communicator. Copies are cheap, and stand for the same lattice.
/// Everything that takes a Lattice or its fields must be called by all ranks, and runs on its execution space.
class Lattice {
 public:
  Lattice(const Execution& space, const Communicator& communicator, const Extents& extents,
          const LatticeOptions& options = {});

  const Execution& space() const;
  const Communicator& communicator() const;
  const Extents& extents() const;
  int dimensions() const { return static_cast<int>(extents().size()); }
  std::int64_t volume() const { return volume_of(decomposition().extents()); }

  const Decomposition& decomposition() const;
  /// This rank's sites.
  const Block& block() const;
  /// How many boxes the block has in each direction.
  const Coordinates& boxes() const;
  const Geometry& geometry() const;
  const Locator& locator() const;
  bool has_ghosts() const;
  /// Sites of one parity in a box with its ghosts.
  std::uint32_t stored_sites() const;

  Traversal traversal(const Visit& visit) const;
  /// For a kernel whose result no order changes. On a GPU it goes the other way than the last, and so starts on what
  /// that one left in the cache.
  Traversal next_traversal(const Visit& visit) const;
  /// For a kernel that sums, whose order must not depend on what ran before. The next traversal goes the other way.
  Traversal forward_traversal(const Visit& visit) const;
  /// Fills the ghosts of one parity next to the faces of the box; for both, also those next to its edges.
  const HaloPlan& halo(Parity parity) const;
  /// The copies that fill the seams of one parity or both. There are none unless the boxes overhang.
  std::span<const Seam> seams(Parity parity) const;
  ExactSummer& summer() const;

  friend bool operator==(const Lattice&, const Lattice&) = default;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tessera::lattice
