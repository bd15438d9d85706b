// Staggered fermions path by path, with dense matrices. A fermion is a column of 3 colours at each site.
#pragma once

#include "lattice/host_fields.hpp"

#include <tessera/dirac/staggered.hpp>

#include <algorithm>
#include <array>

namespace tessera::test {

using HostLinks = std::vector<std::vector<Matrix>>;  // [site][direction]
using HostColours = std::vector<Matrix>;

/// Each step is a direction and +1 or -1.
using Path = std::vector<std::pair<int, int>>;

inline Matrix path_product(const Sites& sites, const HostLinks& u, int x, const Path& path) {
  Matrix product = identity(3);
  for (const auto& [mu, sign] : path) {
    const int next = sites.step(x, mu, sign);
    product = product * (sign > 0 ? u[x][mu] : dagger(u[next][mu]));
    x = next;
  }
  return product;
}

struct HostWeights {
  std::array<double, 4> by_sidesteps;
  double lepage, tadpole = 1;
};

/// Lists the path that goes `out`, along mu and back, and all that go further out in new directions.
inline void list_paths(std::vector<std::pair<double, Path>>& paths, const HostWeights& weights, int mu,
                       const Path& out) {
  const auto add = [&](double weight, const Path& sidesteps) {
    Path path = sidesteps;
    path.emplace_back(mu, 1);
    for (std::size_t k = sidesteps.size(); k-- > 0;) path.emplace_back(sidesteps[k].first, -sidesteps[k].second);
    paths.emplace_back(weight / std::pow(weights.tadpole, path.size() - 1), path);
  };
  add(weights.by_sidesteps.at(out.size()), out);
  if (out.size() == 1) add(weights.lepage, {out[0], out[0]});
  for (int nu = 0; nu < 4; ++nu) {
    if (nu == mu || std::ranges::any_of(out, [&](const auto& step) { return step.first == nu; })) continue;
    for (const int sign : {1, -1}) {
      Path further = out;
      further.emplace_back(nu, sign);
      list_paths(paths, weights, mu, further);
    }
  }
}

inline HostLinks host_fat_links(const Sites& sites, const HostLinks& u, const HostWeights& weights) {
  HostLinks fat(sites.count(), std::vector(4, Matrix{3, 3}));
  for (int mu = 0; mu < 4; ++mu) {
    std::vector<std::pair<double, Path>> paths;
    list_paths(paths, weights, mu, {});
    for (int x = 0; x < sites.count(); ++x)
      for (const auto& [weight, path] : paths) fat[x][mu] = fat[x][mu] + weight * path_product(sites, u, x, path);
  }
  return fat;
}

/// By the Newton-Schulz iteration, for a matrix that is not singular.
inline Matrix host_unitary_factor(const Matrix& v) {
  Matrix w = 1 / std::sqrt(norm2(v)) * v;
  for (double defect = 1; defect > 1e-20;) {
    const Matrix missing = identity(3) + -1.0 * dagger(w) * w;
    defect = norm2(missing);
    w = w + 0.5 * w * missing;
  }
  return w;
}

struct HostStaggered {
  Sites sites;
  HostLinks fat, unitary;
  double naik_weight = 0;

  HostStaggered(const HostConfiguration& links, const dirac::StaggeredOptions& options)
      : sites(links.sites), fat(links.u), unitary(links.u) {
    if (options.improvement == dirac::Improvement::asqtad) {
      fat = host_fat_links(sites, unitary, {{5.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384}, -1.0 / 16, options.tadpole});
      naik_weight = -1 / (24 * options.tadpole * options.tadpole);
    } else if (options.improvement == dirac::Improvement::hisq) {
      unitary = host_fat_links(sites, links.u, {{1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384}, 0});
      for (auto& site : unitary) std::ranges::transform(site, site.begin(), host_unitary_factor);
      fat = host_fat_links(sites, unitary, {{1 + options.naik_epsilon / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384}, -1.0 / 8});
      naik_weight = -(1 + options.naik_epsilon) / 24;
    }
  }

  /// D chi
  HostColours apply(double mass, dirac::TimeBoundary boundary, const HostColours& chi) const {
    HostColours result;
    for (int x = 0; x < sites.count(); ++x) {
      Matrix sum = mass * chi[x];
      for (int mu = 0, eta = 1; mu < 4; ++mu) {
        for (const int sign : {1, -1}) {
          const auto term = [&](const HostLinks& u, int distance) {
            int y = x;
            double weight = 0.5 * eta * sign;
            for (int k = 0; k < distance; ++k) {
              const int next = sites.step(y, mu, sign);
              if (mu == 3 && (next - y) * sign < 0 && boundary == dirac::TimeBoundary::antiperiodic) weight *= -1;
              y = next;
            }
            return weight * path_product(sites, u, x, Path(distance, {mu, sign})) * chi[y];
          };
          sum = sum + term(fat, 1) + naik_weight * term(unitary, 3);
        }
        if (sites.coordinate(x, mu) % 2 != 0) eta = -eta;
      }
      result.push_back(sum);
    }
    return result;
  }
};

}  // namespace tessera::test
