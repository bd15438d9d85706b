// The Wilson operator with dense matrices. A spinor is a matrix of 4 spins by 3 colours.
#pragma once

#include "lattice/host_fields.hpp"

#include <tessera/dirac/wilson.hpp>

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

inline HostFermion host_wilson(const HostConfiguration& links, const dirac::WilsonOptions& options,
                               const HostFermion& psi) {
  const Sites& sites = links.sites;
  HostFermion result;
  for (int x = 0; x < sites.count(); ++x) {
    Matrix sum = (4 + options.mass) * psi[x];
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

template <class Real>
HostFermion to_host(const dirac::Fermion<Real>& psi, int member = 0) {
  const std::vector<double> even = gather(psi.even.field(), lattice::Parity::even),
                            odd = gather(psi.odd.field(), lattice::Parity::odd);
  HostFermion result(psi.even.lattice().volume(), Matrix{4, 3});
  for (std::size_t x = 0; x < result.size(); ++x)
    for (std::size_t k = 0, i = (x * psi.even.batch() + member) * 24; k < 12; ++k, i += 2)
      result[x].entries[k] = {even[i] + odd[i], even[i + 1] + odd[i + 1]};
  return result;
}

inline dirac::Fermion<double> from_host(const lattice::Lattice& lattice, const std::vector<HostFermion>& members) {
  std::vector<double> reals;
  for (int x = 0; x < lattice.volume(); ++x)
    for (const HostFermion& member : members)
      for (const Number z : member[x].entries) reals.insert(reals.end(), {z.real(), z.imag()});
  dirac::Fermion<double> psi(lattice, static_cast<int>(members.size()));
  for (auto* half : {&psi.even, &psi.odd}) half->upload(own_part(lattice, reals, half->parity()));
  return psi;
}

inline Number inner_product(const HostFermion& a, const HostFermion& b) {
  Number sum = 0;
  for (std::size_t x = 0; x < a.size(); ++x) sum += trace(dagger(a[x]) * b[x]);
  return sum;
}

/// |a - b| / |b|
inline double relative_distance(HostFermion a, const HostFermion& b) {
  for (std::size_t x = 0; x < a.size(); ++x) a[x] = a[x] + -1.0 * b[x];
  return std::sqrt(inner_product(a, a).real() / inner_product(b, b).real());
}

}  // namespace tessera::test
