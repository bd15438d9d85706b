// The Wilson operator with dense matrices. A spinor is a matrix of 4 spins by 3 colours.
#pragma once

#include "lattice/host_fields.hpp"

#include <tessera/dirac/wilson.hpp>

#include <numbers>

namespace tessera::test {

using HostFermion = std::vector<Matrix>;

inline Matrix gamma_matrix(int mu) {
  constexpr Number i(0, 1);
  if (mu == 0) return {4, 4, {0, 0, 0, i, 0, 0, i, 0, 0, -i, 0, 0, -i, 0, 0, 0}};
  if (mu == 1) return {4, 4, {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0}};
  if (mu == 2) return {4, 4, {0, 0, i, 0, 0, 0, 0, -i, -i, 0, 0, 0, 0, i, 0, 0}};
  return {4, 4, {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0}};
}
inline Matrix gamma5_matrix() { return gamma_matrix(0) * gamma_matrix(1) * gamma_matrix(2) * gamma_matrix(3); }

/// U psi, on the colours.
inline Matrix rotated(Matrix u, const Matrix& psi) {
  for (Number& entry : u.entries) entry = std::conj(entry);
  return psi * dagger(u);
}

inline HostFermion times_gamma5(HostFermion psi) {
  for (Matrix& spinor : psi) spinor = gamma5_matrix() * spinor;
  return psi;
}

/// Q_munu(x)
inline Matrix host_leaves(const HostConfiguration& links, int x, int mu, int nu) {
  const std::array<std::pair<int, int>, 4> turns = {{{mu, 1}, {nu, 1}, {mu, -1}, {nu, -1}}};
  Matrix sum{3, 3};
  for (int leaf = 0; leaf < 4; ++leaf) {
    Matrix path = identity(3);
    for (int k = 0, site = x; k < 4; ++k) {
      const auto [direction, sign] = turns.at((leaf + k) % 4);
      const int next = links.sites.step(site, direction, sign);
      path = path * (sign > 0 ? links.u[site][direction] : dagger(links.u[next][direction]));
      site = next;
    }
    sum = sum + path;
  }
  return sum;
}

/// A(x) psi
inline Matrix host_site_term(const HostConfiguration& links, const dirac::WilsonOptions& options, int x,
                             const Matrix& psi) {
  Matrix sum = (4 + options.mass) * psi + Number(0, options.twisted_mass) * gamma5_matrix() * psi;
  for (int nu = 0; nu < 4 && options.csw != 0; ++nu) {
    for (int mu = 0; mu < nu; ++mu) {
      const Matrix q = host_leaves(links, x, mu, nu);
      sum = sum + -options.csw / 16 * gamma_matrix(mu) * gamma_matrix(nu) * rotated(q + -1.0 * dagger(q), psi);
    }
  }
  return sum;
}

inline HostFermion host_wilson(const HostConfiguration& links, const dirac::WilsonOptions& options,
                               const HostFermion& psi) {
  const Sites& sites = links.sites;
  HostFermion result;
  for (int x = 0; x < sites.count(); ++x) {
    Matrix sum = host_site_term(links, options, x, psi[x]);
    for (int mu = 0; mu < 4; ++mu) {
      const int above = sites.step(x, mu), below = sites.step(x, mu, -1);
      const auto weight = [&](bool wraps) {
        return wraps && mu == 3 && options.time_boundary == dirac::TimeBoundary::antiperiodic ? 0.5 : -0.5;
      };
      sum = sum + weight(above < x) * (identity(4) + -1.0 * gamma_matrix(mu)) * rotated(links.u[x][mu], psi[above]);
      sum =
          sum + weight(below > x) * (identity(4) + gamma_matrix(mu)) * rotated(dagger(links.u[below][mu]), psi[below]);
    }
    result.push_back(sum);
  }
  return result;
}

/// A wave with momentum in every direction, and no special spinor.
struct PlaneWave {
  std::array<double, 4> p{};
  HostFermion psi;

