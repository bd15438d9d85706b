#pragma once

#include <tessera/kernels/lattice/geometry.hpp>

namespace tessera::lattice {

/// Gives a kernel a second copy on a GPU, compiled for four dimensions. With no branches between its directions, a
/// thread can have the loads of all of them under way at once.
template <class Kernel>
struct FastInFourDimensions {
  Kernel kernel;

  TESSERA_INLINE auto operator()(const Geometry& geometry, const Site& x) const {
    if constexpr (on_gpu) {
      if (geometry.dimensions == max_dimensions) {
        Geometry known = geometry;
        known.dimensions = max_dimensions;
        return kernel(known, x);
      }
    }
    return kernel(geometry, x);
  }
};

}  // namespace tessera::lattice
