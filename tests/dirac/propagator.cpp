#include "dirac/host_correlators.hpp"
#include "io/scratch.hpp"
#include "lattice/cases.hpp"

#include <tessera/dirac/propagator_file.hpp>
#include <tessera/dirac/site_records.hpp>

#include <catch2/catch_template_test_macros.hpp>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;

namespace {

const std::vector<Momentum> some_momenta = {{0, 0, 0}, {1, 0, 0}, {-1, 2, 1}};
const SolveOptions tight{.stopping = {.tolerance = 1e-13}};

void transform_gauge(Configuration& configuration) {
  HostConfiguration host(configuration);
  host.gauge_transform(random_transformation(configuration.lattice(), Group::su3));
  host.copy_to(configuration);
}

Configuration pure_gauge(const Extents& extents) {
  Configuration configuration(world_lattice(extents), Group::su3);
  transform_gauge(configuration);
  return configuration;
}

template <int Spins = spins>
Propagator<Spins> random_propagator(const Lattice& lattice, std::array<int, 4> site, std::uint64_t seed = 1) {
  Propagator<Spins> quark{{Spins == 1 ? ActionKind::staggered : ActionKind::wilson, 0.1},
                          {.site = site},
                          Fermion<double, Spins>(lattice, 3 * Spins)};
  quark.columns.even.randomise({seed});
  quark.columns.odd.randomise({seed});
  return quark;
}

Correlators hadrons_of(const GaugeField& links, const Action& action, const Source& source,
                       const SolveOptions& options = tight) {
  return action.is_staggered() ? hadrons(solve_propagator<1>(links, action, source, options), some_momenta)
                               : hadrons(solve_propagator(links, action, source, options), some_momenta);
}

/// (1 + k Laplacian) psi, with steps of `spacing` links.
HostPropagator smeared_once(const HostConfiguration& links, const HostPropagator& psi, double k, int spacing) {
  HostPropagator result;
  for (const Matrix& value : psi) result.push_back((1 - 6 * k) * value);
  for (int x = 0; x < links.sites.count(); ++x) {
    for (int mu = 0; mu < 3; ++mu) {
      Matrix path = links.u[x][mu];
      if (spacing == 2) path = path * links.u[links.sites.step(x, mu)][mu];
      const int y = links.sites.step(x, mu, spacing);
      result[x] = result[x] + k * path * psi[y];
      result[y] = result[y] + k * dagger(path) * psi[x];
    }
  }
  return result;
}

}  // namespace

TEST_CASE("Contractions match the plain formulas, for different quarks", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(Extents{4, 6, 2, 4}, Extents{2, 22, 2, 2}));
  const Sites sites{lattice.extents()};
  const std::array site = {1, 4, 0, 1};
  const Propagator<> up = random_propagator(lattice, site), down = random_propagator(lattice, site, 2);
  const HostPropagator u = host_columns(up.columns), d = host_columns(down.columns);
  CHECK(distance(mesons(up, down, some_momenta), projected(sites, meson_densities(u, d), some_momenta, site)) < 1e-12);
  CHECK(distance(nucleon(up, down, some_momenta), projected(sites, nucleon_densities(u, d), some_momenta, site)) <
        1e-12);
  const Propagator<1> staggered = random_propagator<1>(lattice, {});
  CHECK(distance(hadrons(staggered, some_momenta),
                 projected(sites, staggered_densities(sites, host_columns(staggered.columns)), some_momenta)) < 1e-12);
  CHECK_REFUSED(mesons(up, random_propagator(lattice, {})), "sources 1,4,0,1 and 0,0,0,0");
  CHECK_REFUSED(mesons(up, down).at("pion", 1), "no correlator 'pion' with the momentum number 1");
}

