// Launches the kernels of site_teams.hpp.
#pragma once

#include <tessera/dirac/hopping.hpp>
#include <tessera/dirac/launch.hpp>
#include <tessera/kernels/dirac/site_teams.hpp>

namespace tessera::dirac {

/// 16-bit kernels are bound by arithmetic, and gain from many threads; the others from many loads a thread.
template <class Storage>
using TeamBounds =
    GpuBounds<max_slices, std::is_same_v<Storage, Fixed16> ? 4 : (std::is_same_v<Storage, float> ? 3 : 2)>;

/// Runs the kernel `make(teams, sink)` on the sites of a region. A team takes whole groups of `group` entries.
template <class Storage, class Stencil, class Make>
void launch_teams(const std::string& label, const Hopping<Storage>& hopping,
                  const Destination<SpinorField<Storage>>& to, const Stencil& stencil, int group, Region region,
                  const Make& make) {
  const lattice::Lattice& lattice = to.out.lattice();
  SpinorEntries entries = to.out.entries();
  if (on_gpu && to.solution != nullptr) {
    // A step of a solver moves twice the bytes through the cache, so it walks in narrower columns.
    lattice::Visit visit = to.out.visit();
    visit.shared_bytes *= 2;
    entries.traversal = lattice.traversal(visit);
  }
  entries.traversal.region = region;
  const bool backwards = lattice.next_traversal(to.out.visit()).backwards;
  const int sums = to.partner != nullptr ? solvers::epilogue_sums : 1;
  const KeepTerms<decltype(to.epilogue()), RealOf<Storage>> sink{
      to.epilogue(), to.summer != nullptr ? hopping.terms().reserve(lattice.space(), entries, sums) : nullptr};
  const auto kernel_for = [&](int items) {
    const int spinors = entries.period(), latest_start = spinors - std::gcd(items, spinors);
    const Divisor sites((latest_start + items + spinors - 1) / spinors);
    return make(SiteTeams<Stencil>{entries, stencil, items, sites, backwards}, sink);
  };

  constexpr int best_team_size = 96, most_scratch_bytes = 44 << 10, warp = tessera::detail::warp_size;
  int items = on_gpu ? std::max(1, best_team_size / group) * group : group;
  while (items > group && kernel_for(items).scratch_bytes() > most_scratch_bytes) items -= group;
  const auto kernel = kernel_for(items);
  Kokkos::TeamPolicy<Execution, TeamBounds<Storage>, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t> policy(
      lattice.space(), (entries.count() + items - 1) / items, on_gpu ? (items + warp - 1) / warp * warp : 1);
  policy.set_scratch_size(scratch_level, Kokkos::PerTeam(kernel.scratch_bytes() + scratch_alignment));
  Kokkos::parallel_for(label, policy, kernel);
  if (to.summer != nullptr && region != Region::interior) hopping.terms().sum(*to.summer, to.sums, entries, sums);
}

}  // namespace tessera::dirac
