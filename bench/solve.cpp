#include "harness.hpp"

#include <tessera/dirac/domain_wall.hpp>
#include <tessera/dirac/solver.hpp>
#include <tessera/dirac/staggered.hpp>
#include <tessera/lattice/launch.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <fmt/format.h>

namespace tessera::bench {
namespace {

using namespace dirac;
using lattice::Extents, lattice::GaugeField, lattice::Lattice;

/// At beta = 6.0, where the lattice spacing is 0.093 fm.
GaugeField thermalised_links(const Lattice& lattice) {
  lattice::Configuration fields(lattice, lattice::Group::su3);
  const lattice::Action action(lattice, {6.0});
  for (std::uint32_t sweep = 0; sweep < 150; ++sweep)
    (sweep % 3 == 0 ? lattice::heatbath : lattice::overrelax)(fields, action, {1, sweep});
  return std::move(fields.links);
}

/// The critical kappa is 0.1352.
auto light_clover(const GaugeField& links) { return wilson_system(links, {.mass = 0.5 / 0.1342 - 4, .csw = 1.769}); }
auto light_hisq(const GaugeField& links) { return staggered_system(links, {.mass = 0.01}); }
auto light_mobius(const GaugeField& links) {
  return domain_wall_system(links, {.mass = 0.01, .slices = 12, .b5 = 1.5, .c5 = 0.5});
}

/// Member k is 1 in spin and colour k at the origin, on the wall of its chirality.
template <int Spins>
struct PointSources {
  SpinorView<double, Spins> b;
  int slices;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const int member = x.member / slices, wall = member < 6 ? 0 : slices - 1;
    Vec<Doubles, 6 * Spins> reals{};
    if (x.member % slices == wall) reals[2 * member] = geometry.global_index(x) == 0 ? broadcast(1.0) : Doubles{};
    b.store(x, reals);
  }
};

/// Times a whole solve to 1e-10, or its share of each iteration.
template <int Spins>
void time_solve(Run& run, const std::shared_ptr<const EvenOddSystem<Spins>>& system, int sources,
                const SolverOptions& options, std::optional<Cost> of_an_iteration = {}) {
  Fermion<double, Spins> x(system->lattice(), {sources, system->slices()}), b(system->lattice(), x.odd.shape());
  for_each_site("tessera::bench::point_sources", system->lattice(), b.even.visit(),
                PointSources<Spins>{b.even.view(), system->slices()});
  {
    Solver<Spins> solver(system, sources, options);
    solvers::Report report{};
    const int steps = of_an_iteration ? solver.solve(x, b).iterations : 1;
    run.time(of_an_iteration.value_or(Cost{}), [&] { report = solver.solve(x, b); }, steps);
    run.report("solver_iterations", report.iterations);
    run.check(!of_an_iteration || steps >= 50, "there are too few iterations to count");
  }

  Fermion<double, Spins> r(system->lattice(), x.odd.shape());
  system->apply(r, x);
  solvers::combine(r.even, 1, r.even, -1, b.even);
  solvers::MemberSummer summer(r.odd);
  const solvers::PerMember residuals = summer.dot(r.even, r.even) + summer.dot(r.odd, r.odd);
  for (int k = 0; k < sources; ++k) run.check(std::sqrt(residuals[k]) <= 1e-10, "the residual is over the tolerance");
}

void time_clover_cg(Run& run, const Lattice& lattice, int sources) {
  // Four hops with their clover terms and 14 passes over a vector, of which two are over the solution, in floats.
  constexpr double number_bytes = on_gpu ? 2 : 4, shared_numbers = 4 * (8 * 12 + 72);
  constexpr double flops = 4 * (1320 + 504) + 10 * spinor_reals;
  const double sites = 0.5 * static_cast<double>(lattice.volume());
  const double bytes = number_bytes * shared_numbers + sources * spinor_reals * (12 * number_bytes + 2 * sizeof(float));
  time_solve(run, light_clover(thermalised_links(lattice)), sources, {Method::cg},
             Cost{sites * bytes, sites * sources * flops});
}

template <class MakeSystem>
void add_action(Suite& suite, const std::string& action, MakeSystem make_system, const std::vector<int>& batches,
                const std::vector<Method>& methods) {
  for (const auto& [size, extents] : {std::pair{"16", Extents(4, 16)}, {"24x48", {24, 24, 24, 48}}})
    for (const int sources : batches)
      for (const Method method : methods)
        for (const Precision precision : {Precision::mixed, Precision::fp64, Precision::fp32, Precision::half}) {
          if (method == Method::automatic ? precision != Precision::mixed : precision == Precision::mixed) continue;
          if (method == Method::block_cg && sources == 1) continue;
          suite.add(fmt::format("solve/{}/{}/{}/{}/{}", action, name_of(method), name_of(precision), size, sources),
                    [=, world = suite.world()](Run& run) {
                      const GaugeField links = thermalised_links(Lattice(Execution(), world, extents));
                      time_solve(run, make_system(links), sources, {method, precision});
                    });
        }
}

}  // namespace

void add_solves(Suite& suite) {
  for (const int extent : {8, 16, 18, 24, 32})
    for (const int sources : {1, 12})
      suite.add(fmt::format("solve/clover_cg/{}/{}", extent, sources), [=, world = suite.world()](Run& run) {
        time_clover_cg(run, Lattice(Execution(), world, Extents(4, extent)), sources);
      });
  using enum Method;
  add_action(suite, "clover", light_clover, {1, 12}, {automatic, cgne, cgnr, bicgstab, bicgstab_l, gcr, block_cg});
  add_action(suite, "hisq", light_hisq, {3}, {automatic, cg, block_cg});
  add_action(suite, "mobius", light_mobius, {1}, {automatic, cgne, cgnr});
}

}  // namespace tessera::bench