  PlaneWave(const Sites& sites, dirac::TimeBoundary boundary) {
    for (int mu = 0; mu < 4; ++mu)
      p.at(mu) =
          (mu == 3 && boundary == dirac::TimeBoundary::antiperiodic ? 3 : 2) * std::numbers::pi / sites.extents[mu];
    for (int x = 0; x < sites.count(); ++x) {
      double phase = 0;
      for (int mu = 0; mu < 4; ++mu) phase += p.at(mu) * sites.coordinate(x, mu);
      for (int k = 0; Number& entry : psi.emplace_back(Matrix{4, 3}).entries) {
        ++k;
        entry = std::polar(1.0 * k, phase + k * k);
      }
    }
  }

  /// What the free Wilson operator multiplies it by.
  Matrix wilson_factor(double mass) const {
    Matrix factor = mass * identity(4);
    for (int mu = 0; mu < 4; ++mu)
      factor = factor + (1 - std::cos(p.at(mu))) * identity(4) + Number(0, std::sin(p.at(mu))) * gamma_matrix(mu);
    return factor;
  }
};

template <class Storage>
dirac::Fermion<Storage> noise(const lattice::Lattice& lattice, const dirac::Batch& batch, std::uint64_t seed = 1) {
  dirac::Fermion<Storage> psi(lattice, batch);
  psi.even.randomise({seed});
  psi.odd.randomise({seed});
  return psi;
}

/// What one rounding does to a number of size 1.
template <class Storage>
constexpr double rounding =
    std::is_same_v<Storage, Fixed16> ? 0x1p-15 : std::numeric_limits<RealOf<Storage>>::epsilon();

/// `member` counts slices too.
template <class Real>
HostFermion to_host(const dirac::Fermion<Real>& psi, int member = 0) {
  const std::vector<double> even = gather(psi.even.field(), lattice::Parity::even),
                            odd = gather(psi.odd.field(), lattice::Parity::odd);
  HostFermion result(psi.even.lattice().volume(), Matrix{4, 3});
  for (std::size_t x = 0; x < result.size(); ++x)
    for (std::size_t k = 0, i = (x * psi.even.shape().spinors() + member) * 24; k < 12; ++k, i += 2)
      result[x].entries[k] = {even[i] + odd[i], even[i + 1] + odd[i + 1]};
  return result;
}

inline HostFermion to_host(const dirac::Fermion<Fixed16>& psi, int member = 0) {
  dirac::Fermion<double> wide(psi.even.lattice(), psi.even.shape());
  solvers::copy(wide.even, psi.even);
  solvers::copy(wide.odd, psi.odd);
  return to_host(wide, member);
}

inline dirac::Fermion<double> from_host(const lattice::Lattice& lattice, const std::vector<HostFermion>& members,
                                        int slices = 1) {
  std::vector<double> reals;
  for (int x = 0; x < lattice.volume(); ++x)
    for (const HostFermion& member : members)
      for (const Number z : member[x].entries) reals.insert(reals.end(), {z.real(), z.imag()});
  dirac::Fermion<double> psi(lattice, {static_cast<int>(members.size()) / slices, slices});
  for (auto* half : {&psi.even, &psi.odd}) half->upload(own_part(lattice, reals, half->parity()));
  return psi;
}

inline Number inner_product(const HostFermion& a, const HostFermion& b) {
  Number sum = 0;
  for (std::size_t x = 0; x < a.size(); ++x) sum += trace(dagger(a[x]) * b[x]);
  return sum;
}

/// a + factor b
inline HostFermion added(HostFermion a, Number factor, const HostFermion& b) {
  for (std::size_t x = 0; x < a.size(); ++x) a[x] = a[x] + factor * b[x];
  return a;
}

/// |a - b| / |b|
inline double relative_distance(const HostFermion& a, const HostFermion& b) {
  const HostFermion difference = added(a, -1, b);
  return std::sqrt(inner_product(difference, difference).real() / inner_product(b, b).real());
}

}  // namespace tessera::test
