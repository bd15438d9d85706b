// Runs kernels, which are called as kernel(geometry, site), on the sites of a lattice.
#pragma once

#include <tessera/core/exact_sum.hpp>
#include <tessera/core/launch.hpp>
#include <tessera/lattice/field.hpp>

namespace tessera::lattice {
namespace detail {

template <class Kernel>
struct AtSites {
  Geometry geometry;
  Traversal traversal;
  Kernel kernel;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const Site site = traversal.site(geometry, i);
    if (traversal.includes(geometry, site)) kernel(geometry, site);
  }
};

template <class Term>
struct TermAtSites {
  Geometry geometry;
  Traversal traversal;
  Term term;

  TESSERA_INLINE auto operator()(std::int64_t i) const {
    const Site site = traversal.site(geometry, static_cast<std::uint32_t>(i));
    return geometry.without_spare_lanes(site, term(geometry, site));
  }
};

template <class Kernel>
struct InFourDimensions {
  Kernel kernel;

  TESSERA_INLINE auto operator()(Geometry geometry, const Site& x) const {
    geometry.dimensions = max_dimensions;
    return kernel(geometry, x);
  }
};

}  // namespace detail

/// Returns `launch(kernel)`; on a GPU, where it applies, with a copy of the kernel compiled for four dimensions. With
/// no branches between its directions, a thread has the loads of all of them under way at once.
template <class Kernel, class Launch>
auto specialised_for_dimensions(const Lattice& lattice, const Kernel& kernel, const Launch& launch) {
  if constexpr (on_gpu) {
    if (lattice.dimensions() == max_dimensions) return launch(detail::InFourDimensions<Kernel>{kernel});
  }
  return launch(kernel);
}

/// `Bounds` are GpuBounds.
template <class Bounds = Kokkos::LaunchBounds<>, class Kernel>
void for_each_site(const std::string& label, const Lattice& lattice, const Visit& visit, const Kernel& kernel,
                   Region region = Region::all) {
  Traversal traversal = lattice.next_traversal(visit);
  traversal.region = region;
  for_each_index<Bounds>(label, lattice.space(), traversal.count,
                         detail::AtSites<Kernel>{lattice.geometry(), traversal, kernel});
}

/// Runs a kernel that writes to the `changed` fields, and brings their ghosts and seams up to date. The ghosts travel
/// while it does the interior.
template <class Bounds = Kokkos::LaunchBounds<>, class Kernel, class... Fields>
void update_sites(const std::string& label, const Lattice& lattice, const Visit& visit, const Kernel& kernel,
                  const HaloPart& part, const Fields&... changed) {
  if (lattice.has_ghosts()) {
    for_each_site<Bounds>(label, lattice, visit, kernel, Region::boundary);
    (changed.start_exchange(part), ...);
  }
  for_each_site<Bounds>(label, lattice, visit, kernel, lattice.has_ghosts() ? Region::interior : Region::all);
  (changed.finish_exchange(part), ...);
}

/// Calls `launch(region)` for kernels that read neighbours in `input`, whose ghosts arrive while they do the interior.
template <class Real, class Launch>
void while_ghosts_arrive(const Field<Real>& input, const HaloPart& part, const Launch& launch) {
  input.copy_seams(part);
  if (!input.lattice().has_ghosts()) return launch(Region::all);
  input.start_exchange(part);
  launch(Region::interior);
  input.receive_ghosts(part);
  launch(Region::boundary);
}

/// Runs such a kernel.
template <class Bounds = Kokkos::LaunchBounds<>, class Kernel, class Real>
void apply_stencil(const std::string& label, const Lattice& lattice, const Visit& visit, const Kernel& kernel,
                   const HaloPart& part, const Field<Real>& input) {
  while_ghosts_arrive(input, part,
                      [&](Region region) { for_each_site<Bounds>(label, lattice, visit, kernel, region); });
}

/// The sum over the whole lattice of a term that returns Vec<Doubles, N>. It is the same for any decomposition.
template <class Bounds = Kokkos::LaunchBounds<>, class Term>
auto sum_over_sites(const std::string& label, const Lattice& lattice, const Visit& visit, const Term& term) {
  // Always forwards: plaquettes reach ahead in time, and find less in the cache the other way.
  const detail::TermAtSites<Term> at_sites{lattice.geometry(), lattice.traversal(visit), term};
  return lattice.summer().sum<decltype(at_sites(0))::size, Bounds>(label, at_sites.traversal.count, at_sites);
}

}  // namespace tessera::lattice
