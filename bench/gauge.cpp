#include "harness.hpp"

#include <tessera/lattice/chain.hpp>
#include <tessera/lattice/observables.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <fmt/format.h>

namespace tessera::bench {
namespace {

using namespace lattice;

/// A point whose plaquette is known from long chains.
struct Theory {
  Group group;
  Couplings couplings;
  double plaquette;
  double bytes_per_site;
};

struct Ensemble {
  Theory theory;
  Lattice lattice;
  Action action{lattice, theory.couplings};
  Configuration fields{lattice, theory.group, static_cast<int>(theory.couplings.doublets.size())};
  std::uint32_t sweeps = 0;

  Ensemble(Theory which, const Communicator& world, int extent)
      : theory(std::move(which)), lattice(Execution(), world, Extents(4, extent)) {
    while (sweeps < 16) heatbath(fields, action, next_key());
  }
  RandomKey next_key() { return {1, sweeps++}; }
  /// Reading or writing all fields `passes` times.
  Cost cost(double passes, double flops_per_site) const {
    const auto sites = static_cast<double>(lattice.volume());
    return {passes * theory.bytes_per_site * sites, flops_per_site * sites};
  }
  void check_equilibrium(Run& run, double measured) const {
    run.check(std::abs(measured - theory.plaquette) < 0.012,
              fmt::format("the plaquette is {}, not {}", measured, theory.plaquette));
  }
};

// A sweep reads all links once for each of the four colours and writes them once. Flops count whole matrix products.
constexpr double su3_product = 198, su2_product = 28, link_sweep_passes = 5;

void time_plaquette(Run& run, Ensemble& ensemble) {
  double value = 0;
  run.time(ensemble.cost(1, 6 * (2 * su3_product + 36)), [&] { value = plaquette(ensemble.fields.links); });
  ensemble.check_equilibrium(run, value);
}

void time_heatbath(Run& run, Ensemble& ensemble, double passes, double flops) {
  const std::uint64_t before = checksum(ensemble.fields);
  run.time(ensemble.cost(passes, flops), [&] { heatbath(ensemble.fields, ensemble.action, ensemble.next_key()); });
  ensemble.check_equilibrium(run, plaquette(ensemble.fields.links));
  run.check(checksum(ensemble.fields) != before, "the fields did not change");
}

void time_overrelaxation(Run& run, Ensemble& ensemble) {
  const double before = plaquette(ensemble.fields.links), trace_before = link_trace(ensemble.fields.links);
  run.time(ensemble.cost(link_sweep_passes, 4 * 14 * su3_product),
           [&] { overrelax(ensemble.fields, ensemble.action, ensemble.next_key()); });
  run.check(std::abs(plaquette(ensemble.fields.links) - before) < 1e-12, "the action changed");
  run.check(link_trace(ensemble.fields.links) != trace_before, "the links did not change");
}

void time_observables(Run& run, Ensemble& ensemble) {
  Observables values;
  run.time(ensemble.cost(1, 16 * su2_product + 120), [&] { values = measure(ensemble.fields); });
  ensemble.check_equilibrium(run, values.plaquette);
  const auto [rho2, l_phi, l_alpha] = values.doublets.at(0);
  run.check(std::abs(rho2 - 1.357) + std::abs(l_phi - 0.195) + std::abs(l_alpha - 0.134) < 0.04,
            "the doublet is off its known averages");
}

void time_leapfrog_step(Run& run, Ensemble& ensemble) {
  Hmc hmc(ensemble.fields, ensemble.action);
  Configuration other(ensemble.lattice, Group::su2, 1);
  Configuration *from = &ensemble.fields, *to = &other;
  const auto advance = [&](double kick, double drift) {
    hmc.kick_and_drift(*from, *to, kick, drift);
    std::swap(from, to);
  };
  constexpr double step = 0.02, momentum_share = 128.0 / 160;
  hmc.refresh_momenta(ensemble.next_key());
  const double energy = hmc.energy(*from), rho2 = measure(*from).doublets.at(0).rho2;
  advance(step / 2, step);
  run.time(ensemble.cost(2 + 2 * momentum_share, 68 * su2_product), [&] { advance(step, step); });
  advance(step / 2, 0);
  run.check(std::abs(hmc.energy(*from) / energy - 1) < 1e-4, "the energy is not conserved");
  run.check(measure(*from).doublets.at(0).rho2 != rho2, "the fields did not change");
}

}  // namespace

void add_gauge(Suite& suite) {
  const auto add = [&](const std::string& name, const Theory& theory,
                       const std::function<void(Run&, Ensemble&)>& body) {
    for (const int extent : {8, 16, 18, 24, 32, 48}) {
      suite.add(fmt::format("{}/{}", name, extent), [=, world = suite.world()](Run& run) {
        Ensemble ensemble(theory, world, extent);
        body(run, ensemble);
      });
    }
  };
  const Theory su3{Group::su3, {6.0}, 0.5937, 384}, higgs{Group::su2, {2.25, {{0.2, 0.5}}}, 0.5868, 160};
  add("gauge/plaquette", su3, time_plaquette);
  add("gauge/heatbath", su3,
      [](Run& run, Ensemble& on) { time_heatbath(run, on, link_sweep_passes, 4 * 14 * su3_product); });
  add("gauge/overrelax", su3, time_overrelaxation);
  add("higgs/observables", higgs, time_observables);
  // The doublets add a reading of all fields for each parity.
  add("higgs/heatbath", higgs,
      [](Run& run, Ensemble& on) { time_heatbath(run, on, link_sweep_passes + 2, 68 * su2_product); });
  add("higgs/hmc_step", higgs, time_leapfrog_step);
}

}  // namespace tessera::bench
