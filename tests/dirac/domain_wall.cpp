#include "dirac/host_wilson.hpp"
#include "dirac/schur_checks.hpp"

#include <tessera/dirac/domain_wall.hpp>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;

namespace {

using Slices = std::vector<HostFermion>;

/// (b D_W + 1) psi_s + (c D_W - 1)(P- psi_{s+1} + P+ psi_{s-1})
template <class Wilson>
Slices host_domain_wall(const Wilson& wilson, const DomainWallOptions& options, const Slices& psi) {
  const int last = options.slices - 1;
  Slices result;
  for (int s = 0; s <= last; ++s) {
    const HostFermion &above = psi[s == last ? 0 : s + 1], &below = psi[s == 0 ? last : s - 1];
    HostFermion shifted(above.size(), Matrix{4, 3});
    shifted = added(shifted, s == last ? -options.mass / 2 : 0.5, added(above, -1, times_gamma5(above)));
    shifted = added(shifted, s == 0 ? -options.mass / 2 : 0.5, added(below, 1, times_gamma5(below)));
    result.push_back(added(added(added(psi[s], -1, shifted), options.b5, wilson(psi[s])), options.c5, wilson(shifted)));
  }
  return result;
}

Slices slices_of(const Fermion<double>& psi, int member = 0) {
  const int count = psi.even.shape().slices;
  Slices slices;
  slices.reserve(count);
  for (int s = 0; s < count; ++s) slices.push_back(to_host(psi, member * count + s));
  return slices;
}

Slices applied(const GaugeField& links, const DomainWallOptions& options, const Slices& psi,
               Dagger dagger = Dagger::no) {
  Fermion<double> out(links.lattice(), {1, options.slices});
  DomainWallOperator<double>(links, options).apply(out, from_host(links.lattice(), psi, options.slices), dagger);
  return slices_of(out);
}

void check_close(const Slices& a, const Slices& b) {
  for (std::size_t s = 0; s < b.size(); ++s) CHECK(relative_distance(a.at(s), b[s]) < 1e-14);
}

}  // namespace

TEST_CASE("Domain-wall operators match the plain formula, in each precision and preconditioning", "[mpi]") {
  const auto [extents, members, self_exchange, action] = GENERATE(table<Extents, int, bool, DomainWallOptions>(
      {{{4, 4, 2, 4}, 1, false, {.mass = 0.1}},
       {{6, 2, 2, 6}, 3, true, {.mass = 0.02, .slices = 5, .m5 = 1.4, .b5 = 1.5, .c5 = 0.5}},
       {{2, 2, 2, 22}, 2, false, {.mass = 1, .slices = 12, .b5 = 2.2, .c5 = 1.2}},
       {{4, 2, 2, 4}, 12, false, {0.3, TimeBoundary::periodic, 1, 1.0, 1.5, 0.5}},
       {{2, 2, 4, 4}, 1, false, {.mass = 0.05, .slices = max_slices, .b5 = 1.5, .c5 = 0.5}}}));
  CAPTURE(extents, action.slices);
  const Lattice lattice = world_lattice(extents, {.self_exchange = self_exchange});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const HostConfiguration host(configuration);
  const auto wilson = [&](const HostFermion& psi) {
    return host_wilson(host, {-action.m5, action.time_boundary}, psi);
  };
  const Fermion<double> in = noise<double>(lattice, {members, action.slices});
  Fermion<double> out(lattice, {members, action.slices});
  DomainWallOperator<double>(configuration.links, action).apply(out, in);
  check_close(slices_of(out, members - 1), host_domain_wall(wilson, action, slices_of(in, members - 1)));

  for (const Preconditioning preconditioning : {Preconditioning::asymmetric, Preconditioning::symmetric}) {
    DomainWallOptions options = action;
    options.preconditioning = preconditioning;
    const auto system = domain_wall_system(configuration.links, options);
    check_reduction(*system, members);
    check_schur<double>(*system, members, 4 * rounding<double>);
    check_schur<float>(*system, members, 4 * rounding<float>);
    check_schur<Fixed16>(*system, members, 4 * rounding<Fixed16>);
  }
}

TEST_CASE("Domain-wall operators have their adjoints, are gauge covariant, and multiply plane waves", "[mpi]") {
  const Lattice lattice = world_lattice({4, 2, 2, 6});
  const DomainWallOptions options = GENERATE(DomainWallOptions{.mass = 0.1, .slices = 4},
                                             DomainWallOptions{.mass = 0.1, .slices = 3, .b5 = 2, .c5 = 1});
  Configuration configuration = random_configuration(lattice, Group::su3);
  Slices psi = slices_of(noise<double>(lattice, {1, options.slices}));
  const Slices chi = slices_of(noise<double>(lattice, {1, options.slices}, 2));
  Slices d_psi = applied(configuration.links, options, psi);
  const Slices adjoint_chi = applied(configuration.links, options, chi, Dagger::yes);
  Number forward = 0, backward = 0;
  for (int s = 0; s < options.slices; ++s) {
    forward += inner_product(chi[s], d_psi[s]);
    backward += inner_product(adjoint_chi[s], psi[s]);
  }
  CHECK(std::abs(forward - backward) < 1e-12 * std::abs(forward));

  if (options.c5 == 0) {
    const auto reflected = [](Slices field) {
      std::ranges::reverse(field);
      std::ranges::transform(field, field.begin(), times_gamma5);
      return field;
    };
    check_close(reflected(applied(configuration.links, options, reflected(chi))), adjoint_chi);
  }

  const std::vector<Matrix> g = random_transformation(lattice, Group::su3);
  HostConfiguration host(configuration);
  host.gauge_transform(g);
  host.copy_to(configuration);
  for (Slices* field : {&psi, &d_psi})
    for (HostFermion& slice : *field)
      for (std::size_t x = 0; x < g.size(); ++x) slice[x] = rotated(g[x], slice[x]);
  check_close(applied(configuration.links, options, psi), d_psi);

  const PlaneWave wave(host.sites, options.time_boundary);
  for (int s = 0; s < options.slices; ++s) psi[s] = added(wave.psi, Number(s, -1), wave.psi);
  const auto free_wilson = [&](HostFermion slice) {
    for (Matrix& spinor : slice) spinor = wave.wilson_factor(-options.m5) * spinor;
    return slice;
  };
  check_close(applied(GaugeField(lattice, Group::su3), options, psi), host_domain_wall(free_wilson, options, psi));
}

TEST_CASE("Domain-wall operators name what is wrong with their arguments") {
  const Lattice lattice = world_lattice({2, 2, 2, 4});
  const GaugeField links(lattice, Group::su3);
  CHECK_THROWS_WITH(domain_wall_system(links, {.mass = 0.1, .slices = 0}), ContainsSubstring("ls is 0"));
  CHECK_THROWS_WITH(domain_wall_system(links, {.mass = 0.1, .m5 = 4}), ContainsSubstring("m5 is 4"));
  CHECK_THROWS_WITH(domain_wall_system(links, {.mass = 0.1, .b5 = 0}), ContainsSubstring("singular"));
  Fermion<double> out(lattice, {1, 4});
  CHECK_THROWS_WITH(domain_wall_system(links, {0.1})->apply(out, Fermion<double>(lattice, {1, 4})),
                    ContainsSubstring("4 slices"));
}

}  // namespace tessera::test
