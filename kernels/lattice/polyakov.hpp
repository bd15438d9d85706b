#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/math/complex.hpp>

#include <Kokkos_Core.hpp>

namespace tessera::lattice {

/// Carries the Polyakov lines through one rank's block and returns their traces so far. Links are multiplied strictly
/// in order of time, so that rounding does not depend on how the lattice is cut into blocks and boxes.
template <class G>
struct PolyakovLines {
  Geometry geometry;
  MatrixView<G> u;
  Coordinates box_slice, block_slice;  ///< Extents of a time slice.
  Coordinates block_origin;
  int block_slices, boxes_in_time;  ///< Without any overhang.
  Integers earlier_lane;
  double* products;  ///< The stored reals of each line of the block, from and for the ranks before and after this one.
  bool first_block, last_block;

  TESSERA_INLINE Vec<Doubles, 2> operator()(std::int64_t line) const {
    const int time = geometry.dimensions - 1, box_slices = along(geometry.box, time);
    const Site start = geometry.site(coordinates_of(line, box_slice));
    auto product = G::identity().stored();
    if (!first_block) for_each_real(start, 0, [&](int k, int i, double kept) { set_lane(product[k], i, kept); });

    // Every lane works in every round, but only those of box number `round` hold a true product.
    for (int round = 0; round < boxes_in_time; ++round) {
      G so_far = G::from_stored(round == 0 ? product : u.field.permuted(product, earlier_lane));
      const int steps = Kokkos::min(box_slices, block_slices - round * box_slices);
      for (int t = 0; t < steps; ++t)
        so_far = so_far * u(Address{start.index + t * along(geometry.stride, time), (start.parity + t) & 1, 0}, time);
      product = so_far.stored();
    }

    if (!last_block)
      for_each_real(start, boxes_in_time - 1, [&](int k, int i, double& kept) { kept = lane(product[k], i); });
    const Mask complete = holds_box(start, boxes_in_time - 1);
    const Complex<Doubles> loop = trace(G::from_stored(product));
    return {complete ? loop.re : Doubles{}, complete ? loop.im : Doubles{}};
  }

 private:
  TESSERA_INLINE Mask holds_box(const Site& start, int number) const {
    const int time = geometry.dimensions - 1;
    return geometry.owns(start) &&
           along(geometry.origin, time) == along(block_origin, time) + number * along(geometry.box, time);
  }

  template <class Visit>
  TESSERA_INLINE void for_each_real(const Site& start, int box_number, const Visit& visit) const {
    for (int i = 0; i < lane_count; ++i) {
      if (!lane(holds_box(start, box_number), i)) continue;
      Coordinates x;
      TESSERA_UNROLL
      for (int mu = 0; mu < max_dimensions; ++mu)
        x[mu] = block_slice[mu] == 1 ? 0 : lane(geometry.global_coordinate(start, mu), i) - block_origin[mu];
      TESSERA_UNROLL
      for (int k = 0; k < G::stored_reals; ++k) visit(k, i, products[number_of(x, block_slice) * G::stored_reals + k]);
    }
  }
};

}  // namespace tessera::lattice
