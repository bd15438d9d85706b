// Hamilton's equations for H = p^2 / 2 + S, with dU/dt = (sum_a p_a T_a) U for links and dh/dt = p for doublets.
#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>
#include <tessera/kernels/math/random.hpp>

namespace tessera::lattice {

template <class G>
struct Momenta {
  FieldView<double, G::generators> links;
  FieldView<double, 4> doublets;
};

template <class G>
struct RefreshMomenta {
  Momenta<G> p;
  int doublets;
  RandomKey key;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const Integers site = geometry.global_index(x);
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < geometry.dimensions; ++mu)
      p.links.store(x, mu, Random(key, site, mu).normals<G::generators>());
    if constexpr (has_doublets<G>) {
      for (int i = 0; i < doublets; ++i) p.doublets.store(x, i, Random(key, site, i).stream(1).normals<4>());
    }
  }
};

/// Moves the momenta by the force, and then the fields by the new momenta. Writing the fields to a second copy lets one
/// pass do both.
template <class G>
struct KickAndDrift {
  GaugeHiggs<G> model;
  Momenta<G> p;
  MatrixView<G> next_u;
  MatrixView<Higgs> next_h;
  double kick, drift;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    constexpr bool unrolled = on_gpu && G::colours < 3;
    for_each_direction<unrolled>(0, [&](int mu) {
      if (mu >= geometry.dimensions) return;
      auto momentum = p.links.load(x, mu);
      const G u = model.u(x, mu);
      momentum += kick * generator_traces(u * model.template link_source<unrolled>(geometry, x, mu));
      p.links.store(x, mu, momentum);
      next_u.store(x, mu, unitarised(G::exponential(drift * momentum) * u));
    });
    if constexpr (has_doublets<G>) {
      TESSERA_NO_UNROLL
      for (int i = 0; i < model.doublets; ++i) {
        const Higgs h = model.h(x, i);
        const auto momentum = p.doublets.load(x, i) - kick * model.doublet_action(geometry, x, i).gradient(h);
        p.doublets.store(x, i, momentum);
        next_h.field.store(x, i, h.stored() + drift * momentum);
      }
    }
  }
};

template <class G>
struct EnergyDensity {
  GaugeHiggs<G> model;
  Momenta<G> p;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& geometry, const Site& x) const {
    const auto square = [](const auto& v) { return dot(v, v); };
    Doubles p2{};
    for (int mu = 0; mu < geometry.dimensions; ++mu) p2 += square(p.links.load(x, mu));
    for (int i = 0; i < model.doublets; ++i) p2 += square(p.doublets.load(x, i));
    return {{0.5 * p2 + model.density(geometry, x)}};
  }
};

}  // namespace tessera::lattice
