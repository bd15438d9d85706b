// What one site adds to the observables.
#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>

namespace tessera::lattice {

template <class G>
struct PlaquetteTerm {
  MatrixView<G> u;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& geometry, const Site& x) const {
    return {{plaquette_traces(geometry, u, x)}};
  }
};

template <class G>
struct LinkTraceTerm {
  MatrixView<G> u;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& geometry, const Site& x) const {
    Doubles sum{};
    for (int mu = 0; mu < geometry.dimensions; ++mu) sum += trace(u(x, mu)).re;
    return {{sum}};
  }
};

/// The plaquette; then rho2, L_phi and L_alpha of one or two doublets; then, for two, s12.
template <int Doublets>
struct HiggsTerms {
  MatrixView<SU2<Doubles>> u;
  MatrixView<Higgs> h;
  int first_doublet;

  static constexpr int count = 4 * Doublets;

  TESSERA_INLINE Vec<Doubles, count> operator()(const Geometry& geometry, const Site& x) const {
    Vec<Doubles, count> terms{};
    terms[0] = plaquette_traces(geometry, u, x);
    TESSERA_UNROLL
    for (int i = 0; i < Doublets; ++i) {
      const Higgs here = h(x, first_doublet + i);
      const Doubles r = dot(here, here);
      // Roots branch on a GPU, which would hold up later loads, so they come last.
      Vec<Doubles, max_dimensions> l{}, next_r{};
      TESSERA_UNROLL
      for (int mu = 0; mu < max_dimensions; ++mu) {
        if (mu >= geometry.dimensions) break;
        const Higgs there = h(x + geometry.up(x, mu), first_doublet + i);
        l[mu] = dot(here, u(x, mu) * there);
        next_r[mu] = dot(there, there);
      }
      terms[3 * i + 1] = r;
      TESSERA_UNROLL
      for (int mu = 0; mu < max_dimensions; ++mu) {
        if (mu >= geometry.dimensions) break;
        terms[3 * i + 2] += l[mu];
        terms[3 * i + 3] += l[mu] * rsqrt(r * next_r[mu]);
      }
    }
    if constexpr (Doublets == 2) terms[7] = dot(h(x, first_doublet), h(x, first_doublet + 1));
    return terms;
  }
};

}  // namespace tessera::lattice
