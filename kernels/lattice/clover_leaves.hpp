#pragma once

#include <tessera/kernels/lattice/field_view.hpp>

namespace tessera::lattice {

/// The sum Q of the four plaquettes at x in a plane, each oriented like U_mu(x) U_nu(x + mu) U_mu(x + nu)^dagger
/// U_nu(x)^dagger.
template <class G>
TESSERA_INLINE G::Sum clover_leaves(const Geometry& geometry, const MatrixView<G>& u, const Site& x, int mu, int nu) {
  typename G::Sum sum{};
  TESSERA_NO_UNROLL
  for (int leaf = 0; leaf < 4; ++leaf) {
    const bool mu_up = (leaf & 1) == 0, nu_up = (leaf & 2) == 0;
    const Step along_mu = mu_up ? geometry.up(x, mu) : geometry.down(x, mu);
    const Step along_nu = nu_up ? geometry.up(x, nu) : geometry.down(x, nu);
    const Neighbour here{x, geometry.same_lanes}, far = x + along_mu + along_nu;
    const auto link = [&](const Neighbour& from, const Neighbour& to, int direction, bool up) {
      const G stored = u(up ? from : to, direction);
      return up ? stored : adjoint(stored);
    };
    const G mu_first = link(here, x + along_mu, mu, mu_up) * link(x + along_mu, far, nu, nu_up);
    const G nu_first = link(here, x + along_nu, nu, nu_up) * link(x + along_nu, far, mu, mu_up);
    const G loop = mu_first * adjoint(nu_first);
    sum = sum + (mu_up == nu_up ? loop : adjoint(loop));
  }
  return sum;
}

}  // namespace tessera::lattice
