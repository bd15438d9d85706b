#include "dirac/host_wilson.hpp"
#include "lattice/cases.hpp"

#include <tessera/dirac/propagator.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <numbers>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;

namespace {

template <class Real>
Fermion<Real> noise(const Lattice& lattice, int batch, std::uint64_t seed = 1) {
  Fermion<Real> psi(lattice, batch);
  psi.even.randomise({seed});
  psi.odd.randomise({seed});
  return psi;
}

/// The pion and rho correlators on unit links, from the propagator in momentum space.
std::array<std::vector<double>, 2> free_correlators(const Sites& sites, const WilsonOptions& options) {
  std::vector<Matrix> propagator(sites.count(), Matrix{4, 4});
  for (int mode = 0; mode < sites.count(); ++mode) {
    std::array<double, 4> p{};
    double scalar = options.mass, sines2 = 0;
    Matrix slashed{4, 4};
    for (int mu = 0; mu < 4; ++mu) {
      const double shift = mu == 3 && options.time_boundary == TimeBoundary::antiperiodic ? 0.5 : 0;
      const double p_mu = p.at(mu) = 2 * std::numbers::pi * (sites.coordinate(mode, mu) + shift) / sites.extents[mu];
      scalar += 1 - std::cos(p_mu);
      sines2 += std::pow(std::sin(p_mu), 2);
      slashed = slashed + Number(0, -std::sin(p_mu)) * gamma_matrix(mu);
    }
    const Matrix inverse = 1 / (scalar * scalar + sines2) / sites.count() * (scalar * identity(4) + slashed);
    for (int x = 0; x < sites.count(); ++x) {
      double phase = 0;
      for (int mu = 0; mu < 4; ++mu) phase += p.at(mu) * sites.coordinate(x, mu);
      propagator[x] = propagator[x] + std::polar(1.0, phase) * inverse;
    }
  }
  std::vector<double> pion(sites.extents[3]), rho(pion);
  const Matrix g = gamma5_matrix() * gamma_matrix(0);
  for (int x = 0; const Matrix& s : propagator) {
    const int t = sites.coordinate(x++, 3);
    pion[t] += 3 * norm2(s);
    rho[t] += 3 * trace(g * s * dagger(g) * dagger(s)).real();
  }
  return {pion, rho};
}

void check_close(const std::vector<double>& values, const std::vector<double>& expected) {
  REQUIRE(values.size() == expected.size());
  for (std::size_t t = 0; t < values.size(); ++t) CHECK_THAT(values[t], WithinRel(expected[t], 1e-9));
}

}  // namespace

TEMPLATE_TEST_CASE("The Wilson operator and its adjoint match the plain formula", "[mpi]", double, float) {
  const auto [extents, batch] = GENERATE(table<Extents, int>(
      {{{4, 4, 4, 8}, 1}, {{6, 2, 6, 10}, 3}, {{12, 4, 2, 2}, 12}, {{6, 6, 6, 6}, 1}, {{22, 2, 2, 22}, 2}}));
  const bool self_exchange = GENERATE(false, true);
  const WilsonOptions options{-0.3, GENERATE(TimeBoundary::periodic, TimeBoundary::antiperiodic)};
  CAPTURE(extents, self_exchange, options.time_boundary);
  const Lattice lattice = world_lattice(extents, {.self_exchange = self_exchange});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const HostConfiguration host(configuration);
  const WilsonOperator<TestType> wilson(configuration.links, options);
  const Fermion<TestType> in = noise<TestType>(lattice, batch);
  Fermion<TestType> out(lattice, batch);
  const double rounding = 4 * std::numeric_limits<TestType>::epsilon();

  wilson.apply(out, in);
  for (int member = 0; member < batch; ++member)
    CHECK(relative_distance(to_host(out, member), host_wilson(host, options, to_host(in, member))) < rounding);
  wilson.apply(out, in, Dagger::yes);
  CHECK(relative_distance(to_host(out), times_gamma5(host_wilson(host, options, times_gamma5(to_host(in))))) <
        rounding);
}

TEST_CASE("The Wilson operator is gamma_5-Hermitian", "[mpi]") {
  const Lattice lattice = world_lattice({4, 6, 4, 8});
  const WilsonOperator<double> wilson(random_configuration(lattice, Group::su3).links, {0.1});
  const Fermion<double> in = noise<double>(lattice, 2);
  Fermion<double> out(lattice, 2);
  wilson.apply(out, in);
  const Number forward = inner_product(to_host(in, 0), times_gamma5(to_host(out, 1)));
  CHECK(std::abs(forward - inner_product(times_gamma5(to_host(out, 0)), to_host(in, 1))) < 1e-12 * std::abs(forward));
}

