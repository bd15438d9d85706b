// The hopping term of the Wilson operator:
//   H psi(x) = sum_mu (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu)
#pragma once

#include <tessera/kernels/dirac/site_terms.hpp>
#include <tessera/kernels/lattice/su3.hpp>

namespace tessera::dirac {

template <class Storage>
using LinkView = lattice::StoredView<Storage, lattice::SU3<double>::stored_reals, lattice::Scaling::unit>;

/// `Psi` is a SpinorView, or anything else that loads spinors.
template <class Storage, class Psi = SpinorView<Storage>>
struct WilsonHop {
  using Real = RealOf<Storage>;
  using T = Lanes<Real>;

  LinkView<Storage> links;
  Psi psi;
  Real factor;
  Real gamma_sign;     ///< -1 gives the adjoint, gamma_5 H gamma_5.
  Real boundary_sign;  ///< For hops between the last time slice and the first.
  int last_time;

  /// factor H psi(x)
  TESSERA_INLINE Spinor<T> operator()(const Geometry& geometry, const Site& x) const {
    Spinor<T> sum{};
    const T weight = broadcast(factor);
    add_direction<0>(sum, geometry, x, weight, weight);
    add_direction<1>(sum, geometry, x, weight, weight);
    add_direction<2>(sum, geometry, x, weight, weight);
    add_direction<3>(sum, geometry, x, sign_at_time(geometry, x, last_time) * weight,
                     sign_at_time(geometry, x, 0) * weight);
    return sum;
  }

  /// The same for site_teams.hpp. Even legs come from above, and odd ones from below.
  struct alignas(on_gpu ? 16 : alignof(T)) Leg {
    lattice::Matrix3<T> link;  ///< With its adjoint taken, and its factors.
    std::uint32_t from;
  };
  using Staged = Vec<Leg, 8>;
  static constexpr int parts = 4;

  TESSERA_INLINE void stage(Staged& legs, const Geometry& geometry, const Site& x, int mu) const {
    const Address above = x + geometry.up(x, mu), below = x + geometry.down(x, mu);
    const lattice::Matrix3<T> forward = link(x, mu), backward = adjoint(link(below, mu));
    const auto weight = [&](int time) { return factor * (mu == 3 ? sign_at_time(geometry, x, time) : T{} + 1); };
    legs[2 * mu] = {weight(last_time) * forward, above.index};
    legs[2 * mu + 1] = {weight(0) * backward, below.index};
  }

  TESSERA_INLINE Spinor<T> operator()(const Staged& legs, const Address& x) const {
    Spinor<T> sum{};
    add_legs(sum, legs, x, std::make_integer_sequence<int, Staged::size>());
    return sum;
  }

 private:
  /// 1 + gamma has rank 2, so the upper two spins of its result fix the others, and links multiply only those.
  struct HalfSpinor {
    Spinor<T, 2> spins;
    T scale;
  };
  static constexpr bool is_packed = std::is_same_v<Storage, Fixed16>;
  /// Powers of i that stand for the sign in 1 +- gamma.
  static constexpr int plus = 0, minus = 2;

  template <int Mu>
  TESSERA_INLINE void add_direction(Spinor<T>& sum, const Geometry& geometry, const Site& x, T weight_above,
                                    T weight_below) const {
    const lattice::Neighbour above = x + geometry.up(x, Mu), below = x + geometry.down(x, Mu);
    const lattice::Matrix3<T> forward = link(x, Mu);
    add_expanded<Mu, minus>(sum, weight_above, times(forward, permuted(project<Mu, minus>(above), above.lanes)));
    const lattice::Matrix3<T> backward = adjoint(link(below, Mu));
    add_expanded<Mu, plus>(sum, weight_below, permuted(times(backward, project<Mu, plus>(below)), below.lanes));
  }

  template <int... Legs>
  TESSERA_INLINE void add_legs(Spinor<T>& sum, const Staged& legs, const Address& x,
                               std::integer_sequence<int, Legs...> /*legs*/) const {
    (add_leg<Legs / 2, Legs % 2 == 0 ? minus : plus>(sum, legs[Legs], x), ...);
  }
  template <int Mu, int Sign>
  TESSERA_INLINE void add_leg(Spinor<T>& sum, Leg leg, const Address& x) const {
    add_expanded<Mu, Sign>(sum, T{} + 1, times(leg.link, project<Mu, Sign>({leg.from, x.parity ^ 1, x.member})));
  }

  TESSERA_INLINE lattice::SU3<T> link(const Address& x, int mu) const {
    return lattice::SU3<T>::from_stored(links.load_once({x.index, x.parity, 0}, mu));
  }

