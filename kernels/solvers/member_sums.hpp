// Sums for each member of a batch, taken by a kernel that has other work too.
#pragma once

#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/reduce/team.hpp>

namespace tessera::solvers {

using tessera::detail::Team;

inline constexpr int max_batch = 12;

/// One number for each member of a batch.
using PerMember = Vec<double, max_batch>;

/// A thread's part of N sums for each member. A GPU thread stays with `Kept` members, and so keeps them in registers.
template <int N, int Kept = 1>
class MemberSums {
 public:
  /// `slot` tells which of the thread's members it is.
  TESSERA_INLINE void add(int member, const Vec<Doubles, N>& terms, int slot = 0) {
    members_[slot] = member;
    sums_[on_gpu ? slot : member] += terms;
  }
  TESSERA_INLINE Vec<double, N> totals(int member) const {
    Vec<double, N> result{};
    TESSERA_UNROLL
    for (int slot = 0; slot < (on_gpu ? Kept : 1); ++slot) {
      if (on_gpu && member != members_[slot]) continue;
      TESSERA_UNROLL
      for (int k = 0; k < N; ++k)
        for (int i = 0; i < lane_count; ++i) result[k] += lane(sums_[on_gpu ? slot : member][k], i);
    }
    return result;
  }

 private:
  Vec<Vec<Doubles, N>, on_gpu ? Kept : max_batch> sums_{};
  Vec<int, Kept> members_{};
};

/// Calls `body(team, chunk)` for this team's share of the chunks. On a GPU the teams stride together, so that stencils
/// find their neighbours in cache. A core takes one stretch.
template <class Body>
TESSERA_INLINE void for_own_chunks(const Team& team, std::uint32_t chunks, const Body& body) {
  const std::uint32_t teams = team.league_size(), stretch = (chunks + teams - 1) / teams;
  const std::uint32_t first = team.league_rank() * (on_gpu ? 1 : stretch);
  const std::uint32_t end = on_gpu ? chunks : Kokkos::min(first + stretch, chunks);
  TESSERA_NO_UNROLL
  for (std::uint32_t chunk = first; chunk < end; chunk += on_gpu ? teams : 1) body(chunk);
}

/// Where a launch adds up its sums.
struct SumTarget {
  double* team_totals;  // [sum][member][team]
  int* arrivals;
  PerMember* results;  ///< [sum]. If null, the launch takes no sums.
  int members;
  bool adds;  ///< To the results of an earlier launch.
};

/// Writes a team's total of each sum and member to `column`, whose rows are `stride` apart.
template <int N, int Kept>
TESSERA_INLINE void fold_team(const Team& team, double* warp_totals, const MemberSums<N, Kept>& sums, int members,
                              double* column, int stride) {
  using namespace tessera::detail;
  const int warps = team.team_size() / warp_size;
  team.team_barrier();
  TESSERA_NO_UNROLL
  for (int member = 0; member < members; ++member) {
    Vec<double, N> totals = sums.totals(member);
    fold_warp(team, totals, [](Vec<double, N>& into, const Vec<double, N>& from) { into += from; });
    if (team.team_rank() % warp_size != 0) continue;
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k) warp_totals[(k * members + member) * warps + team.team_rank() / warp_size] = totals[k];
  }
  team.team_barrier();
  share_out(team, N * members, [&](int row) {
    double total = 0;
    for (int warp = 0; warp < warps; ++warp) total += warp_totals[row * warps + warp];
    column[row * stride] = total;
  });
}

/// The last team to get here adds up the columns of all, and writes the results.
TESSERA_INLINE void fold_league(const Team& team, const SumTarget& target, int sums, int columns) {
  if (!tessera::detail::arrives_last(team, target.arrivals)) return;
  tessera::detail::fold_rows(
      team, target.team_totals, sums * target.members, columns,
      [](int /*row*/, double& into, double from) { into += from; },
      [&](int row, double total) {
        double& result = target.results[row / target.members][row % target.members];
        result = target.adds ? result + total : total;
      });
}

/// Calls `body(team, scratch, chunk, sums)` for each chunk. The last team to finish writes the totals.
template <int N, class Body, int Kept = 1>
struct MemberSumKernel {
  Body body;
  std::uint32_t chunks, scratch_bytes;
  SumTarget target;

  /// A CPU allows only 32 KB at level 0.
  static constexpr int scratch_level = on_gpu ? 0 : 1, scratch_alignment = 64;
  TESSERA_INLINE static std::uint32_t fold_bytes(int team_size) {
    return sizeof(double) * N * max_batch * team_size / tessera::detail::warp_size;
  }

  TESSERA_INLINE void operator()(const Team& team) const {
    void* const scratch = team.team_scratch(+scratch_level).get_shmem_aligned(scratch_bytes, +scratch_alignment);
    MemberSums<N, Kept> sums;
    for_own_chunks(team, chunks, [&](std::uint32_t chunk) { body(team, scratch, chunk, sums); });
    if (target.results == nullptr) return;
    fold_team(team, static_cast<double*>(scratch), sums, target.members, target.team_totals + team.league_rank(),
              team.league_size());
    fold_league(team, target, N, team.league_size());
  }
};

/// A body whose chunks have one item for each thread: it calls `term(i, sums)` for i in [0, count).
template <class Term>
struct ItemForEachThread {
  Term term;
  std::uint32_t count;

  template <class Sums>
  TESSERA_INLINE void operator()(const Team& team, void* /*scratch*/, std::uint32_t chunk, Sums& sums) const {
    const std::uint32_t i = on_gpu ? chunk * team.team_size() + team.team_rank() : chunk;
    if (i < count) term(i, sums);
  }
};

}  // namespace tessera::solvers