TEST_CASE("The solver reports the true residual, for sources of any size", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(Extents{4, 4, 4, 4}, Extents{6, 2, 6, 4}, Extents{2, 22, 2, 6}));
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const WilsonOptions options{-1.5};
  const std::array scales = {1.0, 1e-60, 1e60, 0.0};
  std::vector<HostFermion> sources;
  for (const double scale : scales)
    for (Matrix& spinor : sources.emplace_back(to_host(noise<double>(lattice, 1, sources.size()))))
      spinor = scale * spinor;
  const Fermion<double> b = from_host(lattice, sources);
  Fermion<double> x = noise<double>(lattice, scales.size());

  WilsonSolver solver(configuration.links, options, scales.size(), GENERATE(Precision::mixed, Precision::fp64));
  const solvers::Report report = solver.solve(x, b, {.tolerance = 1e-13});
  double worst = 0;
  for (int member = 0; member < 3; ++member)
    worst = std::max(
        worst,
        relative_distance(host_wilson(HostConfiguration(configuration), options, to_host(x, member)), sources[member]));
  CHECK(worst < 1e-13);
  CHECK_THAT(report.true_residual, WithinRel(worst, 0.01));
  CHECK(inner_product(to_host(x, 3), to_host(x, 3)) == 0.0);

  const std::vector<double> first = x.odd.download();
  CHECK(solver.solve(x, b, {.tolerance = 1e-13}).iterations == report.iterations);
  CHECK(x.odd.download() == first);
}

TEST_CASE("Mixed precision needs few more iterations than double precision") {
  const Lattice lattice = world_lattice({4, 4, 4, 8});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const Fermion<double> b = noise<double>(lattice, 1);
  Fermion<double> x(lattice);
  const auto iterations = [&](Precision precision) {
    return WilsonSolver(configuration.links, {-1.8}, 1, precision).solve(x, b).iterations;
  };
  CHECK(iterations(Precision::mixed) < 1.2 * iterations(Precision::fp64));
}

TEST_CASE("A solve that fails says why", "[mpi]") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  WilsonSolver solver(configuration.links, {-1});
  Fermion<double> b = noise<double>(lattice, 1), x(lattice), pair(lattice, 2);
  CHECK_THROWS_WITH(solver.solve(x, b, {.max_iterations = 3}), ContainsSubstring("did not converge in 3 iterations"));
  CHECK_THROWS_WITH(solver.solve(x, b, {.tolerance = 1e-16}), ContainsSubstring("out of reach"));
  CHECK_THROWS_WITH(solver.solve(x, b, {.tolerance = 0}), ContainsSubstring("the tolerance is 0"));
  CHECK_THROWS_WITH(solver.solve(pair, b), ContainsSubstring("batches of 1"));
  CHECK(solver.solve(x, b).true_residual <= 1e-10);
  b.even.upload(std::vector<double>(b.even.download().size(), std::nan("")));
  CHECK_THROWS_WITH(solver.solve(x, b), ContainsSubstring("not finite"));

  // Massless free quarks have a zero mode.
  const PropagatorOptions singular{.action = {0, TimeBoundary::periodic}, .stopping = {.max_iterations = 2000}};
  CHECK_THROWS_WITH(wilson_correlators(GaugeField(lattice, Group::su3), singular), ContainsSubstring("iteration"));
  CHECK_THROWS_WITH(wilson_correlators(configuration.links, {{0.1}, {0, 4, 0, 0}}),
                    ContainsSubstring("0,4,0,0 is outside"));
  CHECK_THROWS_WITH(wilson_correlators(GaugeField(lattice, Group::su2), {{0.1}}), ContainsSubstring("need su3"));
}

TEST_CASE("Correlators on a pure gauge are those of the free propagator", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(Extents{4, 6, 2, 12}, Extents{6, 6, 2, 22}));
  Configuration configuration(lattice, Group::su3);
  HostConfiguration host(configuration);
  host.gauge_transform(random_transformation(lattice, Group::su3));
  host.copy_to(configuration);
  const PropagatorOptions options = GENERATE(
      PropagatorOptions{.action = {0.1}}, PropagatorOptions{.action = {0.1}, .source = {1, 5, 0, 7}, .batch = 6},
      PropagatorOptions{
          .action = {0.2, TimeBoundary::periodic}, .source = {3, 0, 0, 11}, .precision = Precision::fp64, .batch = 2});
  PropagatorOptions tight = options;
  tight.stopping.tolerance = 1e-13;
  const MesonCorrelators result = wilson_correlators(configuration.links, tight);
  const auto [pion, rho] = free_correlators(host.sites, options.action);
  check_close(result.pion, pion);
  check_close(result.rho_x, rho);
}

TEST_CASE("Default settings give the far end of a heavy quark's correlator", "[mpi]") {
  // With two sites in each direction of space, sin p = 0 there, and each spatial mode and sign of gamma_t is a chain
  // (1 + m) S(t) - S(t -+ 1) = delta(t), with m = mass + 2 for each momentum of pi.
  const int slices = GENERATE(96, 94);
  const double mass = GENERATE(0.5, 3.0, 50.0);
  std::vector<double> expected(slices);
  for (const unsigned mode : {0, 1, 2, 3, 4, 5, 6, 7}) {
    const double decay = 1 / (1 + mass + 2 * std::popcount(mode));
    for (int t = 0; t < slices; ++t) {
      const double amplitude = std::pow(decay, t + 1) / (1 + std::pow(decay, slices));
      for (const int at : {t, (slices - t) % slices}) expected[at] += 6 * amplitude * amplitude / 8;
    }
  }
  const auto pion = wilson_correlators(GaugeField(world_lattice({2, 2, 2, slices}), Group::su3), {{mass}}).pion;
  for (int t = 0; t < slices; ++t) CHECK_THAT(pion[t], WithinRel(expected[t], 1e-5));
}

}  // namespace tessera::test
