#include "lattice/cases.hpp"
#include "lattice/host_fields.hpp"

#include <tessera/core/statistics.hpp>
#include <tessera/lattice/chain.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <numbers>

namespace tessera::test {
using namespace lattice;

namespace {

ChainOptions options_for(const Theory& theory, Algorithm algorithm) {
  return {.group = theory.group,
          .couplings = theory.couplings,
          .seed = 11,
          .thermalize = 50,
          .hot_start = true,
          .algorithm = algorithm,
          .overrelax = 2};
}

/// The estimate of `observable(measurements)` after thermalisation.
template <class Observable>
Estimate estimate(Chain& chain, int updates, const Observable& observable) {
  while (chain.state().updates < chain.options().thermalize) chain.update();
  std::vector<double> history(updates);
  for (double& value : history) value = observable(chain.update());
  return gamma_method(history);
}

void check_estimate(const Estimate& estimate, double exact, double largest_error) {
  CHECK(estimate.error < largest_error);
  CHECK_THAT(estimate.mean, WithinAbs(exact, 4 * estimate.error));
}

/// In two dimensions plaquettes are independent, up to corrections that fall exponentially with the volume. This is
/// Weyl's integral for one of them, over the phases of its eigenvalues.
double one_plaquette(int colours, double beta) {
  constexpr int points = 200;
  double weights = 0, traces = 0;
  for (int i = 0; i < points * (colours == 3 ? points : 1); ++i) {
    const int first = i % points, second = i / points;
    const double a = 2 * std::numbers::pi * first / points, b = 2 * std::numbers::pi * second / points;
    const std::array phases = {a, -a - b, b};
    double haar = 1, trace = 0;
    for (int j = 0; j < colours; ++j) {
      trace += std::cos(phases.at(j)) / colours;
      for (int k = 0; k < j; ++k) haar *= 1 - std::cos(phases.at(j) - phases.at(k));
    }
    weights += haar * std::exp(beta * trace);
    traces += haar * std::exp(beta * trace) * trace;
  }
  return traces / weights;
}

}  // namespace

TEST_CASE("Chains give the exact plaquette in two dimensions") {
  const Group group = GENERATE(Group::u1, Group::su2, Group::su3);
  const auto [algorithm, coupling] = GENERATE(table<Algorithm, double>({{Algorithm::heatbath, 0},
                                                                        {Algorithm::heatbath, -0.5},
                                                                        {Algorithm::heatbath, 1},
                                                                        {Algorithm::heatbath, 3},
                                                                        {Algorithm::hmc, 1}}));
  const double beta = coupling * colours(group) * colours(group);
  CAPTURE(group, algorithm, beta);
  Chain chain(world_lattice({16, 16}), options_for({group, {beta}}, algorithm));
  check_estimate(estimate(chain, 2000, [](const auto& values) { return values[0]; }),
                 one_plaquette(colours(group), beta), 2e-3);
}

TEST_CASE("Chains obey the scaling identity <h . dS/dh> = 4 for each doublet") {
  const Theory theory = GENERATE(Theory{Group::su2, {2.25, {{0.2, 0.5}}}}, Theory{Group::su2, {4, {{0.6, 0.05}}}},
                                 two_doublets(), theories().back());
  const auto [algorithm, extents] =
      GENERATE(table<Algorithm, Extents>({{Algorithm::heatbath, {4, 4, 2, 2}}, {Algorithm::hmc, {4, 4, 4}}}));
  CAPTURE(theory.couplings.beta, algorithm);
  const Lattice lattice = world_lattice(extents);
  Chain chain(lattice, options_for(theory, algorithm));
  const auto virial = [&](const auto& /*values*/) {
    return HostConfiguration(chain.configuration()).virial(theory.couplings) /
           static_cast<double>(lattice.volume() * theory.doublets());
  };
  check_estimate(estimate(chain, 1500, virial), 4, 0.15);
}

TEST_CASE("The heatbath agrees with HMC where doublets are large, stiff or strongly mixed") {
  const Couplings couplings =
      GENERATE(Couplings{2.3, {{5, 100}}}, Couplings{2.3, {{5, 10}}},
               Couplings{2.3, {{0.3, 0.1}, {0.3, 0.1}}, Mixing{0, {-0.15}}},
               Couplings{2.3, {{0.2, 0.5}, {0.32, 0.4}}, Mixing{0, {0.2, 0.13, 0.05, -0.3, -0.3}}},
               Couplings{4, {{0.2, 0.003}, {0.2, 0.003}}, Mixing{0, {0, -0.002, -0.002}}});
  CAPTURE(couplings.doublets[0].kappa, couplings.doublets[0].eta);
  const auto rho2 = [&](Algorithm algorithm) {
    Chain chain(world_lattice({4, 4, 2, 2}), {.group = Group::su2, .couplings = couplings, .algorithm = algorithm});
    return estimate(chain, 600, [](const auto& values) { return values[1]; });
  };
  const Estimate by_heatbath = rho2(Algorithm::heatbath), by_hmc = rho2(Algorithm::hmc);
  check_estimate({by_heatbath.mean, std::hypot(by_heatbath.error, by_hmc.error), 0, true}, by_hmc.mean,
                 0.003 * by_hmc.mean);
}

TEST_CASE("HMC does not resonate at half a period") {
  const ChainOptions options{.group = Group::su2,
                             .couplings = {2, {{0, 0}}},
                             .algorithm = Algorithm::hmc,
                             .trajectory_length = std::numbers::pi / std::numbers::sqrt2};
  Chain chain(world_lattice({4, 4}), options);
  check_estimate(estimate(chain, 6000, [](const auto& values) { return values[1]; }), 2, 0.03);
}

TEST_CASE("A chain that starts from another's end is independent of it") {
  const ChainOptions options{Group::u1, {1.2}};
  const Lattice lattice = world_lattice({4, 4, 2, 2});
  Chain parent(lattice, options), child(lattice, options);
  const auto mean_plaquette = [](Chain& chain) {
    return estimate(chain, 200, [](const auto& values) { return values[0]; }).mean;
  };
  const double first = mean_plaquette(parent);
  child.configuration().copy_from(parent.configuration());
  child.mark_start();
  CHECK(std::abs(mean_plaquette(child) - first) > 1e-6);
}

TEST_CASE("HMC has <exp(-dH)> = 1, at a step that only thermalisation tunes") {
  ChainOptions options = options_for(GENERATE(from_range(theories())), Algorithm::hmc);
  options.integrator = GENERATE(Integrator::leapfrog, Integrator::omf2);
  options.thermalize = 150;
  CAPTURE(options.group, options.couplings.doublets.size(), options.integrator);
  Chain chain(world_lattice({4, 4, 4}), options);
  const double first_guess = chain.state().step_size;
  while (chain.state().updates < options.thermalize) chain.update();
  const double tuned = chain.state().step_size;
  REQUIRE(chain.observables().back() == "exp_minus_dH");

  constexpr int updates = 800;
  double acceptance = 0;
  const auto record = [&](const std::vector<double>& values) {
    acceptance += values.end()[-2] / updates;
    return values.back();
  };
  check_estimate(estimate(chain, updates, record), 1, 0.04);
  CHECK(tuned != first_guess);
  CHECK(chain.state().step_size == tuned);
  CHECK(acceptance > 0.7);
  CHECK(acceptance < 0.98);
}

TEST_CASE("Overrelaxation moves the links and keeps the gauge action", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(from_range(awkward_extents())));
  Configuration configuration = random_configuration(lattice, GENERATE(Group::u1, Group::su2, Group::su3));
  const double before = plaquette(configuration.links);
  const HostConfiguration old(configuration);
  overrelax(configuration, Action(lattice, {3}), {1});
  CHECK_THAT(plaquette(configuration.links), WithinAbs(before, 1e-14));
  const HostConfiguration moved(configuration);
  int unmoved = 0;
  for (int x = 0; x < old.sites.count(); ++x)
    for (int mu = 0; mu < lattice.dimensions(); ++mu)
      unmoved += norm2(moved.u[x][mu] + -1.0 * old.u[x][mu]) < 1e-20 ? 1 : 0;
  CHECK(unmoved == 0);
}

