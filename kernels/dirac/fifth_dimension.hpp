// Matrices that act along the fifth dimension of domain-wall fermions.
#pragma once

#include <tessera/kernels/dirac/site_teams.hpp>

namespace tessera::dirac {

/// An entry of a real matrix for each chirality.
template <class Real>
struct alignas(2 * sizeof(Real)) ChiralWeights {
  Real plus, minus;

  template <class T>
  TESSERA_INLINE void add_product(Vec<T, spinor_reals>& sum, const Vec<T, spinor_reals>& psi) const {
    TESSERA_UNROLL
    for (int k = 0; k < spinor_reals; ++k) sum[k] += (k < spinor_reals / 2 ? plus : minus) * psi[k];
  }
};

/// Loads (diagonal + hop S) psi, where (S psi)_s = P- psi_{s+1} + P+ psi_{s-1}, with a factor -mass at the walls.
struct NearestSlices {
  using Real = double;

  SpinorView<double> psi;
  Divisor slices;
  double diagonal, hop, mass;

  TESSERA_INLINE Vec<Doubles, spinor_reals> load(const Address& at) const {
    auto member = static_cast<std::uint32_t>(at.member);
    const int s = slices.take_digit(member), last = slices.value() - 1;
    const auto below = psi.load(Address{at.index, at.parity, at.member + (s == 0 ? last : -1)});
    const auto above = psi.load(Address{at.index, at.parity, at.member + (s == last ? -last : 1)});
    const double from_below = s == 0 ? -mass * hop : hop, from_above = s == last ? -mass * hop : hop;
    auto sum = diagonal * psi.load(at);
    TESSERA_UNROLL
    for (int k = 0; k < spinor_reals; ++k)
      sum[k] += k < spinor_reals / 2 ? from_below * below[k] : from_above * above[k];
    return sum;
  }
  TESSERA_INLINE Vec<Doubles, spinor_reals> load_once(const Address& at) const { return load(at); }
};

/// A stencil for factor psi(x). A zero factor leaves psi unread.
template <class View>
struct Scaled {
  View psi;
  View::Real factor;

  struct Staged {};
  static constexpr int parts = 1;
  TESSERA_INLINE static void stage(Staged& /*none*/, const Geometry& /*geometry*/, const Site& /*x*/, int /*part*/) {}

  template <class Around>
  TESSERA_INLINE auto operator()(const Around& /*around*/, const Site& x) const {
    return spinor_of(factor != 0 ? factor * psi.load_once(x) : typename View::Reals{});
  }
};

/// What the matrix of MixSlices multiplies.
enum class Mixed { stencil, addend };

/// Gives W stencil + addend, or stencil + W addend, to a sink, for a dense matrix W. A team takes whole lines along the
/// fifth dimension, and passes them through its scratch memory.
template <Mixed What, class Stencil, class View, class Sink>
struct MixSlices {
  using Reals = View::Reals;
  struct alignas(on_gpu ? 16 : alignof(Reals)) Slice {
    Reals reals;
  };

  SiteTeams<Stencil> teams;
  Scaled<View> addend;
  const ChiralWeights<typename View::Real>* weights;  ///< [column][row]
  Sink sink;

  TESSERA_INLINE int scratch_bytes() const {
    return teams.staged_bytes() + teams.items * sizeof(Slice) + teams.items / slices() * line_padding;
  }

  TESSERA_INLINE void operator()(const Team& team) const {
    char* const scratch = scratch_of(team, scratch_bytes());
    const auto line_of = [&](std::uint32_t item) {
      teams.entries.slices.take_digit(item);
      return reinterpret_cast<Slice*>(scratch + teams.staged_bytes() +
                                      item * (slices() * sizeof(Slice) + line_padding));
    };
    const auto slice_of = [&](std::uint32_t item) { return teams.entries.slices.take_digit(item); };

    teams.stage(team, scratch);
    teams.for_own_entries(team, scratch, [&](const auto& around, const Site& x, int item) {
      line_of(item)[slice_of(item)] = {reals_of(What == Mixed::stencil ? teams.stencil(around, x) : addend(around, x))};
    });
    team.team_barrier();
    teams.for_own_entries(team, scratch, [&](const auto& around, const Site& x, int item) {
      Reals sum = reals_of(What == Mixed::stencil ? addend(around, x) : teams.stencil(around, x));
      const Slice* const line = line_of(item);
      for (int column = 0, row = slice_of(item); column < slices(); ++column) {
        const Slice slice = line[column];
        const auto weight = weights[column * slices() + row];
        weight.add_product(sum, slice.reals);
      }
      sink(teams.entries, teams.first_entry(team) + item, x, sum);
    });
  }

 private:
  /// It puts lines in different banks of a GPU's scratch memory.
  static constexpr int line_padding = on_gpu ? 16 : 0;
  TESSERA_INLINE int slices() const { return teams.entries.slices.value(); }
};

}  // namespace tessera::dirac
