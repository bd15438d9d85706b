// A quark propagator is a batch of spinor fields: its columns, one for each spin and colour of the source.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>

namespace tessera::dirac {

/// The matrix S(x) on the sites of one parity. Rows and columns are numbered 3 spin + colour.
template <int Spins>
struct PropagatorView {
  lattice::RawView<double> columns;

  TESSERA_INLINE Complex<Doubles> operator()(const Site& x, int row, int column) const {
    const Doubles* const entry = columns.pointer({x.index, x.parity, column}, 0, 2 * row, 6 * Spins);
    return {entry[0], entry[1]};
  }
};

/// The four-dimensional field P+ psi_upper + P- psi_lower. With one slice, that is psi itself.
template <int Spins>
struct SliceProjection {
  SpinorView<double, Spins> psi;
  int slices, upper, lower;

  TESSERA_INLINE auto operator()(const Site& x) const {
    auto reals = psi.load(Address{x.index, x.parity, x.member * slices + upper});
    if (lower == upper) return reals;
    const auto others = psi.load(Address{x.index, x.parity, x.member * slices + lower});
    TESSERA_UNROLL
    for (int k = reals.size / 2; k < reals.size; ++k) reals[k] = others[k];
    return reals;
  }
};

template <int Spins>
struct StoreColumns {
  SpinorView<double, Spins> propagator;
  SliceProjection<Spins> solution;
  int first_column;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    propagator.store(Address{x.index, x.parity, first_column + x.member}, solution(x));
  }
};

struct ProjectionOverlap {
  SliceProjection<spins> a, b;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& /*geometry*/, const Site& x) const {
    return {{dot(a(x), b(x))}};
  }
};

/// The domain-wall source (1 - c D_W)(P+ e on the first slice, P- e on the last). Each column e has one chirality.
struct SourceOnWalls {
  SpinorView<double> out, e, wilson_e;
  double c;
  int slices, first_column;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    const Address at{x.index, x.parity, x.member / slices};
    const int wall = (first_column + at.member) / 3 < spins / 2 ? 0 : slices - 1;
    out.store(x, x.member % slices == wall ? e.load(at) - c * wilson_e.load(at) : Vec<Doubles, spinor_reals>{});
  }
};

}  // namespace tessera::dirac
