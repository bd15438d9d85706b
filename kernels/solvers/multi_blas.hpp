// Kernels on lists of vectors. The lists are tables in device memory, so they may have any length.
#pragma once

#include <tessera/kernels/solvers/krylov_steps.hpp>

namespace tessera::solvers {

/// A vector in a list. Each member reads either itself, or the one `member`.
template <class View>
struct Operand {
  static constexpr int own = -1;
  View view;
  int member = own;

  template <class Entries, class Entry>
  TESSERA_INLINE auto load(const Entries& entries, Entry at) const {
    if constexpr (requires { entries.sibling(at, 0); }) {
      if (member != own) at = entries.sibling(at, member);
    }
    return view.load(at);
  }
};

/// out_j = sum_i in_i c_ij, or that added to out_j.
template <class Entries, class OutView, class InView, bool IsComplex>
struct MultiCombination {
  Entries entries;
  const Operand<OutView>* out;
  const Operand<InView>* in;
  const Complex<typename InView::Real>* coefficients;  // [j][i][member]
  int outputs, inputs, members;
  bool adds;

  TESSERA_INLINE void operator()(std::uint32_t index) const {
    const auto at = entries(index);
    TESSERA_NO_UNROLL
    for (int j = 0; j < outputs; ++j) {
      const OutView target = out[j].view;
      decltype(target.load(at)) sum{};
      if (adds) sum = target.load(at);
      TESSERA_NO_UNROLL
      for (int i = 0; i < inputs; ++i) {
        const auto c = coefficients[(j * inputs + i) * members + at.member];
        if (c.re != 0 || c.im != 0) sum += times<IsComplex>(c, in[i].load(entries, at));
      }
      target.store(at, sum);
    }
  }
};

/// The inner products of one b_j with this many of the a_i are a tile, whose sums fit in registers.
inline constexpr int tile_products = 4, tile_sums = 2 * tile_products;

/// All <a_i, b_j>. A group of teams, one for each tile, runs through the same entries at the same time, so that only
/// the first to read one fetches it from memory.
template <class Entries, class View>
struct MultiInnerProduct {
  Entries entries;
  const Operand<View>*a, *b;
  int a_count, tiles_a_column, tiles;
  SumTarget target;  // results are [j][tile of the column][tile_sums]

  TESSERA_INLINE static std::uint32_t scratch_bytes(int team_size) {
    return sizeof(double) * tile_sums * max_batch * team_size / tessera::detail::warp_size;
  }

  TESSERA_INLINE void operator()(const Team& team) const {
    const int tile = team.league_rank() % tiles, group = team.league_rank() / tiles,
              groups = team.league_size() / tiles;
    const std::uint32_t stretch = (entries.count() + groups - 1) / groups;
    const std::uint32_t first = on_gpu ? group * team.team_size() + team.team_rank() : group * stretch;
    const std::uint32_t end = on_gpu ? entries.count() : Kokkos::min(first + stretch, entries.count());
    MemberSums<tile_sums> sums;
    TESSERA_NO_UNROLL
    for (std::uint32_t i = first; i < end; i += on_gpu ? groups * team.team_size() : 1) add_terms(tile, i, sums);
    fold_team(team, static_cast<double*>(team.team_shmem().get_shmem(scratch_bytes(team.team_size()))), sums,
              target.members, target.team_totals + tile * tile_sums * target.members * groups + group, groups);
    fold_league(team, target, tiles * tile_sums, groups);
  }

 private:
  TESSERA_INLINE void add_terms(int tile, std::uint32_t index, MemberSums<tile_sums>& sums) const {
    const auto at = entries(index);
    const auto right = b[tile / tiles_a_column].view.load(at);
    const int first = tile % tiles_a_column * tile_products;
    Vec<Doubles, tile_sums> terms{};
    TESSERA_UNROLL
    for (int k = 0; k < tile_products; ++k) {
      if (first + k >= a_count) continue;
      const auto product = complex_dot(a[first + k].load(entries, at), right);
      terms[2 * k] = convert<double>(product.re);
      terms[2 * k + 1] = convert<double>(product.im);
    }
    sums.add(at.member, without_spare_lanes(entries, at, terms));
  }
};

}  // namespace tessera::solvers
