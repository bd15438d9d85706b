#include <tessera/core/error.hpp>
#include <tessera/kernels/lattice/molecular_dynamics.hpp>
#include <tessera/lattice/hmc.hpp>
#include <tessera/lattice/launch.hpp>

#include <cmath>
#include <limits>

namespace tessera::lattice {
namespace {

struct Stage {
  double kick, drift;
};

/// One step, without its last kick, which equals its first.
std::vector<Stage> stages(Integrator integrator) {
  if (integrator == Integrator::leapfrog) return {{0.5, 1}};
  constexpr double lambda = 0.1931833275037836;
  if (integrator == Integrator::omf2) return {{lambda, 0.5}, {1 - 2 * lambda, 0.5}};
  constexpr double kick1 = 0.08398315262876693, kick2 = 0.6822365335719091, kick3 = 0.5 - kick1 - kick2;
  constexpr double drift1 = 0.2539785108410595, drift2 = -0.03230286765269967, drift3 = 1 - 2 * (drift1 + drift2);
  return {{kick1, drift1}, {kick2, drift2}, {kick3, drift3}, {kick3, drift2}, {kick2, drift1}};
}

Configuration like(const Configuration& model) {
  return {model.lattice(), model.links.group(), model.higgs.doublets()};
}

FieldShape link_momentum_shape(const GaugeField& links) {
  return {.reals = with_group(links.group(), [&]<class G>() { return G::generators; }),
          .components = links.lattice().dimensions()};
}

template <class G>
Momenta<G> momenta(const Field<double>& of_links, const Field<double>& of_doublets) {
  return {of_links.view<G::generators>(), of_doublets.view<4>()};
}

}  // namespace

Hmc::Hmc(const Configuration& model, Action action)
    : action_(std::move(action)),
      copies_{like(model), like(model)},
      link_momenta_(model.lattice(), link_momentum_shape(model.links), "tessera::lattice::link_momenta"),
      doublet_momenta_(model.lattice(), model.higgs.field().shape(), "tessera::lattice::doublet_momenta") {}

void Hmc::check_fits(const Configuration& configuration) const {
  const Configuration& own = copies_[0];
  if (configuration.lattice() != own.lattice() || configuration.links.group() != own.links.group() ||
      configuration.higgs.doublets() != own.higgs.doublets())
    throw InputError("this Hmc was made for another lattice, group or number of doublets");
}

void Hmc::refresh_momenta(const RandomKey& key) {
  const Configuration& model = copies_[0];
  with_group(model.links.group(), [&]<class G>() {
    for_each_site("tessera::lattice::refresh_momenta", model.lattice(), {},
                  RefreshMomenta<G>{momenta<G>(link_momenta_, doublet_momenta_), model.higgs.doublets(), key});
  });
}

double Hmc::energy(const Configuration& configuration) const {
  check_fits(configuration);
  return with_group(configuration.links.group(), [&]<class G>() {
    const EnergyDensity<G> term{action_.on<G>(configuration), momenta<G>(link_momenta_, doublet_momenta_)};
    return sum_over_sites<GpuBounds<256, 1>>("tessera::lattice::energy", configuration.lattice(),
                                             stencil_visit(configuration), term)[0];
  });
}

void Hmc::kick_and_drift(const Configuration& from, Configuration& to, double kick, double drift) {
  check_fits(from);
  check_fits(to);
  if (&from == &to) throw InputError("a step of molecular dynamics cannot write to the configuration that it reads");
  with_group(from.links.group(), [&]<class G>() {
    const KickAndDrift<G> kernel{action_.on<G>(from),
                                 momenta<G>(link_momenta_, doublet_momenta_),
                                 to.links.view<G>(),
                                 to.higgs.view(),
                                 kick,
                                 drift};
    specialised_for_dimensions(from.lattice(), kernel, [&](const auto& specialised) {
      update_sites<GpuBounds<64, G::colours == 3 ? 4 : 8>>("tessera::lattice::kick_and_drift", from.lattice(),
                                                           stencil_visit(from), specialised, {}, to.links.field(),
                                                           to.higgs.field());
    });
  });
}

const Configuration& Hmc::integrate(const Configuration& start, const Trajectory& trajectory) {
  if (trajectory.steps < 1) throw InputError("a trajectory needs at least 1 step, not {}", trajectory.steps);
  const double step_size = trajectory.length / trajectory.steps;
  const Configuration* now = &start;
  const auto advance = [&](double kick, double drift) {
    Configuration& next = copies_[now == copies_.data() ? 1 : 0];
    kick_and_drift(*now, next, kick * step_size, drift * step_size);
    now = &next;
  };
  const std::vector<Stage> scheme = stages(trajectory.integrator);
  double postponed_kick = 0;
  for (int step = 0; step < trajectory.steps; ++step) {
    for (const Stage& stage : scheme) advance(stage.kick + std::exchange(postponed_kick, 0), stage.drift);
    postponed_kick = scheme[0].kick;
  }
  advance(postponed_kick, 0);
  return *now;
}

HmcResult Hmc::update(Configuration& configuration, const Trajectory& trajectory, const RandomKey& key) {
  refresh_momenta(key);
  const double initial_energy = energy(configuration);
  const Configuration& end = integrate(configuration, trajectory);
  const double change = energy(end) - initial_energy;
  const double delta_h = std::isfinite(change) ? change : std::numeric_limits<double>::infinity();
  // Streams 0 and 1 hold the momenta.
  const Doubles uniform = Random(key, Integers{}).stream(2).uniforms(0)[0];
  const bool accepted = lane(logarithm(uniform), 0) < -delta_h;
  if (accepted) configuration.copy_from(end);
  return {delta_h, accepted};
}

}  // namespace tessera::lattice