TEST_CASE("Hadrons on a pure gauge are those of the free propagator, wherever the source is", "[mpi]") {
  const Configuration configuration = pure_gauge({4, 6, 2, 10});
  const Sites sites{configuration.lattice().extents()};
  const Source source{.site = {1, 4, 0, 5}};
  const auto check = [&](const Action& action, const Densities& densities, int batch) {
    CAPTURE(to_string(action.kind));
    Correlators got = hadrons_of(configuration.links, action, source, {tight.stopping, {}, batch});
    CHECK(distance(got, projected(sites, densities, some_momenta)) < 1e-9);
    return got;
  };
  const HostPropagator wilson = free_wilson(sites, {0.3}),
                       twisted = free_wilson(sites, {0.1, TimeBoundary::periodic, 0, 0.4});
  Densities densities = meson_densities(wilson, wilson);
  densities.merge(nucleon_densities(wilson, wilson));
  const Correlators clover = check({.kind = ActionKind::clover, .mass = 0.3, .csw = 1}, densities, 0);
  // The state of positive parity is the lighter one.
  CHECK(clover.real_part("nucleon")[2] > 2 * std::abs(clover.real_part("nucleon_negative")[2]));
  check({ActionKind::twisted, 0.1, TimeBoundary::periodic, {}, 0.4}, meson_densities(twisted, twisted), 3);
  check({ActionKind::staggered, 0.3}, staggered_densities(sites, free_staggered(sites, 0.3, false)), 1);
  for (const ActionKind improved : {ActionKind::asqtad, ActionKind::hisq})
    check({improved, 0.3}, staggered_densities(sites, free_staggered(sites, 0.3, true)), 0);
}

TEST_CASE("wilson_correlators gives the free pion and rho in any batch", "[mpi]") {
  const Configuration configuration = pure_gauge({2, 6, 2, 22});
  const Sites sites{configuration.lattice().extents()};
  PropagatorOptions options = GENERATE(
      PropagatorOptions{.action = {0.1}, .source = {1, 5, 0, 7}, .batch = 6},
      PropagatorOptions{
          .action = {0.2, TimeBoundary::periodic}, .source = {0, 0, 0, 21}, .precision = Precision::fp64, .batch = 2});
  options.stopping.tolerance = 1e-13;
  const MesonCorrelators result = wilson_correlators(configuration.links, options);
  const HostPropagator s = free_wilson(sites, options.action);
  const Correlators expected = projected(sites, meson_densities(s, s), {Momentum{}});
  CHECK(result.batch == options.batch);
  for (int t = 0; t < sites.extents[3]; ++t) {
    CHECK_THAT(result.pion.at(t), WithinRel(expected.real_part("pion")[t], 1e-9));
    CHECK_THAT(result.rho_x.at(t), WithinRel(expected.real_part("rho_x")[t], 1e-9));
  }
}

