// The loops of the Wilson gauge action.
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>

namespace tessera::lattice {

/// The sum over nu > mu of Re tr U_mu(x) U_nu(x + mu) U_mu(x + nu)^dagger U_nu(x)^dagger.
template <class G>
TESSERA_INLINE auto plaquette_traces(const Geometry& geometry, const MatrixView<G>& u, const Site& x) {
  typename G::Number sum{};
  TESSERA_UNROLL
  for (int nu = 1; nu < max_dimensions; ++nu) {
    if (nu >= geometry.dimensions) break;
    TESSERA_UNROLL
    for (int mu = 0; mu < nu; ++mu)
      sum += overlap(u(x, mu) * u(x + geometry.up(x, mu), nu), u(x, nu) * u(x + geometry.up(x, nu), mu));
  }
  return sum;
}

/// Calls `body` for the numbers from `first` to 3. Unrolling pays only on a GPU, for small matrices.
template <bool Unrolled, class Body>
TESSERA_INLINE void for_each_direction(int first, const Body& body) {
  if constexpr (Unrolled) {
    TESSERA_UNROLL
    for (int mu = first; mu < max_dimensions; ++mu) body(mu);
  } else {
    TESSERA_NO_UNROLL
    for (int mu = first; mu < max_dimensions; ++mu) body(mu);
  }
}

/// The sum A of the paths that close a plaquette with U_mu(x), so that those plaquettes add up to U_mu(x) A.
template <bool Unrolled, class G>
TESSERA_INLINE G::Sum staples(const Geometry& geometry, const MatrixView<G>& u, const Site& x, int mu) {
  const Neighbour tip = x + geometry.up(x, mu);
  typename G::Sum sum{};
  for_each_direction<Unrolled>(1, [&](int k) {
    const int nu = mu ^ k;
    if (nu >= geometry.dimensions) return;
    const Step up = geometry.up(x, nu), down = geometry.down(x, nu);
    sum = sum + u(tip, nu) * adjoint(u(x, nu) * u(x + up, mu));
    sum = sum + adjoint(u(x + down, mu) * u(tip + down, nu)) * u(x + down, nu);
  });
  return sum;
}

inline constexpr int link_colours = 4;

/// Colours the links so that no plaquette has a colour twice. All links of a colour can then be updated at once, and a
/// sweep reads the field four times, where one by direction and parity reads it eight times.
///
/// Every site starts one link of each colour; this is its direction, which a lattice of fewer than four dimensions may
/// not have. Taking directions and colours as the field GF(4) = {0, 1, w, w^2}, the link (x, mu) has the colour
/// (w + parity(x)) mu + sum_nu (x_nu mod 2) nu. It is the same along a row of sites of one parity.
TESSERA_INLINE int coloured_direction(int colour, int corner) {
  const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2 & 1, t = corner >> 3;
  constexpr int times_w = 0b01'11'10'00, times_w_squared = 0b10'01'11'00;
  const int table = (x ^ y ^ z ^ t) != 0 ? times_w : times_w_squared;
  return table >> 2 * (colour ^ y ^ 2 * z ^ 3 * t) & 3;
}

}  // namespace tessera::lattice
