// Sums of paths from x to x + mu, as nested staples. With the staple of a field M of such paths,
//   S_nu M(x) = U_nu(x) M(x + nu) U_nu(x + mu)^dagger + U_nu(x - nu)^dagger M(x - nu) U_nu(x - nu + mu),
// and nu, rho, sigma the other three directions in any order, Horner's rule needs 12 staples for all 85 paths:
//   A_nu = S_nu U_mu
//   B_nu = c3 U_mu + lepage A_nu + c5 (A_rho + A_sigma) + c7 (S_rho A_sigma + S_sigma A_rho)
//   X_mu = (c1 - 6 lepage) U_mu + sum_nu S_nu B_nu
// S_nu S_nu U_mu is the two Lepage paths and two that fold back onto the link; hence the - 6 lepage.
#pragma once

#include <tessera/kernels/lattice/general_matrix.hpp>

namespace tessera::dirac {

/// The weight of each single path.
struct PathWeights {
  double link, staple3, staple5, staple7, lepage;
};

/// What the three passes share. A and B have the components k = 0, 1, 2, for nu = mu ^ (k + 1).
struct Staples {
  using Matrix = lattice::Matrix3<Doubles>;

  lattice::GeneralView u;
  int mu;
  PathWeights weights;

  /// S_nu of a component of m, for the nu of k.
  TESSERA_INLINE Matrix staple(const lattice::Geometry& geometry, const lattice::Site& x, int k,
                               const lattice::GeneralView& m, int component) const {
    const int nu = mu ^ (k + 1);
    const lattice::Neighbour tip = x + geometry.up(x, mu);
    const lattice::Step up = geometry.up(x, nu), down = geometry.down(x, nu);
    return u(x, nu) * m(x + up, component) * adjoint(u(tip, nu)) +
           adjoint(u(x + down, nu)) * m(x + down, component) * u(tip + down, nu);
  }
};

struct InnerStaples : Staples {
  lattice::GeneralView a;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    TESSERA_NO_UNROLL
    for (int k = 0; k < 3; ++k) a.store(x, k, {staple(geometry, x, k, u, mu)});
  }
};

struct MiddleStaples : Staples {
  lattice::GeneralView a, b;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    TESSERA_NO_UNROLL
    for (int nu = 0; nu < 3; ++nu) {
      Matrix sum = broadcast(weights.staple3) * u(x, mu) + broadcast(weights.lepage) * a(x, nu);
      TESSERA_NO_UNROLL
      for (int turn = 1; turn < 3; ++turn) {
        const int rho = (nu + turn) % 3, sigma = 3 - nu - rho;
        sum = sum + broadcast(weights.staple5) * a(x, rho) +
              broadcast(weights.staple7) * staple(geometry, x, rho, a, sigma);
      }
      b.store(x, nu, {sum});
    }
  }
};

struct OuterStaples : Staples {
  lattice::GeneralView b, fat;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    Matrix sum = broadcast(weights.link - 6 * weights.lepage) * u(x, mu);
    TESSERA_NO_UNROLL
    for (int k = 0; k < 3; ++k) sum = sum + staple(geometry, x, k, b, k);
    fat.store(x, mu, {sum});
  }
};

/// longer_mu(x) = factor U_mu(x) line_mu(x + mu)
struct ExtendLines {
  lattice::GeneralView u, line, longer;
  double factor;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu)
      longer.store(x, mu, {broadcast(factor) * u(x, mu) * line(x + geometry.up(x, mu), mu)});
  }
};

}  // namespace tessera::dirac
