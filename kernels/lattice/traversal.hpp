// The order in which threads visit sites, which decides how often a stencil finds its neighbours in a cache.
#pragma once

#include <tessera/kernels/lattice/geometry.hpp>

namespace tessera::lattice {

/// `even` and `odd` have the values of `Address::parity`.
enum class Parity : int { even, odd, both };

/// The sites next to ghosts are the boundary; the others are the interior.
enum class Region : int { all, boundary, interior };

/// From the fastest index to the slowest: member of a batch; x, within one parity; parity; y, z, t within a tile, whose
/// rows share a first-level cache; y, z within a column; t; column. Three time slices of a column fit in the last
/// cache.
struct Traversal {
  std::uint32_t count;
  Parity parity;
  Region region;
  bool backwards;
  Coordinates tile_bits;  ///< A tile is 2^bits rows wide. Entry 0 is for the parity.
  Divisor members, half_row, tiles_y, tiles_z, tiles_t, columns_y;

  TESSERA_INLINE Site site(const Geometry& geometry, std::uint32_t i) const {
    if (on_gpu && backwards) i = count - 1 - i;
    const int member = members.take_digit(i), pair = half_row.take_digit(i);
    Coordinates x;
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu) {
      x[mu] = static_cast<int>(i & ((1U << tile_bits[mu]) - 1));
      i >>= tile_bits[mu];
    }
    const int y = tiles_y.take_digit(i), z = tiles_z.take_digit(i), t = tiles_t.take_digit(i);
    const int column_y = columns_y.take_digit(i), column_z = static_cast<int>(i);
    x[1] += (y + column_y * tiles_y.value()) << tile_bits[1];
    x[2] += (z + column_z * tiles_z.value()) << tile_bits[2];
    x[3] += t << tile_bits[3];
    x[0] = 2 * pair + ((x[0] + x[1] + x[2] + x[3] + static_cast<int>(parity)) & 1);
    return geometry.site(x, member);
  }

  TESSERA_INLINE bool includes(const Geometry& geometry, const Site& site) const {
    return region == Region::all || geometry.on_boundary(site) == (region == Region::boundary);
  }
};

}  // namespace tessera::lattice
