// Runs a stencil by teams that take all spinors of a few sites. On a GPU the threads first stage what those spinors
// share, such as links, in scratch memory, so that it is found and unpacked once a site and not once a spinor.
//
// Such a stencil has a type `Staged`, which `stage(staged, geometry, site, part)` fills in `parts` independent calls.
// It is then called with that in the place of the geometry.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/solvers/epilogue.hpp>

namespace tessera::dirac {

using solvers::Team;

template <class Stencil>
struct SiteTeams {
  struct alignas(on_gpu ? 16 : alignof(Doubles)) StagedSite {
    Stencil::Staged staged;
    std::uint32_t index;
    bool included;
  };

  SpinorEntries entries;  ///< They run forwards.
  Stencil stencil;
  int items;      ///< The entries of a team. A GPU has a thread for each.
  Divisor sites;  ///< The most that they belong to.
  bool backwards;

  TESSERA_INLINE int staged_bytes() const { return on_gpu ? sites.value() * static_cast<int>(sizeof(StagedSite)) : 0; }

  TESSERA_INLINE void stage(const Team& team, void* scratch) const {
    if constexpr (on_gpu) {
      std::uint32_t site = first_entry(team);
      const std::uint32_t first = first_entry(team) - entries.traversal.members.take_digit(site);
      tessera::detail::share_out(team, sites.value() * Stencil::parts, [&](std::uint32_t part) {
        const int own = sites.take_digit(part);
        const std::uint32_t i = Kokkos::min(first + own * entries.period(), entries.count() - 1);
        const Site x = entries.traversal.site(entries.geometry, i);
        StagedSite& kept = static_cast<StagedSite*>(scratch)[own];
        const bool included = entries.traversal.includes(entries.geometry, x);
        if (included) stencil.stage(kept.staged, entries.geometry, x, part);
        if (part != 0) return;
        kept.index = x.index;
        kept.included = included;
      });
      team.team_barrier();
    }
  }

  /// Calls `body(around, site, item)` for this thread's entries, where `around` is what the stencil takes first.
  template <class Body>
  TESSERA_INLINE void for_own_entries(const Team& team, const void* scratch, const Body& body) const {
    const std::uint32_t first = first_entry(team);
    if constexpr (on_gpu) {
      const int item = team.team_rank();
      if (item >= items || first + item >= entries.count()) return;
      std::uint32_t first_site = first, site = first + item;
      entries.traversal.members.take_digit(first_site);
      const int member = entries.traversal.members.take_digit(site);
      const StagedSite& kept = static_cast<const StagedSite*>(scratch)[site - first_site];
      if (kept.included)
        body(kept.staged, Site{{kept.index, static_cast<int>(entries.traversal.parity), member}, {}}, item);
    } else {
      for (int item = 0; item < items; ++item) {
        const Site x = entries.traversal.site(entries.geometry, first + item);
        if (entries.traversal.includes(entries.geometry, x)) body(entries.geometry, x, item);
      }
    }
  }

  TESSERA_INLINE std::uint32_t first_entry(const Team& team) const {
    return items * static_cast<std::uint32_t>(on_gpu && backwards ? team.league_size() - 1 - team.league_rank()
                                                                  : team.league_rank());
  }
};

/// Stores a result, or gives it to a solver's epilogue and keeps the terms of the sums for another kernel. Teams that
/// stayed to sum many sites would drift apart, and lose each other's data in the cache.
template <class Epilogue, class Real>
struct KeepTerms {
  Epilogue epilogue;
  Lanes<Real>* terms;  ///< [sum][entry], or null.

  template <class Reals>
  TESSERA_INLINE void operator()(const SpinorEntries& entries, std::uint32_t i, const Site& x, const Reals& y) const {
    const Geometry& geometry = entries.geometry;
    const Reals result = geometry.without_spare_lanes(x, y);
    if (terms == nullptr) return epilogue.out.store_once(x, result);
    const auto own = geometry.without_spare_lanes(x, epilogue(entries.at(x), result));
    TESSERA_UNROLL
    for (int k = 0; k < own.size; ++k)
      if (k == 0 || epilogue.has_partner) terms[std::size_t{entries.count()} * k + i] = convert<Real>(own[k]);
  }
};

/// A CPU allows only 32 KB at level 0.
inline constexpr int scratch_level = on_gpu ? 0 : 1, scratch_alignment = 64;

TESSERA_INLINE char* scratch_of(const Team& team, int bytes) {
  return static_cast<char*>(team.team_scratch(+scratch_level).get_shmem_aligned(bytes, +scratch_alignment));
}

template <class Stencil, class Sink>
struct StagedStencil {
  SiteTeams<Stencil> teams;
  Sink sink;

  TESSERA_INLINE int scratch_bytes() const { return teams.staged_bytes(); }

  TESSERA_INLINE void operator()(const Team& team) const {
    char* const scratch = scratch_of(team, scratch_bytes());
    teams.stage(team, scratch);
    teams.for_own_entries(team, scratch, [&](const auto& around, const Site& x, int item) {
      sink(teams.entries, teams.first_entry(team) + item, x, teams.stencil(around, x));
    });
  }
};

/// Adds up kept terms, several at a time to have many loads under way.
template <class Real, int Sums>
struct SumKeptTerms {
  static constexpr int run = 8;
  const Lanes<Real>* terms;
  std::uint32_t count;
  Divisor spinors, slices;

  TESSERA_INLINE void operator()(std::uint32_t item, solvers::MemberSums<Sums>& sums) const {
    auto member = static_cast<std::uint32_t>(spinors.take_digit(item));
    Vec<Doubles, Sums> total{};
    TESSERA_UNROLL
    for (int k = 0; k < run * Sums; ++k) {
      const std::uint32_t i = (item * run + k % run) * spinors.value() + member;
      total[k / run] += i < count ? convert<double>(terms[std::size_t{count} * (k / run) + i]) : Doubles{};
    }
    slices.take_digit(member);
    sums.add(static_cast<int>(member), total);
  }
};

}  // namespace tessera::dirac
