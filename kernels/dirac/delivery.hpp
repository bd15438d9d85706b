// Joins a stencil, which returns the reals of a spinor, to an epilogue of the solvers.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/solvers/epilogue.hpp>

namespace tessera::dirac {

/// A solver does not see spare lanes, so it would let them grow or underflow. They are zeroed here.
template <class Stencil, class View>
struct StencilAndStore {
  Stencil stencil;
  View out;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    out.store_once(x, geometry.without_spare_lanes(x, stencil(geometry, x)));
  }
};

template <class Epilogue, class Reals>
TESSERA_INLINE void step_and_sum(const Epilogue& epilogue, const SpinorEntries& entries, const Site& x, const Reals& y,
                                 solvers::MemberSums<solvers::epilogue_sums>& sums) {
  const SpinorEntry at = entries.at(x);
  const Geometry& geometry = entries.geometry;
  sums.add(at.member, geometry.without_spare_lanes(x, epilogue(at, geometry.without_spare_lanes(x, y))));
}

template <class Stencil, class Epilogue>
struct StencilAndStep {
  SpinorEntries entries;
  Stencil stencil;
  Epilogue epilogue;

  TESSERA_INLINE void operator()(std::uint32_t i, solvers::MemberSums<solvers::epilogue_sums>& sums) const {
    const Site x = entries.traversal.site(entries.geometry, i);
    if (entries.traversal.includes(entries.geometry, x))
      step_and_sum(epilogue, entries, x, stencil(entries.geometry, x), sums);
  }
};

}  // namespace tessera::dirac
