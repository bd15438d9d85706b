// Contractions of propagators at one site, as docs/propagators.md defines them. They give a complex number for each
// channel, which is a member of a field of densities.
#pragma once

#include <tessera/kernels/dirac/propagator.hpp>

namespace tessera::dirac {

using DensityView = lattice::FieldView<double, 2>;

/// The colour trace of a block of S times the adjoint of a block of R. A block is named by its two spins.
template <int Spins>
TESSERA_INLINE Complex<Doubles> colour_overlap(const Site& x, const PropagatorView<Spins>& s, int s_sink, int s_source,
                                               const PropagatorView<Spins>& r, int r_sink, int r_source) {
  Complex<Doubles> sum{};
  TESSERA_NO_UNROLL
  for (int b = 0; b < 3; ++b) {
    TESSERA_UNROLL
    for (int a = 0; a < 3; ++a)
      sum = multiply_add(s(x, 3 * s_sink + a, 3 * s_source + b), conj(r(x, 3 * r_sink + a, 3 * r_source + b)), sum);
  }
  return sum;
}

/// tr G S G^dagger R^dagger with G = gamma_5 Gamma, where Gamma has gamma_mu if bit mu of the channel is set.
struct MesonDensity {
  DensityView out;
  PropagatorView<spins> quark, antiquark;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    // The order of the factors only changes the sign of G.
    Gamma g = gamma5();
    TESSERA_UNROLL
    for (int mu = 0; mu < 4; ++mu)
      if ((x.member >> mu & 1) != 0) g = gamma(mu) * g;
    Complex<Doubles> sum{};
    TESSERA_NO_UNROLL
    for (int k = 0; k < spins * spins; ++k) {
      using lattice::along;
      const int sink = k % spins, source = k / spins;
      const Complex<Doubles> block =
          colour_overlap(x, quark, along(g.column, sink), along(g.column, source), antiquark, sink, source);
      sum = sum + tessera::times_i(block, along(g.power, sink) + 4 - along(g.power, source));
    }
    out.store(x, 0, {sum.re, sum.im});
  }
};

/// (-1)^(n . (x - source)) tr S R^dagger, where n_mu is bit mu of the channel.
struct StaggeredMesonDensity {
  DensityView out;
  PropagatorView<1> quark, antiquark;
  int source_corner;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    const int odd = (lattice::corner_of(x.x) ^ source_corner) & x.member;
    const int sign = (odd ^ odd >> 1 ^ odd >> 2) & 1;
    const Complex<Doubles> sum = tessera::times_i(colour_overlap(x, quark, 0, 0, antiquark, 0, 0), 2 * sign);
    out.store(x, 0, {sum.re, sum.im});
  }
};

