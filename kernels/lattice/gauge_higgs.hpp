// The action of links and Higgs doublets, as the part of it that one link or one doublet feels.
#pragma once

#include <tessera/kernels/lattice/couplings.hpp>
#include <tessera/kernels/lattice/plaquettes.hpp>
#include <tessera/kernels/lattice/su2.hpp>

namespace tessera::lattice {

using Higgs = SU2<Doubles>;

/// Only SU(2) couples to doublets.
template <class G>
inline constexpr bool has_doublets = G::colours == 2;

/// The terms of the two-doublet potential, given r1, r2, s and p^2.
template <class T>
TESSERA_INLINE T mixing_potential(const Mixing& mixing, T r1, T r2, T s, T p2) {
  const auto& xi = mixing.xi;
  return 2 * mixing.mu * s + xi[0] * r1 * r2 + xi[1] * (s * s + p2) + xi[2] * (s * s - p2) +
         2 * s * (xi[3] * r1 + xi[4] * r2);
}

/// The doublet i h.
TESSERA_INLINE Higgs turned_phase(const Higgs& h) { return {-times_i(h.a), times_i(h.b)}; }

/// The action as a function of one doublet h, with r = |h|^2 and all else fixed:
/// mass r + eta r^2 - 2 h.source + remainder(h).
struct DoubletAction {
  Doubles mass;
  double eta;
  Higgs source;

  bool mixed;
  Higgs other;
  double s_squared, p_squared, s_times_r;  ///< The coefficients in the remainder.

  TESSERA_INLINE Doubles remainder(const Higgs& h) const {
    if (!mixed) return Doubles{};
    const Doubles s = dot(h, other), p = dot(h, turned_phase(other));
    return s_squared * s * s + p_squared * p * p + s_times_r * s * dot(h, h);
  }
  TESSERA_INLINE Doubles operator()(const Higgs& h) const {
    const Doubles r = dot(h, h);
    return (mass + eta * r) * r - 2 * dot(h, source) + remainder(h);
  }
  TESSERA_INLINE Vec<Doubles, 4> gradient(const Higgs& h) const {
    const Doubles r = dot(h, h);
    const Vec<Doubles, 4> unmixed = (2 * mass + 4 * eta * r) * h.stored() - 2.0 * source.stored();
    if (!mixed) return unmixed;
    const Higgs turned = turned_phase(other);
    const Doubles s = dot(h, other), p = dot(h, turned);
    return unmixed +
           (2 * s_times_r * s * h + (2 * s_squared * s + s_times_r * r) * other + 2 * p_squared * p * turned).stored();
  }
};

/// A configuration together with its couplings.
template <class G>
struct GaugeHiggs {
  MatrixView<G> u;
  MatrixView<Higgs> h;
  double beta;
  const Doublet* couplings;
  int doublets;
  bool mixed;
  Mixing mixing;

  /// The matrix A for which the action is -Re tr U_mu(x) A, plus terms without that link.
  template <bool Unrolled = false>
  TESSERA_INLINE G::Sum link_source(const Geometry& geometry, const Site& x, int mu) const {
    typename G::Sum sum = broadcast(beta / G::colours) * staples<Unrolled>(geometry, u, x, mu);
    if constexpr (has_doublets<G>) {
      const Neighbour tip = x + geometry.up(x, mu);
      TESSERA_NO_UNROLL
      for (int i = 0; i < doublets; ++i) sum = sum + broadcast(couplings[i].kappa) * (h(tip, i) * adjoint(h(x, i)));
    }
    return sum;
  }

  TESSERA_INLINE DoubletAction doublet_action(const Geometry& geometry, const Site& x, int i) const {
    Higgs neighbours{};
    TESSERA_UNROLL
    for (int mu = 0; mu < max_dimensions; ++mu) {
      if (mu >= geometry.dimensions) break;
      const Neighbour above = x + geometry.up(x, mu), below = x + geometry.down(x, mu);
      neighbours = neighbours + u(x, mu) * h(above, i) + adjoint(u(below, mu)) * h(below, i);
    }
    const Doublet own = couplings[i];
    DoubletAction action{broadcast(1 - 2 * own.eta), own.eta, broadcast(own.kappa) * neighbours, mixed, {}, 0, 0, 0};
    if (mixed) {
      const auto& xi = mixing.xi;
      const double xi4 = xi[3], xi5 = xi[4];
      action.other = h(x, 1 - i);
      const Doubles other_r = dot(action.other, action.other);
      action.mass += xi[0] * other_r;
      action.source = action.source + -(mixing.mu + (i == 0 ? xi5 : xi4) * other_r) * action.other;
      action.s_squared = xi[1] + xi[2];
      action.p_squared = xi[1] - xi[2];
      action.s_times_r = 2 * (i == 0 ? xi4 : xi5);
    }
    return action;
  }

  /// The terms of the action that belong to x: its potential, and the links and plaquettes that go up from it.
  TESSERA_INLINE Doubles density(const Geometry& geometry, const Site& x) const {
    const int planes = geometry.dimensions * (geometry.dimensions - 1) / 2;
    Doubles sum = beta * (planes - plaquette_traces(geometry, u, x) / G::colours);
    if constexpr (has_doublets<G>) {
      for (int i = 0; i < doublets; ++i) {
        const Higgs here = h(x, i);
        const Doubles r = dot(here, here);
        sum += r + couplings[i].eta * (r - 1) * (r - 1);
        for (int mu = 0; mu < geometry.dimensions; ++mu)
          sum -= 2 * couplings[i].kappa * dot(here, u(x, mu) * h(x + geometry.up(x, mu), i));
      }
      if (mixed) {
        const Higgs h1 = h(x, 0), h2 = h(x, 1);
        const Doubles p = dot(h1, turned_phase(h2));
        sum += mixing_potential(mixing, dot(h1, h1), dot(h2, h2), dot(h1, h2), p * p);
      }
    }
    return sum;
  }
};

}  // namespace tessera::lattice
