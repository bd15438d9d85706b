// Sources of propagators. They are the same for all spins, so they are built as three colour vectors a site.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/lattice/su3.hpp>
#include <tessera/kernels/math/random.hpp>

namespace tessera::dirac {

using ColourView = SpinorView<double, 1>;

/// The unit matrix in colour on the sites of a time slice that lie a multiple of `spacing` from the centre.
struct SourceOnSlice {
  ColourView out;
  lattice::Coordinates centre;
  int spacing;  ///< 1, 2, or 0 for the centre alone.
  bool random_signs;
  RandomKey key;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    Integers missed = geometry.global_coordinate(x, 3) - centre[3];
    TESSERA_UNROLL
    for (int mu = 0; mu < 3; ++mu) missed |= (geometry.global_coordinate(x, mu) - centre[mu]) & (spacing - 1);
    Doubles value = missed == 0 ? broadcast(1.0) : Doubles{};
    if (random_signs && any(missed == 0))
      value = Random(key, geometry.global_index(x)).uniforms(0)[0] < 0.5 ? value : -value;
    Vec<Doubles, 6> reals{};
    TESSERA_UNROLL
    for (int c = 0; c < 3; ++c) reals[2 * c] = c == x.member ? value : Doubles{};
    out.store(x, geometry.without_spare_lanes(x, reals));
  }
};

/// out = a addend + b sum_mu [ U_mu(x) in(x + mu) + U_mu(x - mu)^dagger in(x - mu) ], for first <= mu < end.
struct ColourHop {
  lattice::MatrixView<lattice::SU3<Doubles>> u;
  ColourView out, addend, in;
  double a, b;
  int first, end;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    Spinor<Doubles, 1> hops{};
    for (int mu = first; mu < end; ++mu) {
      const lattice::Neighbour above = x + geometry.up(x, mu), below = x + geometry.down(x, mu);
      const lattice::Matrix3<Doubles> forward = u(Address{x.index, x.parity, 0}, mu),
                                      backward = u(lattice::Neighbour{{below.index, below.parity, 0}, below.lanes}, mu);
      hops[0] = hops[0] + forward * spinor_of(in.field.load(above))[0] +
                adjoint(backward) * spinor_of(in.field.load(below))[0];
    }
    out.store(x, geometry.without_spare_lanes(x, a * addend.load(x) + b * reals_of(hops)));
  }
};

/// Member m becomes the source of the column `first_column + m`, which is 3 spin + colour.
template <int Spins>
struct SourceColumns {
  SpinorView<double, Spins> out;
  ColourView source;
  int first_column;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    const int column = first_column + x.member;
    const Colours<Doubles> colours = source(Address{x.index, x.parity, column % 3})[0];
    Spinor<Doubles, Spins> psi;
    TESSERA_UNROLL
    for (int s = 0; s < Spins; ++s) psi[s] = s == column / 3 ? colours : Colours<Doubles>{};
    out.store(x, reals_of(psi));
  }
};

}  // namespace tessera::dirac