TEST_CASE("Default settings give the far end of a heavy quark's correlator", "[mpi]") {
  // With two sites in each direction of space, sin p = 0 there, and each spatial mode and sign of gamma_t is a chain
  // (1 + m) S(t) - S(t -+ 1) = delta(t), with m = mass + 2 for each momentum of pi.
  const auto [slices, mass] = GENERATE(table<int, double>({{96, 0.5}, {94, 3}, {96, 50}}));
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

TEST_CASE("Hadrons of a smeared source are gauge invariant", "[mpi]") {
  const Action action =
      GENERATE(Action{.kind = ActionKind::clover, .mass = -0.5, .csw = 1}, Action{ActionKind::hisq, 0.2},
               Action{.kind = ActionKind::mobius, .mass = 0.3, .ls = 3});
  Configuration configuration = random_configuration(world_lattice({4, 4, 2, 4}), Group::su3);
  const Source source{.type = SourceType::gaussian, .site = {3, 0, 1, 1}, .width = 1.5};
  const Correlators before = hadrons_of(configuration.links, action, source);
  transform_gauge(configuration);
  CHECK(distance(hadrons_of(configuration.links, action, source), before) < 1e-9);
}

TEST_CASE("Domain-wall correlators obey the axial Ward identity", "[mpi]") {
  const Action action = GENERATE(Action{.kind = ActionKind::shamir, .mass = 0.2, .ls = 4},
                                 Action{.kind = ActionKind::mobius, .mass = 0.3, .ls = 3, .m5 = 1.4});
  const Configuration configuration = random_configuration(world_lattice({2, 4, 2, 4}), Group::su3);
  const auto quark = solve_propagator(configuration.links, action, {.site = {1, 0, 0, 0}}, {tight.stopping, {}, 4});
  const Correlators channels = hadrons(quark);
  const std::vector<double> pion = channels.real_part("pion"), m_res = residual_mass(quark.midpoint, channels);
  double sum = 0;
  for (std::size_t t = 0; t < pion.size(); ++t) sum += (action.mass + m_res[t]) * pion[t];
  CHECK_THAT(sum, WithinRel(trace(host_columns(quark.columns)[1]).real(), 1e-10));
}

TEST_CASE("Masses that are solved together give what each gives alone", "[mpi]") {
  const Configuration configuration = random_configuration(world_lattice({4, 2, 4, 6}), Group::su3);
  const std::vector<Action> actions = {{ActionKind::hisq, 0.3},
                                       {ActionKind::hisq, 0.05},
                                       {ActionKind::hisq, 0.1},
                                       {.kind = ActionKind::hisq, .mass = 0.6, .naik_epsilon = -0.2}};
  const Source source = GENERATE(Source{.site = {0, 1, 0, 2}}, Source{.type = SourceType::gaussian, .width = 2});
  std::size_t count = 0;
  for_each_propagator<1>(configuration.links, actions, source, tight, [&](const Propagator<1>& quark) {
    CHECK(quark.action == with_defaults(actions.at(count)));
    CHECK(quark.solves.true_residual <= tight.stopping.tolerance);
    CHECK(distance(hadrons(quark, some_momenta), hadrons_of(configuration.links, actions.at(count++), source)) < 1e-9);
  });
  CHECK(count == actions.size());
}

TEST_CASE("Sources are what their definitions say", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(Extents{8, 6, 4, 4}, Extents{22, 2, 6, 2}));
  const int spacing = GENERATE(1, 2);
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const HostConfiguration host(configuration);
  const Sites& sites = host.sites;
  const std::array site = {3, 0, 2, 1};
  const auto made = [&](const Source& source, const GaugeField& links) {
    return host_columns(colour_sources(links, source, spacing == 2));
  };

  HostPropagator point(sites.count(), Matrix{3, 3}), wall = point;
  for (int x = 0; x < sites.count(); ++x) {
    const auto from_source = [&](int mu) { return sites.coordinate(x, mu) - site.at(mu); };
    if (from_source(3) != 0 || (from_source(0) | from_source(1) | from_source(2)) % spacing != 0) continue;
    wall[x] = identity(3);
    if ((from_source(0) | from_source(1) | from_source(2)) == 0) point[x] = identity(3);
  }
  CHECK(relative_distance(made({SourceType::point, site}, configuration.links), point) == 0);
  CHECK(relative_distance(made({SourceType::wall, site}, configuration.links), wall) == 0);
  for (int step = 0; step < 5; ++step) point = smeared_once(host, point, std::pow(1.7 / spacing, 2) / 20, spacing);
  CHECK(relative_distance(made({SourceType::gaussian, site, {}, 1.7, 5}, configuration.links), point) < 1e-14);

  const HostPropagator noise = made({SourceType::z2, site, 7}, configuration.links);
  HostPropagator squares;
  for (const Matrix& value : noise) squares.push_back(value(0, 0) * value);
  CHECK(relative_distance(squares, wall) == 0);
  const double count = inner_product(wall, wall).real() / 3;
  for (const HostPropagator& other : {wall, made({SourceType::z2, site, 8}, configuration.links)})
    CHECK(std::abs(inner_product(noise, other)) / 3 < 4 * std::sqrt(count));
  const GaugeField alone(Lattice(Execution(), Communicator(), lattice.extents()), Group::su3);
  CHECK(relative_distance(made({SourceType::z2, site, 7}, alone), noise) == 0);
}

TEST_CASE("A propagator that cannot be solved says why", "[mpi]") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const GaugeField links(lattice, Group::su3);
  const Action wilson{ActionKind::wilson, 0.1};
  // Massless free quarks have a zero mode.
  const PropagatorOptions singular{
      .action = {0, TimeBoundary::periodic}, .stopping = {.max_iterations = 500}, .batch = 1};
  CHECK_THROWS_AS(wilson_correlators(links, singular), Error);
  CHECK_REFUSED(wilson_correlators(links, {{0.1}, {0, 4, 0, 0}}), "0,4,0,0 is outside");
  CHECK_REFUSED(wilson_correlators(GaugeField(lattice, Group::su2), {{0.1}}), "need su3");
  CHECK_REFUSED(solve_propagator<1>(links, wilson), "wilson do not have 1 spins");
  CHECK_REFUSED(solve_propagator(links, wilson, {}, {.batch = 5}), "the batch is 5");
  CHECK_REFUSED(solve_propagator(links, wilson, {SourceType::gaussian, {}, {}, 4, 10}), "needs at least 25");
}

