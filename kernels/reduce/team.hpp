// What the threads of a team do together in a reduction. On a CPU a team, and a warp, is one thread.
#pragma once

#include <tessera/kernels/backend.hpp>
#include <tessera/kernels/reduce/access.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace tessera::detail {

using Team = Kokkos::TeamPolicy<>::member_type;

/// Access to a team's scratch memory by any of its threads.
using TeamAccess = std::conditional_t<on_gpu, Atomic, Exclusive>;

inline constexpr int warp_size = on_gpu ? 32 : 1;
inline constexpr int max_warps = on_gpu ? 32 : 1;

/// The value that the thread `distance` further along the warp holds. The whole warp must call it.
template <class T>
TESSERA_INLINE T shuffle_down(const T& value, [[maybe_unused]] int distance) {
#ifdef __CUDA_ARCH__
  return Kokkos::shfl_down(value, distance, warp_size);
#else
  return value;
#endif
}

/// Leaves the total of the warp's partials with its first thread. `join(into, from)` sees each partial once, in a
/// fixed order, so unlike the join of a Kokkos reducer it may have side effects.
template <class Partial, class Join>
TESSERA_INLINE void fold_warp(const Team& team, Partial& partial, const Join& join) {
  TESSERA_NO_UNROLL
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    const Partial other = shuffle_down(partial, distance);
    if (team.team_rank() % warp_size < distance) join(partial, other);
  }
}

/// Folds each row of a table with `join(row, into, from)`, a warp a row, and calls `emit(row, total)` once for it.
template <class Partial, class Join, class Emit>
TESSERA_INLINE void fold_rows(const Team& team, const Partial* table, int rows, int columns, const Join& join,
                              const Emit& emit) {
  const int first_column = team.team_rank() % warp_size;
  TESSERA_NO_UNROLL
  for (int row = team.team_rank() / warp_size; row < rows; row += team.team_size() / warp_size) {
    const auto join_in_row = [&](Partial& into, const Partial& from) { join(row, into, from); };
    Partial total{};
    for (int column = first_column; column < columns; column += warp_size) {
      join_in_row(total, table[row * columns + column]);
    }
    fold_warp(team, total, join_in_row);
    if (first_column == 0) emit(row, total);
  }
}

/// Calls `body(i)` once for each i in [0, count), on the team's threads in turn.
template <class Body>
TESSERA_INLINE void share_out(const Team& team, int count, const Body& body) {
  TESSERA_NO_UNROLL
  for (int i = team.team_rank(); i < count; i += team.team_size()) body(i);
}

/// True for the team that gets here last, which then sees all that the others wrote. `arrivals` starts and ends at 0.
TESSERA_INLINE bool arrives_last(const Team& team, int* arrivals) {
  team.team_barrier();
  int last = 0;
  if (team.team_rank() == 0) {
    Kokkos::memory_fence();
    last = Kokkos::atomic_fetch_add(arrivals, 1) == team.league_size() - 1 ? 1 : 0;
    Kokkos::memory_fence();
    if (last != 0) *arrivals = 0;
  }
  team.team_broadcast(last, 0);
  return last != 0;
}

}  // namespace tessera::detail
