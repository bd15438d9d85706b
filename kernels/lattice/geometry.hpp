// Where sites are stored, and how to step between them.
//
// A rank's block of the lattice is cut into equal boxes, one for each lane, and a kernel works on the same site of all
// boxes at once. In a direction that is split over ranks the box has a ghost layer on each side. In any other, a step
// out of the box comes back in on the far side, in another lane.
//
// There the boxes may also overhang the block. The first layer of the overhang then copies the block's first layer, and
// the last copies its last, so that steps out of the block find their neighbours. These copies are the seams.
#pragma once

#include <tessera/kernels/math/divisor.hpp>
#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/math/vec.hpp>

namespace tessera::lattice {

inline constexpr int max_dimensions = 4;

/// Directions that a lattice does not have get coordinate 0 and extent 1.
using Coordinates = Vec<int, max_dimensions>;

/// values[mu]. On a GPU, an index that is not known at compile time would move the array out of the registers.
template <class T>
TESSERA_INLINE T along(const Vec<T, max_dimensions>& values, int mu) {
  if constexpr (on_gpu) {
    const T x = values[0], y = values[1], z = values[2], t = values[3];
    const T low = (mu & 1) != 0 ? y : x, high = (mu & 1) != 0 ? t : z;
    return (mu & 2) != 0 ? high : low;
  } else {
    return values[mu];
  }
}

/// 0 for even sites, 1 for odd ones.
TESSERA_INLINE int parity_of(const Coordinates& x) { return (x[0] + x[1] + x[2] + x[3]) & 1; }

/// Which corner of its 2^4 cell a site is: bit mu is set if x[mu] is odd. Blocks and boxes start at even coordinates,
/// so their own coordinates give the same corner, and parity, as global ones.
TESSERA_INLINE int corner_of(const Coordinates& x) {
  return (x[0] & 1) | (x[1] & 1) << 1 | (x[2] & 1) << 2 | (x[3] & 1) << 3;
}

/// Where in a field a site is kept.
struct Address {
  std::uint32_t index;  ///< In the box with its ghosts, x fastest.
  int parity;
  int member;  ///< Which of the fields of a batch.
};

/// The site that a kernel is called for.
struct Site : Address {
  Coordinates x;  ///< In the box.
};

/// One step from a given site. Steps in different directions can be added to it in turn.
struct Step {
  int offset;
  Integers lanes;  ///< The lane that each lane's neighbour is in.
};

struct Neighbour : Address {
  Integers lanes;
};

TESSERA_INLINE Neighbour operator+(const Site& site, const Step& step) {
  return {{site.index + step.offset, site.parity ^ 1, site.member}, step.lanes};
}
TESSERA_INLINE Neighbour operator+(const Neighbour& site, const Step& step) {
  return {{site.index + step.offset, site.parity ^ 1, site.member}, permute(site.lanes, step.lanes)};
}

/// What a kernel needs to know of the lattice.
struct Geometry {
  int dimensions;
  Coordinates box;      ///< Extents of the box, without ghosts.
  Coordinates ghosts;   ///< Depth of the ghost layers: 0 or 1.
  Coordinates stride;   ///< Change of index for a step inside the box,
  Coordinates wrap;     ///< and for a step up out of it.
  std::uint32_t first;  ///< Index of the site x = 0.

  Integers same_lanes;
  Vec<Integers, max_dimensions> lanes_above, lanes_below;

  Vec<Integers, max_dimensions> origin;  ///< Global coordinates of x = 0.
  Vec<std::int64_t, max_dimensions> global_stride;

  /// The extents of the part of each box that is in the block; zero in lanes that have no box. At other sites a lane is
  /// spare: kernels run there too, but no result includes what they compute.
  Vec<Integers, max_dimensions> owned;
  bool owns_all;

  TESSERA_INLINE std::uint32_t index(const Coordinates& x) const {
    return first + x[0] + x[1] * stride[1] + x[2] * stride[2] + x[3] * stride[3];
  }
  TESSERA_INLINE Site site(const Coordinates& x, int member = 0) const { return {{index(x), parity_of(x), member}, x}; }

