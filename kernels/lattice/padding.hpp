// For stencils that reach further than one site along the axes.
#pragma once

#include <tessera/kernels/lattice/traversal.hpp>

namespace tessera::lattice {

/// Where a field keeps the sites of a box that has `ghosts` layers on each side. A direction with none wraps around.
struct Padding {
  Coordinates ghosts, stride;
  std::uint32_t first;

  TESSERA_INLINE std::uint32_t index(const Coordinates& x) const {
    return first + x[0] + x[1] * stride[1] + x[2] * stride[2] + x[3] * stride[3];
  }

  /// x + Sign distance mu, for a distance of 1 or 3. It wraps twice around a box that is 2 wide.
  template <int Sign>
  TESSERA_INLINE Neighbour neighbour(const Geometry& geometry, const Site& x, int mu, int distance) const {
    const int from = along(x.x, mu), box = along(geometry.box, mu), layers = along(ghosts, mu);
    int to = from + Sign * distance;
    Integers lanes = geometry.same_lanes;
    TESSERA_UNROLL
    for (int wraps = 0; wraps < 2; ++wraps) {
      if (Sign > 0 ? to < box + layers : to >= -layers) continue;
      to -= Sign * box;
      lanes = permute(lanes, along(Sign > 0 ? geometry.lanes_above : geometry.lanes_below, mu));
    }
    return {{index(x.x) + (to - from) * along(stride, mu), x.parity ^ 1, x.member}, lanes};
  }

  /// The boundary is as deep as the ghosts.
  TESSERA_INLINE bool includes(Region region, const Geometry& geometry, const Site& site) const {
    if (region == Region::all) return true;
    bool near = false;
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu)
      near |= site.x[mu] < ghosts[mu] || site.x[mu] >= geometry.box[mu] - ghosts[mu];
    return near == (region == Region::boundary);
  }
};

/// That of every Field.
inline Padding padding_of(const Geometry& geometry) { return {geometry.ghosts, geometry.stride, geometry.first}; }

}  // namespace tessera::lattice