TEST_CASE("A chain has the same bits however the lattice is cut", "[mpi]") {
  const Extents extents = GENERATE(from_range(awkward_extents()));
  const Theory theory = GENERATE(from_range(theories()));
  const ChainOptions options = options_for(theory, GENERATE(Algorithm::heatbath, Algorithm::hmc));
  CAPTURE(extents, theory.group, theory.doublets(), options.algorithm);
  Chain whole(Lattice(Execution(), Communicator(), extents), options);
  Chain cut(world_lattice(extents, {.self_exchange = world().size() == 1}), options);
  for (int update = 0; update < 2; ++update) CHECK(whole.update() == cut.update());
  CHECK(checksum(whole.configuration()) == checksum(cut.configuration()));
}

// Every back end, compiler and SIMD width must give these, which also keeps the random numbers of stored chains.
TEST_CASE("All builds agree to rounding after an update") {
  const auto [theory, algorithm, expected] =
      GENERATE(table<int, Algorithm, double>({{0, Algorithm::heatbath, 0.42491010031505694},
                                              {1, Algorithm::heatbath, 0.42747298583567717},
                                              {2, Algorithm::heatbath, 0.35308008632678739},
                                              {3, Algorithm::heatbath, 0.44452667125307577},
                                              {2, Algorithm::hmc, 0.55561321595724766},
                                              {3, Algorithm::hmc, 0.6523135732619566}}));
  ChainOptions options = options_for(theories()[theory], algorithm);
  options.hot_start = algorithm == Algorithm::heatbath;
  Chain chain(world_lattice({4, 4, 4, 6}), options);
  CHECK_THAT(chain.update()[0], WithinAbs(expected, 1e-12));
}

TEST_CASE("Options with no Boltzmann weight are refused with the cause") {
  const auto refusal = [](const Couplings& couplings) { check_options({Group::su2, couplings}, 4); };
  CHECK_THROWS_WITH(refusal({std::nan("")}), ContainsSubstring("beta is nan"));
  CHECK_THROWS_WITH(refusal({2, {{0.1, -0.1}}}), ContainsSubstring("eta is -0.1"));
  CHECK_THROWS_WITH(refusal({2, {{0.125, 0}}}), ContainsSubstring("|kappa| < 0.125"));
  CHECK_THROWS_WITH(refusal({2, {{0.1, 0.1}}, Mixing{}}), ContainsSubstring("need two doublets"));
  CHECK_THROWS_WITH(refusal({2, {{0.1, 0.1}, {0.1, 0.1}}, Mixing{0, {-0.3}}}), ContainsSubstring("unbounded"));
  CHECK_THROWS_WITH(refusal({2, {{0.2, 0.1}, {0.2, 0.4}}, Mixing{0, {-0.4}}}), ContainsSubstring("unbounded"));
  CHECK_NOTHROW(refusal({2, {{0.1, 0.1}, {0.1, 0.1}}, Mixing{0, {-0.19}}}));
}

}  // namespace tessera::test