  TESSERA_INLINE Step up(const Site& site, int mu) const {
    if (along(site.x, mu) == along(box, mu) - 1) return {along(wrap, mu), along(lanes_above, mu)};
    return {along(stride, mu), same_lanes};
  }
  TESSERA_INLINE Step down(const Site& site, int mu) const {
    if (along(site.x, mu) == 0) return {-along(wrap, mu), along(lanes_below, mu)};
    return {-along(stride, mu), same_lanes};
  }

  /// Whether a ghost is next to the site.
  TESSERA_INLINE bool on_boundary(const Site& site) const {
    bool found = false;
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu) found |= site.x[mu] < ghosts[mu] || site.x[mu] >= box[mu] - ghosts[mu];
    return found;
  }

  TESSERA_INLINE bool has_spare_lanes() const { return lane_count > 1 && !owns_all; }
  /// The lanes in which the site is one of the block.
  TESSERA_INLINE Mask owns(const Site& site) const {
    if (!has_spare_lanes()) return Doubles{} == 0;
    return site.x[0] < owned[0] && site.x[1] < owned[1] && site.x[2] < owned[2] && site.x[3] < owned[3];
  }
  /// Zero in the other lanes, even if they hold NaN.
  template <class T, int N>
  TESSERA_INLINE Vec<T, N> without_spare_lanes(const Site& site, Vec<T, N> values) const {
    if constexpr (lane_count > 1) {
      if (owns_all) return values;
      const auto kept = convert<decltype(lane(T{} == 0, 0))>(owns(site));
      TESSERA_UNROLL
      for (int k = 0; k < N; ++k) values[k] = kept ? values[k] : T{};
    }
    return values;
  }

  TESSERA_INLINE Integers global_coordinate(const Site& site, int mu) const {
    return along(origin, mu) + along(site.x, mu);
  }
  /// The site's number on the whole lattice, x fastest.
  TESSERA_INLINE Integers global_index(const Site& site) const {
    Integers sum{};
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu) sum += global_coordinate(site, mu) * global_stride[mu];
    return sum;
  }
};

/// One lane of one site.
struct Slot {
  std::uint32_t index;
  std::uint8_t parity, corner, lane;

  TESSERA_INLINE Address address(int member = 0) const { return {index, parity, member}; }
};

/// Finds single sites of a rank's block, for moving data in and out of fields.
struct Locator {
  Vec<Divisor, max_dimensions> box;
  Coordinates stride, lane_stride;
  std::uint32_t first;

  /// `x` counts from the block's first site.
  TESSERA_INLINE Slot operator()(const Coordinates& x) const {
    std::uint32_t index = first, lane = 0;
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu) {
      auto which_box = static_cast<std::uint32_t>(x[mu]);
      index += box[mu].take_digit(which_box) * stride[mu];
      lane += which_box * lane_stride[mu];
    }
    return {index, static_cast<std::uint8_t>(parity_of(x)), static_cast<std::uint8_t>(corner_of(x)),
            static_cast<std::uint8_t>(lane)};
  }
};

/// The coordinates of site `number` of a box, x fastest.
TESSERA_INLINE Coordinates coordinates_of(std::int64_t number, const Coordinates& extents) {
  Coordinates x;
  TESSERA_UNROLL
  for (int mu = 0; mu < max_dimensions; ++mu) {
    x[mu] = static_cast<int>(number % extents[mu]);
    number /= extents[mu];
  }
  return x;
}

/// The inverse of `coordinates_of`.
TESSERA_INLINE std::int64_t number_of(const Coordinates& x, const Coordinates& extents) {
  return x[0] + extents[0] * (x[1] + extents[1] * (x[2] + std::int64_t{extents[2]} * x[3]));
}

TESSERA_INLINE std::int64_t volume_of(const Coordinates& extents) {
  return std::int64_t{extents[0]} * extents[1] * extents[2] * extents[3];
}

}  // namespace tessera::lattice