  template <int Mu, int Sign>
  TESSERA_INLINE HalfSpinor project(const Address& at) const {
    if constexpr (is_packed) {
      const auto in = psi.load_packed(at);
      return {upper_spins<Mu, Sign>([&](int i, Real sign, int j) { return in.unscaled_sum(i, sign, j); }), in.scale};
    } else {
      const auto in = psi.load(at);
      return {upper_spins<Mu, Sign>([&](int i, Real sign, int j) { return in[i] + sign * in[j]; }), T{}};
    }
  }

  /// `sum(i, sign, j)` is real i of a spinor plus or minus real j.
  template <int Mu, int Sign, class Sum>
  TESSERA_INLINE Spinor<T, 2> upper_spins(const Sum& sum) const {
    constexpr Gamma g = gamma(Mu);
    Spinor<T, 2> half;
    TESSERA_UNROLL
    for (int k = 0; k < 6; ++k) {
      const int s = k / 3, colour = k % 3, power = g.power[s] + Sign, other = 2 * (3 * g.column[s] + colour);
      const Real sign = (power & 2) != 0 ? -gamma_sign : gamma_sign;
      half[s][colour] = (power & 1) != 0 ? Complex<T>{sum(2 * k, -sign, other + 1), sum(2 * k + 1, sign, other)}
                                         : Complex<T>{sum(2 * k, sign, other), sum(2 * k + 1, sign, other + 1)};
    }
    return half;
  }

  TESSERA_INLINE static HalfSpinor times(const lattice::Matrix3<T>& u, const HalfSpinor& half) {
    return {{u * half.spins[0], u * half.spins[1]}, half.scale};
  }

  /// Factors and signs cost nothing here, where they turn additions into multiply-adds.
  template <int Mu, int Sign>
  TESSERA_INLINE void add_expanded(Spinor<T>& sum, T weight, const HalfSpinor& half) const {
    constexpr Gamma g = gamma(Mu);
    if constexpr (is_packed) weight *= half.scale;
    const T signed_weight = gamma_sign * weight;
    sum = sum + Spinor<T>{weight * half.spins[0], weight * half.spins[1],
                          signed_weight * times_i(half.spins[g.column[2]], g.power[2] + Sign),
                          signed_weight * times_i(half.spins[g.column[3]], g.power[3] + Sign)};
  }

  TESSERA_INLINE static HalfSpinor permuted(HalfSpinor half, Integers from) {
    TESSERA_UNROLL
    for (int k = 0; k < 6; ++k) {
      Complex<T>& z = half.spins[k / 3][k % 3];
      z = {permute(z.re, from), permute(z.im, from)};
    }
    return {half.spins, permute(half.scale, from)};
  }

  TESSERA_INLINE T sign_at_time(const Geometry& geometry, const Site& x, int time) const {
    return convert<Real>(geometry.global_coordinate(x, 3) == time ? broadcast<double>(boundary_sign) : broadcast(1.0));
  }
};

/// The reals of on_hop (hop) + factor on_addend (addend), with terms of site_terms.hpp. A zero factor leaves the addend
/// unread.
template <class Hop, class View, class OnHop, class OnAddend>
struct HopAndAdd {
  Hop hop;
  OnHop on_hop;
  View addend;
  OnAddend on_addend;
  View::Real factor;

  TESSERA_INLINE auto operator()(const Geometry& geometry, const Site& x) const {
    const auto hopped = hop(geometry, x);
    auto result = reals_of(on_hop(on_hop.load(x), x, hopped));
    if (factor != 0) result += factor * reals_of(on_addend(on_addend.load(x), x, spinor_of(addend.load_once(x))));
    return result;
  }

  struct Staged {
    Hop::Staged hop;
    OnHop::Element on_hop;
    OnAddend::Element on_addend;
  };
  static constexpr int parts =
      Hop::parts + (std::is_empty_v<typename OnHop::Element> && std::is_empty_v<typename OnAddend::Element> ? 0 : 1);

  TESSERA_INLINE void stage(Staged& staged, const Geometry& geometry, const Site& x, int part) const {
    if (part < Hop::parts) return hop.stage(staged.hop, geometry, x, part);
    staged.on_hop = on_hop.load(x);
    staged.on_addend = on_addend.load(x);
  }

  TESSERA_INLINE auto operator()(const Staged& staged, const Address& x) const {
    auto result = reals_of(on_hop(staged.on_hop, x, hop(staged.hop, x)));
    if (factor != 0) result += factor * reals_of(on_addend(staged.on_addend, x, spinor_of(addend.load_once(x))));
    return result;
  }
};

}  // namespace tessera::dirac
