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

/// A thread's part of N sums for each member. A GPU thread stays with one member, and so keeps them in N registers.
template <int N>
class MemberSums {
 public:
  TESSERA_INLINE void add(int member, const Vec<Doubles, N>& terms) {
    last_member_ = member;
    sums_[on_gpu ? 0 : member] += terms;
  }
  TESSERA_INLINE double total(int k, int member) const {
    if (on_gpu && member != last_member_) return 0;
    double sum = 0;
    for (int i = 0; i < lane_count; ++i) sum += lane(sums_[on_gpu ? 0 : member][k], i);
    return sum;
  }

 private:
  Vec<Vec<Doubles, N>, on_gpu ? 1 : max_batch> sums_{};
  int last_member_ = 0;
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

/// Calls `body(team, scratch, chunk, sums)` for each chunk. The last team to finish writes the totals.
template <int N, class Body>
struct MemberSumKernel {
  Body body;
  std::uint32_t chunks, scratch_bytes;
  SumTarget target;

  static constexpr int scratch_alignment = 64;
  TESSERA_INLINE static std::uint32_t fold_bytes(int team_size) {
    return sizeof(double) * N * max_batch * team_size / tessera::detail::warp_size;
  }

  TESSERA_INLINE void operator()(const Team& team) const {
    void* const scratch = team.team_shmem().get_shmem_aligned(scratch_bytes, scratch_alignment);
    MemberSums<N> sums;
    for_own_chunks(team, chunks, [&](std::uint32_t chunk) { body(team, scratch, chunk, sums); });
    if (target.results != nullptr) fold(team, static_cast<double*>(scratch), sums);
  }

 private:
  TESSERA_INLINE void fold(const Team& team, double* warp_totals, const MemberSums<N>& sums) const {
    using namespace tessera::detail;
    const int warps = team.team_size() / warp_size, rows = N * target.members;
    team.team_barrier();
    TESSERA_NO_UNROLL
    for (int member = 0; member < target.members; ++member) {
      TESSERA_UNROLL
      for (int k = 0; k < N; ++k) {
        double total = sums.total(k, member);
        fold_warp(team, total, [](double& into, double from) { into += from; });
        if (team.team_rank() % warp_size == 0)
          warp_totals[(k * target.members + member) * warps + team.team_rank() / warp_size] = total;
      }
    }
    team.team_barrier();
    share_out(team, rows, [&](int row) {
      double total = 0;
      for (int warp = 0; warp < warps; ++warp) total += warp_totals[row * warps + warp];
      target.team_totals[row * team.league_size() + team.league_rank()] = total;
    });
    if (!arrives_last(team, target.arrivals)) return;
    fold_rows(
        team, target.team_totals, rows, team.league_size(), [](int /*row*/, double& into, double from) { into += from; },
        [&](int row, double total) {
          double& result = target.results[row / target.members][row % target.members];
          result = target.adds ? result + total : total;
        });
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