/// tr (1 +- gamma_t) / 2 <N Nbar> for N = epsilon_abc (u_a^T C gamma_5 d_b) u_c, with C = gamma_y gamma_t.
struct NucleonDensity {
  using SpinMatrix = Vec<Vec<Complex<Doubles>, spins>, spins>;
  DensityView out;
  PropagatorView<spins> up, down;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    constexpr Gamma gamma_t = gamma(3);
    Complex<Doubles> plain{}, with_gamma_t{};
    TESSERA_NO_UNROLL
    for (int colours = 0; colours < 9; ++colours) {
      const int sink = colours % 3, source = colours / 3;
      // The two Wick contractions add up to U (tr Q + Q).
      SpinMatrix q = diquark(x, sink, source);
      const Complex<Doubles> trace = q[0][0] + q[1][1] + q[2][2] + q[3][3];
      TESSERA_UNROLL
      for (int k = 0; k < spins; ++k) {
        q[k][k] = q[k][k] + trace;
        TESSERA_UNROLL
        for (int s = 0; s < spins; ++s) {
          const Complex<Doubles> u = up(x, 3 * s + sink, 3 * k + source);
          plain = multiply_add(u, q[k][s], plain);
          with_gamma_t = multiply_add(u, q[k][gamma_t.column[s]], with_gamma_t);
        }
      }
    }
    const Complex<Doubles> even = plain + with_gamma_t, odd = plain - with_gamma_t;
    out.store({x.index, x.parity, 0}, 0, {0.5 * even.re, 0.5 * even.im});
    out.store({x.index, x.parity, 1}, 0, {0.5 * odd.re, 0.5 * odd.im});
  }

 private:
  /// Q = epsilon_abc epsilon_a'b'c' (G D_bb' G^dagger)^T U_aa' with G = C gamma_5, for the colours c and c'.
  TESSERA_INLINE SpinMatrix diquark(const Site& x, int c, int c0) const {
    constexpr Gamma g = gamma(1) * gamma(3) * gamma5();
    SpinMatrix q{};
    TESSERA_NO_UNROLL
    for (int term = 0; term < 4 * spins; ++term) {
      const int s = term % spins, swap = term >> 2 & 1, swap0 = term >> 3;
      const int a = (c + 1 + swap) % 3, b = (c + 2 - swap) % 3, a0 = (c0 + 1 + swap0) % 3, b0 = (c0 + 2 - swap0) % 3;
      const int row = 3 * lattice::along(g.column, s) + b, power = lattice::along(g.power, s) + 2 * (swap + swap0);
      Vec<Complex<Doubles>, spins> u;
      TESSERA_UNROLL
      for (int k = 0; k < spins; ++k) u[k] = tessera::times_i(up(x, 3 * s + a, 3 * k + a0), power);
      TESSERA_UNROLL
      for (int j = 0; j < spins; ++j) {
        const Complex<Doubles> d = tessera::times_i(down(x, row, 3 * g.column[j] + b0), 4 - g.power[j]);
        TESSERA_UNROLL
        for (int k = 0; k < spins; ++k) q[j][k] = multiply_add(d, u[k], q[j][k]);
      }
    }
    return q;
  }
};

/// det S for three equal quarks, on the sites that lie an even distance from the source in each direction of space.
struct StaggeredNucleonDensity {
  DensityView out;
  SpinorView<double, 1> columns;
  int source_corner;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    const int apart = lattice::corner_of(x.x) ^ source_corner;
    if ((apart & 7) != 0) return out.store(x, 0, {});
    const auto column = [&](int k) { return columns(Address{x.index, x.parity, k})[0]; };
    // Moving the source by one site in space would change the sign of every other time slice.
    const int sign = (source_corner ^ source_corner >> 1 ^ source_corner >> 2) & apart >> 3;
    const Complex<Doubles> det = tessera::times_i(contract(column(0), lattice::cross(column(1), column(2))), 2 * sign);
    out.store(x, 0, {det.re, det.im});
  }
};

/// exp(-i p . (x - source)) times the density of each channel.
template <int Channels>
struct FourierTerm {
  DensityView densities;
  lattice::Coordinates source;
  Vec3 turns_per_site;

  TESSERA_INLINE Vec<Doubles, 2 * Channels> operator()(const Geometry& geometry, const Site& x) const {
    Doubles turns{};
    TESSERA_UNROLL
    for (int mu = 0; mu < 3; ++mu)
      turns -= turns_per_site[mu] * convert<double>(geometry.global_coordinate(x, mu) - source[mu]);
    const Complex<Doubles> phase = unit_circle(turns);
    Vec<Doubles, 2 * Channels> terms;
    TESSERA_UNROLL
    for (int k = 0; k < Channels; ++k) {
      const Vec<Doubles, 2> density = densities.load(Address{x.index, x.parity, k});
      const Complex<Doubles> term = phase * Complex<Doubles>{density[0], density[1]};
      terms[2 * k] = term.re;
      terms[2 * k + 1] = term.im;
    }
    return terms;
  }
};

}  // namespace tessera::dirac
