// Runs the stencils of Dirac operators.
#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/kernels/dirac/delivery.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::dirac {

using lattice::Region;

/// A sum over a region is complete if that is the whole block or the boundary, which comes after the interior.
inline solvers::MemberSummer::Part part_of_sum(Region region) {
  using enum solvers::MemberSummer::Part;
  if (region == Region::all) return whole;
  return region == Region::interior ? first : last;
}

/// Stores `stencil(geometry, site)`, the reals of a spinor, on the sites of a region. `Bounds` are GpuBounds.
template <class Bounds, class Half, class Stencil>
void store_stencil(const std::string& label, Half& out, const Stencil& stencil, Region region) {
  for_each_site<Bounds>(label, out.lattice(), out.visit(),
                        StencilAndStore<Stencil, typename Half::View>{stencil, out.view()}, region);
}

/// The same with all that a Destination can ask for.
template <class Bounds, class Half, class Stencil>
void deliver_stencil(const std::string& label, const Destination<Half>& to, const Stencil& stencil, Region region) {
  if (to.summer == nullptr) return store_stencil<Bounds>(label, to.out, stencil, region);
  SpinorEntries entries = to.out.entries();
  entries.traversal = to.out.lattice().forward_traversal(to.out.visit());
  entries.traversal.region = region;
  to.summer->template sum_items<solvers::epilogue_sums, Bounds>(
      to.sums, label, entries.count(), entries.period(),
      StencilAndStep<Stencil, typename Destination<Half>::Epilogue>{entries, stencil, to.epilogue()},
      part_of_sum(region));
}

}  // namespace tessera::dirac
