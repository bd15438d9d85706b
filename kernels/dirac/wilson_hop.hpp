// The hopping term of the Wilson operator:
//   H psi(x) = sum_mu (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^dagger psi(x - mu)
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/lattice/su3.hpp>

namespace tessera::dirac {

template <class Real>
struct WilsonHop {
  using T = Lanes<Real>;

  lattice::MatrixView<lattice::SU3<T>> u;
  SpinorView<Real> psi;
  Real gamma_sign;     ///< -1 gives the adjoint, gamma_5 H gamma_5.
  Real boundary_sign;  ///< For hops between the last time slice and the first.
  int last_time;

  /// factor H psi(x)
  TESSERA_INLINE Spinor<T> operator()(const Geometry& geometry, const Site& x, Real factor) const {
    Spinor<T> sum{};
    const T weight = broadcast(factor);
    add_direction<0>(sum, geometry, x, weight, weight);
    add_direction<1>(sum, geometry, x, weight, weight);
    add_direction<2>(sum, geometry, x, weight, weight);
    add_direction<3>(sum, geometry, x, sign_at_time(geometry, x, last_time) * weight,
                     sign_at_time(geometry, x, 0) * weight);
    return sum;
  }

 private:
  /// 1 + gamma has rank 2, so the upper two spins of its result fix the others, and links multiply only those.
  using HalfSpinor = Vec<Colours<T>, 2>;
  /// Powers of i that stand for the sign in 1 +- gamma.
  static constexpr int plus = 0, minus = 2;

  template <int Mu>
  TESSERA_INLINE void add_direction(Spinor<T>& sum, const Geometry& geometry, const Site& x, T weight_above,
                                    T weight_below) const {
    const lattice::Neighbour above = x + geometry.up(x, Mu), below = x + geometry.down(x, Mu);

    const lattice::Matrix3<T> forward = u(Address{x.index, x.parity, 0}, Mu);
    HalfSpinor half = permuted(project<Mu, minus>(psi(above)), above.lanes);
    add_expanded<Mu, minus>(sum, weight_above, {forward * half[0], forward * half[1]});

    const lattice::Matrix3<T> backward = adjoint(u(Address{below.index, below.parity, 0}, Mu));
    half = project<Mu, plus>(psi(below));
    half = permuted({backward * half[0], backward * half[1]}, below.lanes);
    add_expanded<Mu, plus>(sum, weight_below, half);
  }

  template <int Mu, int Sign>
  TESSERA_INLINE HalfSpinor project(const Spinor<T>& in) const {
    constexpr Gamma g = gamma(Mu);
    const T sign = broadcast(gamma_sign);
    return {in[0] + sign * times_i(in[g.column[0]], g.power[0] + Sign),
            in[1] + sign * times_i(in[g.column[1]], g.power[1] + Sign)};
  }

  /// Factors and signs cost nothing here, where they turn additions into multiply-adds.
  template <int Mu, int Sign>
  TESSERA_INLINE void add_expanded(Spinor<T>& sum, T weight, const HalfSpinor& half) const {
    constexpr Gamma g = gamma(Mu);
    const T signed_weight = gamma_sign * weight;
    sum = sum + Spinor<T>{weight * half[0], weight * half[1],
                          signed_weight * times_i(half[g.column[2]], g.power[2] + Sign),
                          signed_weight * times_i(half[g.column[3]], g.power[3] + Sign)};
  }

  TESSERA_INLINE static HalfSpinor permuted(HalfSpinor half, Integers from) {
    TESSERA_UNROLL
    for (int k = 0; k < 6; ++k) {
      Complex<T>& z = half[k / 3][k % 3];
      z = {permute(z.re, from), permute(z.im, from)};
    }
    return half;
  }

  TESSERA_INLINE T sign_at_time(const Geometry& geometry, const Site& x, int time) const {
    return convert<Real>(geometry.global_coordinate(x, 3) == time ? broadcast<double>(boundary_sign) : broadcast(1.0));
  }
};

/// out = hop_factor hop + addend_factor addend. A zero factor leaves the addend unread.
template <class Real, class Hop>
struct HopAndAdd {
  Hop hop;
  SpinorView<Real> out, addend;
  Real hop_factor, addend_factor;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    auto result = out.reals_of(hop(geometry, x, hop_factor));
    if (addend_factor != 0) result += addend_factor * addend.load(x);
    // A solver does not see spare lanes, so it would let them grow or underflow.
    out.store(x, geometry.without_spare_lanes(x, result));
  }
};

}  // namespace tessera::dirac
