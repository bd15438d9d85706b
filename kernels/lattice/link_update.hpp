// Heatbath and overrelaxation of links. Each is a rule that, given w = U A in U(1) or SU(2), picks g for U <- g U.
// `site` and `hit` name the random numbers that it may use.
#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>
#include <tessera/kernels/lattice/sampling.hpp>
#include <tessera/kernels/lattice/su3.hpp>

namespace tessera::lattice {

/// w, or if that is zero a tiny multiple of the identity, which has a direction.
template <class G>
TESSERA_INLINE G nonzero(const G& w) {
  auto reals = w.stored();
  reals[0] += 1e-150;
  return G::from_stored(reals);
}

/// Draws g with the weight exp(Re tr g w).
struct Heatbath {
  RandomKey key;

  template <class G>
  TESSERA_INLINE G operator()(const G& w, Integers site, int hit) const {
    const Doubles length2 = dot(w.stored(), w.stored()), inverse_length = rsqrt(length2);
    const Doubles alpha = G::colours * length2 * inverse_length;
    return sample_near_identity<G>(alpha, Random(key, site, hit)) * (inverse_length * adjoint(w));
  }
};

/// Takes g w as far to the other side of the identity as w is, which keeps the action.
struct Overrelaxation {
  template <class G>
  TESSERA_INLINE G operator()(const G& w, Integers /*site*/, int /*hit*/) const {
    return 1 / dot(w.stored(), w.stored()) * adjoint(w * w);
  }
};

template <class G, class Rule>
TESSERA_INLINE G updated_link(const G& u, const G& source, const Rule& rule, Integers site, int first_hit) {
  return rule(nonzero(u * source), site, first_hit) * u;
}

/// Cabibbo and Marinari's method: one hit in each of three SU(2) subgroups.
template <class Rule>
TESSERA_INLINE SU3<Doubles> updated_link(const SU3<Doubles>& u, const Matrix3<Doubles>& source, const Rule& rule,
                                         Integers site, int first_hit) {
  Vec<Colours<Doubles>, 3> rows = u.rows, columns = {source.column(0), source.column(1), source.column(2)};
  // Each hit works on the first two rows, and then the rows take turns.
  TESSERA_NO_UNROLL
  for (int hit = 0; hit < 3; ++hit) {
    const SU2<Doubles> twice_w{contract(rows[0], columns[0]) + conj(contract(rows[1], columns[1])),
                               contract(rows[0], columns[1]) - conj(contract(rows[1], columns[0]))};
    const SU2<Doubles> g = rule(nonzero(broadcast(0.5) * twice_w), site, first_hit + hit);
    const Vec<Colours<Doubles>, 3> old = rows;
    TESSERA_UNROLL
    for (int k = 0; k < 3; ++k) {
      rows[0][k] = multiply_add(-conj(g.b), old[0][k], conj(g.a) * old[1][k]);
      rows[1][k] = old[2][k];
      rows[2][k] = multiply_add(g.b, old[1][k], g.a * old[0][k]);
    }
    columns = {columns[1], columns[2], columns[0]};
  }
  return {{rows}};
}

/// Updates the links of one colour.
template <class G, class Rule>
struct LinkUpdate {
  GaugeHiggs<G> model;
  Rule rule;
  int colour;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const int mu = coloured_direction(colour, corner_of(x.x));
    if (mu >= geometry.dimensions) return;
    const typename G::Sum source = model.link_source(geometry, x, mu);
    const G updated = updated_link(model.u(x, mu), source, rule, geometry.global_index(x), 3 * mu);
    model.u.store(x, mu, unitarised(updated));
  }
};

}  // namespace tessera::lattice
