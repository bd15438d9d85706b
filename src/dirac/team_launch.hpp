// Launches the kernels of site_teams.hpp.
#pragma once

#include <tessera/dirac/hopping.hpp>
#include <tessera/dirac/launch.hpp>
#include <tessera/kernels/dirac/site_teams.hpp>

namespace tessera::dirac {

/// 16-bit kernels are bound by arithmetic, and gain from many threads; the others from many loads a thread.
template <class Storage>
using TeamBounds =
    std::conditional_t<std::is_same_v<Storage, Fixed16>, GpuBounds<384, 2>,
                       GpuBounds<std::is_same_v<Storage, float> ? 320 : 384, std::is_same_v<Storage, float> ? 2 : 1>>;

/// Runs the kernel `make(teams, sink)` on the sites of a region. A team takes whole groups of `group` entries.
template <class Storage, class Stencil, class Make>
void launch_teams(const std::string& label, const Hopping<Storage>& hopping,
                  const Destination<SpinorField<Storage>>& to, const Stencil& stencil, int group, Region region,
                  const Make& make) {
  constexpr int best_team_size = 192, warp = tessera::detail::warp_size;
  const lattice::Lattice& lattice = to.out.lattice();
  SiteTeams<Stencil> teams{to.out.entries(),
                           stencil,
                           on_gpu ? std::max(1, best_team_size / group) * group : group,
                           {},
                           lattice.next_traversal(to.out.visit()).backwards};
  teams.entries.traversal.region = region;
  const int spinors = teams.entries.period();
  const int latest_start = spinors - std::gcd(teams.items, spinors);
  teams.sites = Divisor((latest_start + teams.items + spinors - 1) / spinors);
  const int sums = to.partner != nullptr ? solvers::epilogue_sums : 1;
  const auto kernel =
      make(teams, KeepTerms<decltype(to.epilogue()), RealOf<Storage>>{
                      to.epilogue(),
                      to.summer != nullptr ? hopping.terms().reserve(lattice.space(), teams.entries, sums) : nullptr});

  Kokkos::TeamPolicy<Execution, TeamBounds<Storage>, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t> policy(
      lattice.space(), (teams.entries.count() + teams.items - 1) / teams.items,
      on_gpu ? (teams.items + warp - 1) / warp * warp : 1);
  Kokkos::parallel_for(
      label, policy.set_scratch_size(scratch_level, Kokkos::PerTeam(kernel.scratch_bytes() + scratch_alignment)),
      kernel);
  if (to.summer != nullptr && region != Region::interior) hopping.terms().sum(*to.summer, to.sums, teams.entries, sums);
}

}  // namespace tessera::dirac
