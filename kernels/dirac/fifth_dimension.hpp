// Matrices that act along the fifth dimension of domain-wall fermions.
#pragma once

#include <tessera/kernels/dirac/delivery.hpp>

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
  TESSERA_INLINE Spinor<Doubles> operator()(const Address& at) const { return spinor_of(load(at)); }
};

/// A stencil for factor psi(x). A zero factor leaves psi unread.
template <class View>
struct Scaled {
  View psi;
  View::Real factor;

  TESSERA_INLINE View::Reals operator()(const Geometry& /*geometry*/, const Site& x) const {
    return factor != 0 ? factor * psi.load(x) : typename View::Reals{};
  }
};

template <class Hop>
struct HopReals {
  Hop hop;

  TESSERA_INLINE auto operator()(const Geometry& geometry, const Site& x) const { return reals_of(hop(geometry, x)); }
};

/// Gives W mixed + added to an epilogue, for two stencils and a dense matrix W. A team takes whole lines along the
/// fifth dimension, and passes `mixed` through its scratch memory. A GPU has a thread for each slice.
template <class Real, class Mixed, class Added, class Epilogue>
struct MixSlices {
  using Reals = Vec<Lanes<Real>, spinor_reals>;
  struct alignas(16) Kept {
    Reals reals;
  };

  SpinorEntries entries;
  int lines;                           ///< In a chunk.
  const ChiralWeights<Real>* weights;  ///< [column][row]
  Mixed mixed;
  Added added;
  Epilogue epilogue;

  /// The padding puts lines in different banks of a GPU's scratch memory.
  TESSERA_INLINE static int line_bytes(int slices) { return slices * sizeof(Kept) + (on_gpu ? 16 : 0); }

  template <class Sums>
  TESSERA_INLINE void operator()(const solvers::Team& team, void* scratch, std::uint32_t chunk, Sums& sums) const {
    const int slices = entries.slices.value();
    for_own_sites(team, scratch, chunk,
                  [&](const Site& x, Kept* line, int s) { line[s] = Kept{mixed(entries.geometry, x)}; });
    team.team_barrier();
    for_own_sites(team, scratch, chunk, [&](const Site& x, const Kept* line, int s) {
      Reals sum = added(entries.geometry, x);
      for (int column = 0; column < slices; ++column) {
        const Kept kept = line[column];
        const ChiralWeights<Real> weight = weights[column * slices + s];
        weight.add_product(sum, kept.reals);
      }
      step_and_sum(epilogue, entries, x, sum, sums);
    });
    team.team_barrier();
  }

 private:
  template <class Body>
  TESSERA_INLINE void for_own_sites(const solvers::Team& team, void* scratch, std::uint32_t chunk,
                                    const Body& body) const {
    const int slices = entries.slices.value(), items = lines * slices;
    const auto visit = [&](std::uint32_t item) __attribute__((always_inline)) {
      const std::uint32_t i = chunk * items + item;
      const Site x = entries.traversal.site(entries.geometry, i);
      if (i >= entries.count() || !entries.traversal.includes(entries.geometry, x)) return;
      const int s = entries.slices.take_digit(item);
      body(x, reinterpret_cast<Kept*>(static_cast<char*>(scratch) + item * line_bytes(slices)), s);
    };
    if constexpr (on_gpu) {
      if (team.team_rank() < items) visit(team.team_rank());
    } else {
      for (int item = 0; item < items; ++item) visit(item);
    }
  }
};

}  // namespace tessera::dirac
