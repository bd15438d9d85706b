#include "lattice/cases.hpp"
#include "lattice/host_fields.hpp"

#include <tessera/lattice/hmc.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <numeric>

namespace tessera::test {
using namespace lattice;

namespace {

std::vector<double> joined(const Field<double>& first, const Field<double>& second) {
  std::vector<double> all = gather(first);
  std::ranges::copy(gather(second), std::back_inserter(all));
  return all;
}
std::vector<double> momenta(Hmc& hmc) { return joined(hmc.link_momenta(), hmc.doublet_momenta()); }
std::vector<double> fields(const Configuration& at) { return joined(at.links.field(), at.higgs.field()); }

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                      [](double x, double y) { return (x - y) * (x - y); }));
}

struct Thermalised {
  Theory theory;
  Lattice lattice;
  Action action{lattice, theory.couplings};
  Configuration start = random_configuration(lattice, theory.group, theory.doublets());
  Hmc hmc{start, action};

  Thermalised(Theory which, const Extents& extents) : theory(std::move(which)), lattice(world_lattice(extents)) {
    UNSCOPED_INFO(to_string(theory.group) << " with " << theory.doublets() << " doublets on " << to_string(extents));
    for (std::uint32_t update = 0; update < 5; ++update) heatbath(start, action, {3, update});
    hmc.refresh_momenta({5});
  }
  Configuration blank() const { return {lattice, theory.group, theory.doublets()}; }
};

}  // namespace

TEST_CASE("The energy is the plain action plus half the squared momenta", "[mpi]") {
  Thermalised state(GENERATE(from_range(theories())), GENERATE(Extents{6, 10}, Extents{22, 22}, Extents{4, 4, 2, 6}));
  const std::vector<double> p = momenta(state.hmc);
  CHECK_THAT(state.hmc.energy(state.start),
             WithinRel(dot(p, p) / 2 + HostConfiguration(state.start).action(state.theory.couplings), 1e-12));
}

TEST_CASE("The force is minus the derivative of the plain action", "[mpi]") {
  Thermalised state(GENERATE(from_range(theories())), GENERATE(Extents{4, 6, 4}, Extents{4, 4, 2, 6}));
  const std::vector<double> direction = momenta(state.hmc);
  Configuration moved = state.blank();
  const auto action_at = [&](double time) {
    state.hmc.kick_and_drift(state.start, moved, 0, time);
    return HostConfiguration(moved).action(state.theory.couplings);
  };
  constexpr double h = 1e-3;
  const double derivative = (8 * (action_at(h) - action_at(-h)) - (action_at(2 * h) - action_at(-2 * h))) / (12 * h);
  state.hmc.kick_and_drift(state.start, moved, 1, 0);
  CHECK_THAT(dot(direction, momenta(state.hmc)) - dot(direction, direction), WithinAbs(-derivative, 1e-7));
  CHECK(std::abs(derivative) > 1e-2);
}

TEST_CASE("A trajectory is reversible", "[mpi]") {
  Thermalised state(GENERATE(from_range(theories())), {4, 4, 4, 6});
  const Integrator integrator = GENERATE(Integrator::leapfrog, Integrator::omf2, Integrator::omf4);
  const std::vector<double> initial_momenta = momenta(state.hmc);
  Configuration end = state.blank();
  end.copy_from(state.hmc.integrate(state.start, {integrator, 0.5, 10}));
  CHECK(distance(fields(end), fields(state.start)) > 1);
  CHECK(distance(fields(state.hmc.integrate(end, {integrator, -0.5, 10})), fields(state.start)) < 1e-11);
  CHECK(distance(momenta(state.hmc), initial_momenta) < 1e-11);
}

TEST_CASE("Each integrator has its order") {
  Thermalised state(GENERATE(from_range(theories())), {4, 4, 2, 2});
  const auto [integrator, order] =
      GENERATE(table<Integrator, int>({{Integrator::leapfrog, 2}, {Integrator::omf2, 2}, {Integrator::omf4, 4}}));
  const auto end_with = [&](const Trajectory& trajectory) {
    state.hmc.refresh_momenta({5});
    return fields(state.hmc.integrate(state.start, trajectory));
  };
  const std::vector<double> exact = end_with({Integrator::omf4, 0.25, 80});
  const double coarse = distance(end_with({integrator, 0.25, 10}), exact),
               fine = distance(end_with({integrator, 0.25, 20}), exact);
  CHECK_THAT(std::log2(coarse / fine), WithinAbs(order, 0.05));
}

TEST_CASE("A trajectory that blows up is rejected and leaves the fields alone", "[mpi]") {
  Thermalised state(two_doublets(), {4, 4, 4, 4});
  const std::uint64_t before = checksum(state.start);
  const HmcResult result = state.hmc.update(state.start, {Integrator::leapfrog, 100, 20}, {1});
  CHECK(!result.accepted);
  CHECK(std::isinf(result.delta_h));
  CHECK(checksum(state.start) == before);
}

}  // namespace tessera::test