TEMPLATE_TEST_CASE_SIG("A propagator file keeps every bit, on any ranks", "[mpi]", ((int Spins), Spins), 1, 4) {
  const Lattice lattice = world_lattice(GENERATE(Extents{6, 2, 6, 10}, Extents{22, 4, 2, 2}));
  const Folder folder;
  const std::string path = shared_path(world(), folder, "quark.h5");
  Propagator<Spins> quark = random_propagator<Spins>(lattice, {1, 0, 1, 1});
  if (Spins == 4) quark.action = with_defaults({ActionKind::mobius, 0.2, TimeBoundary::periodic});
  if (Spins == 4) quark.midpoint.assign(lattice.extents()[3], 0.5);
  quark.source = {SourceType::z2, quark.source.site, 5};
  const Correlators correlators = hadrons(quark, some_momenta);
  io::Output output(world(), path, false);
  save_propagator(quark, correlators, output);

  const Lattice alone(Execution(), Communicator(), lattice.extents());
  const HostPropagator columns = host_columns(quark.columns);
  for (const Lattice& reader : {lattice, alone}) {
    const Propagator<Spins> again = load_propagator<Spins>(reader, path);
    CHECK(relative_distance(host_columns(again.columns), columns) == 0);
    CHECK((again.action == quark.action && again.source == quark.source && again.midpoint == quark.midpoint));
  }
  CHECK(distance(load_correlators(world(), path), correlators) == 0);
  CHECK_REFUSED(load_propagator<5 - Spins>(lattice, path), "has the shape");

  const auto damage = [&](const std::string& name) {
    world().any(false);
    world().on_root([&] {
      std::string bytes = contents(path);
      bytes.at(io::Hdf5File(path, io::Hdf5File::Mode::read).locate_array(name).offset + 40) ^= 1;
      put(path, bytes);
    });
  };
  damage("propagator");
  CHECK_REFUSED(load_propagator<Spins>(lattice, path), "checksum of the propagator");
  damage("correlators/rho_x");
  CHECK_REFUSED(load_correlators(world(), path), "checksum of correlators/rho_x");
  save_propagator(quark, correlators, output, {.with_columns = false});
  CHECK_REFUSED(load_propagator<Spins>(lattice, path), "no propagator");
}

TEST_CASE("Fields larger than a buffer move in pieces", "[mpi]") {
  const Lattice lattice = world_lattice({10, 10, 10, 8});
  const Propagator<> quark = random_propagator(lattice, {});
  const auto same = [&](const Fermion<double>& other) {
    return other.even.download() == quark.columns.even.download() &&
           other.odd.download() == quark.columns.odd.download();
  };
  const Folder folder;
  const std::string path = shared_path(world(), folder, "quark.h5");
  io::Output output(world(), path, false);
  save_propagator(quark, {}, output);
  CHECK(same(load_propagator(lattice, path).columns));

  const SiteLayout padded{.order = SiteOrder::even_then_odd, .site_stride = 2400};
  std::vector<double> records(lattice::volume_of(lattice.block().extents) * padded.site_stride / sizeof(double));
  Fermion<double> again(lattice, 12);
  export_spinors(quark.columns, records.data(), padded);
  import_spinors(again, records.data(), padded);
  CHECK(same(again));
}

// propagator_version1.h5 stays as it is, so that files of that version stay readable. It was written on a 2x2x2x4 field
// by
//   tessera propagator --action hisq --mass 0.5 --source 1,0,0,2 --momenta 1:0:0 --save-propagator
// and the values here were taken from its arrays with h5py and NumPy.
TEST_CASE("A propagator file of format version 1 is read") {
  static constexpr char fixture[] =
#include "propagator_version1.inc"
      ;
  const Folder folder;
  const std::string path = folder / "version1.h5";
  put(path, std::string(fixture, sizeof fixture - 1));
  const Propagator<1> quark = load_propagator<1>(world_lattice({2, 2, 2, 4}), path);
  CHECK(quark.action == with_defaults({ActionKind::hisq, 0.5}));
  CHECK(host_columns(quark.columns).at(29)(1, 2) == Number(-0.012770444868282022, 0.0038681711106911543));
  const Correlators stored = load_correlators(world(), path);
  CHECK_THAT(stored.real_part("pion").at(3), WithinRel(0.6696877985528554, 1e-14));
  CHECK(distance(hadrons(quark, {{0, 0, 0}, {1, 0, 0}}), stored) < 1e-13);
}

}  // namespace tessera::test
