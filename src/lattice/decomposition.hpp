// How a lattice is cut: into one block for each rank, and each block into one box for each lane.
#pragma once

#include <tessera/kernels/lattice/geometry.hpp>

#include <string>
#include <vector>

namespace tessera::lattice {

/// Two, three or four even numbers. The last is the time extent.
using Extents = std::vector<int>;

/// Reads "8x8x8x16".
Extents parse_extents(const std::string& text);
std::string to_string(const Extents& extents);

/// Throws InputError unless a Lattice can have these extents: 2 to 4 even ones, and at most 2^44 sites.
void check_extents(const Extents& extents);

/// A rank's part of the lattice. Origin and extents are even.
struct Block {
  Coordinates origin, extents;
};

/// Ranks form a grid, numbered x fastest. Where an extent does not divide evenly, blocks differ by two sites.
class Decomposition {
 public:
  /// With no `grid`, takes the one that leaves a rank the least work and surface.
  Decomposition(const Extents& extents, int ranks, const Extents& grid = {});

  int dimensions() const { return dimensions_; }
  const Coordinates& extents() const { return extents_; }
  const Coordinates& grid() const { return grid_; }
  Block block(int rank) const;
  int owner(const Coordinates& x) const;

 private:
  double cost() const;

  int dimensions_;
  Coordinates extents_, grid_;
};

/// How many boxes to cut a block into in each direction, at most `lane_count` in all. Where they cannot fill the block
/// and the lanes exactly, they may overhang it in directions without ghosts.
Coordinates choose_boxes(const Coordinates& block, const Coordinates& ghosts);
/// The least even extents with which that many boxes cover a block.
Coordinates box_extents(const Coordinates& block, const Coordinates& boxes);

}  // namespace tessera::lattice
