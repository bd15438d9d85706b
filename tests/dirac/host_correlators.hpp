// Propagators as dense matrices, and their contractions written out index by index.
#pragma once

#include "dirac/host_wilson.hpp"

#include <tessera/dirac/correlators.hpp>

#include <map>

namespace tessera::test {

/// At each site a matrix whose rows and columns are 3 spin + colour.
using HostPropagator = std::vector<Matrix>;
using Densities = std::map<std::string, std::vector<Number>>;

template <int Spins>
HostPropagator host_columns(const dirac::Fermion<double, Spins>& columns) {
  const std::vector<double> even = gather(columns.even.field(), lattice::Parity::even),
                            odd = gather(columns.odd.field(), lattice::Parity::odd);
  HostPropagator result(columns.even.lattice().volume(), Matrix{3 * Spins, 3 * Spins});
  for (std::size_t i = 0; Matrix& s : result)
    for (int column = 0; column < s.columns; ++column)
      for (int row = 0; row < s.rows; ++row, i += 2) s(row, column) = {even[i] + odd[i], even[i + 1] + odd[i + 1]};
  return result;
}

/// A matrix in spin, times the unit matrix in colour.
inline Matrix with_colour(const Matrix& spin) {
  Matrix m{3 * spin.rows, 3 * spin.columns};
  for (int row = 0; row < m.rows; ++row)
    for (int column = row % 3; column < m.columns; column += 3) m(row, column) = spin(row / 3, column / 3);
  return m;
}

inline Densities meson_densities(const HostPropagator& quark, const HostPropagator& antiquark) {
  const Matrix g5 = gamma5_matrix(), gt = gamma_matrix(3);
  std::map<std::string, Matrix> gammas{{"a0", identity(4)}, {"a0_2", gt}, {"pion", g5}, {"pion2", gt * g5}};
  for (int i = 0; i < 3; ++i) {
    const Matrix gi = gamma_matrix(i);
    for (const auto& [name, gamma] :
         std::map<std::string, Matrix>{{"rho_", gi}, {"rho2_", gi * gt}, {"a1_", gi * g5}, {"b1_", gi * gt * g5}})
      gammas.emplace(name + "xyz"[i], gamma);
  }
  Densities densities;
  for (const auto& [name, gamma] : gammas) {
    const Matrix g = with_colour(g5 * gamma), g_dagger = dagger(g);
    for (std::size_t x = 0; x < quark.size(); ++x)
      densities[name].push_back(trace(g * quark[x] * g_dagger * dagger(antiquark[x])));
  }
  return densities;
}

/// <N Nbar> in spin, from the two ways to pair the up quarks.
inline Matrix nucleon_matrix(const Matrix& u, const Matrix& d) {
  constexpr std::array<std::array<int, 4>, 6> epsilon = {
      {{0, 1, 2, 1}, {1, 2, 0, 1}, {2, 0, 1, 1}, {1, 0, 2, -1}, {0, 2, 1, -1}, {2, 1, 0, -1}}};
  const Matrix g = with_colour(gamma_matrix(1) * gamma_matrix(3) * gamma5_matrix()), turned = g * d * dagger(g);
  Matrix sum{4, 4};
  for (const auto [a, b, c, sign] : epsilon) {
    for (const auto [a0, b0, c0, sign0] : epsilon) {
      for (int k = 0; k < 256; ++k) {
        const int s = k & 3, s0 = k >> 2 & 3, open = k >> 4 & 3, open0 = k >> 6;
        sum(open, open0) += 1.0 * sign * sign0 * turned(3 * s + b, 3 * s0 + b0) *
                            (u(3 * s + a, 3 * s0 + a0) * u(3 * open + c, 3 * open0 + c0) -
                             u(3 * s + a, 3 * open0 + c0) * u(3 * open + c, 3 * s0 + a0));
      }
    }
  }
  return sum;
}

inline Densities nucleon_densities(const HostPropagator& up, const HostPropagator& down) {
  Densities densities;
  for (std::size_t x = 0; x < up.size(); ++x) {
    const Matrix n = nucleon_matrix(up[x], down[x]);
    densities["nucleon"].push_back(trace(0.5 * (identity(4) + gamma_matrix(3)) * n));
    densities["nucleon_negative"].push_back(trace(0.5 * (identity(4) + -1.0 * gamma_matrix(3)) * n));
  }
  return densities;
}

/// For a source at the origin.
inline Densities staggered_densities(const Sites& sites, const HostPropagator& quark) {
  Densities densities;
  for (int site = 0; const Matrix& s : quark) {
    const auto sign = [&](int mu) { return sites.coordinate(site, mu) % 2 == 0 ? 1 : -1; };
    const int x = sign(0), y = sign(1), z = sign(2);
    for (const auto& [name, phase] : std::map<std::string, int>{{"pion", 1},
                                                                {"pion2", x * y * z},
                                                                {"rho_x", x},
                                                                {"rho_y", y},
                                                                {"rho_z", z},
                                                                {"rho2_x", y * z},
                                                                {"rho2_y", x * z},
                                                                {"rho2_z", x * y}})
      densities[name].emplace_back(phase * norm2(s));
    Number det = 0;
    for (int k = 0; k < 3; ++k)
      det += s(0, k) * (s(1, (k + 1) % 3) * s(2, (k + 2) % 3) - s(1, (k + 2) % 3) * s(2, (k + 1) % 3));
    densities["nucleon"].push_back(x + y + z == 3 ? det : 0);
    ++site;
  }
  return densities;
}

/// Nucleons change sign where they wrap round an antiperiodic time direction.
inline dirac::Correlators projected(const Sites& sites, const Densities& densities,
                                    const std::vector<dirac::Momentum>& momenta, std::array<int, 4> source = {}) {
  const int slices = sites.extents[3];
  dirac::Correlators result{momenta, {}};
  for (const auto& [name, density] : densities) {
    std::vector<Number> values(momenta.size() * slices);
    for (std::size_t p = 0; p < momenta.size(); ++p) {
      for (int x = 0; x < sites.count(); ++x) {
        double phase = 0;
        for (int mu = 0; mu < 3; ++mu)
          phase -=
              2 * std::numbers::pi * momenta[p].at(mu) * (sites.coordinate(x, mu) - source.at(mu)) / sites.extents[mu];
        const int t = sites.coordinate(x, 3) - source[3];
        const double sign = t < 0 && name.starts_with("nucleon") ? -1 : 1;
        values[p * slices + (t + slices) % slices] += sign * std::polar(1.0, phase) * density[x];
      }
    }
    result.channels.push_back({name, values});
  }
  return result;
}

/// The largest difference, relative to the largest value of any channel on that time slice. Infinite if the channels
/// differ.
inline double distance(const dirac::Correlators& got, const dirac::Correlators& wanted) {
  if (got.channels.size() != wanted.channels.size() || got.momenta != wanted.momenta) return HUGE_VAL;
  double worst = 0;
  for (std::size_t t = 0; t < wanted.at(wanted.channels[0].name).size(); ++t) {
    // Mesons and baryons have scales of their own.
    std::array<double, 2> size{1e-300, 1e-300}, error{};
    for (const auto& channel : wanted.channels) {
      const int kind = channel.name.starts_with("nucleon") ? 1 : 0;
      for (std::size_t p = 0; p < wanted.momenta.size(); ++p) {
        const Number value = wanted.at(channel.name, p)[t];
        const double difference = std::abs(got.at(channel.name, p)[t] - value);
        if (std::isnan(difference)) return HUGE_VAL;
        size.at(kind) = std::max(size.at(kind), std::abs(value));
        error.at(kind) = std::max(error.at(kind), difference);
      }
    }
    // Some baryon slices vanish by symmetry.
    worst = std::max({worst, error[0] / size[0], error[1] / std::max(size[1], 1e-6 * std::pow(size[0], 1.5))});
  }
  return worst;
}

/// sum_p exp(i p x) inverse(p) / volume, with antiperiodic time unless told otherwise.
template <class Inverse>
std::vector<Matrix> from_momentum_space(const Sites& sites, dirac::TimeBoundary boundary, const Inverse& inverse) {
  const int rows = inverse(std::array{1.0, 1.0, 1.0, 1.0}).rows;
  std::vector<Matrix> result(sites.count(), Matrix{rows, rows});
  std::vector<std::array<int, 4>> coordinates(sites.count());
  for (int x = 0; x < sites.count(); ++x)
    for (int mu = 0; mu < 4; ++mu) coordinates[x].at(mu) = sites.coordinate(x, mu);
  for (const auto& mode : coordinates) {
    std::array<double, 4> p{};
    for (int mu = 0; mu < 4; ++mu) {
      const double shift = mu == 3 && boundary == dirac::TimeBoundary::antiperiodic ? 0.5 : 0;
      p.at(mu) = 2 * std::numbers::pi * (mode.at(mu) + shift) / sites.extents[mu];
    }
    const Matrix value = 1.0 / sites.count() * inverse(p);
    for (int site = 0; const auto [x, y, z, t] : coordinates) {
      const Number wave = std::polar(1.0, p[0] * x + p[1] * y + p[2] * z + p[3] * t);
      for (int k = 0; Number& entry : result[site++].entries) entry += wave * value.entries[k++];
    }
  }
  return result;
}

inline HostPropagator free_wilson(const Sites& sites, const dirac::WilsonOptions& options) {
  HostPropagator s = from_momentum_space(sites, options.time_boundary, [&](const std::array<double, 4>& p) {
    double scalar = options.mass, squares = std::pow(options.twisted_mass, 2);
    Matrix rest = Number(0, -options.twisted_mass) * gamma5_matrix();
    for (int mu = 0; mu < 4; ++mu) {
      scalar += 1 - std::cos(p.at(mu));
      squares += std::pow(std::sin(p.at(mu)), 2);
      rest = rest + Number(0, -std::sin(p.at(mu))) * gamma_matrix(mu);
    }
    return 1 / (scalar * scalar + squares) * (scalar * identity(4) + rest);
  });
  for (Matrix& spin : s) spin = with_colour(spin);
  return s;
}

/// With the Naik term, asqtad and HISQ have sin p (1 + sin^2 p / 6) in place of sin p.
inline HostPropagator free_staggered(const Sites& sites, double mass, bool naik) {
  const auto parts = from_momentum_space(sites, dirac::TimeBoundary::antiperiodic, [&](const std::array<double, 4>& p) {
    Matrix terms{5, 5};
    double squares = mass * mass;
    terms.entries[4] = mass;
    for (int mu = 0; mu < 4; ++mu) {
      const double sine = std::sin(p.at(mu)) * (naik ? 1 + std::pow(std::sin(p.at(mu)), 2) / 6 : 1);
      terms.entries[mu] = {0, -sine};
      squares += sine * sine;
    }
    return 1 / squares * terms;
  });
  HostPropagator s;
  for (int x = 0; x < sites.count(); ++x) {
    Number sum = parts[x].entries[4];
    for (int mu = 0, before = 0; mu < 4; before += sites.coordinate(x, mu++))
      sum += (before % 2 == 0 ? 1.0 : -1.0) * parts[x].entries[mu];
    s.push_back(sum * identity(3));
  }
  return s;
}

}  // namespace tessera::test
