#include <tessera/core/error.hpp>
#include <tessera/lattice/chain.hpp>
#include <tessera/lattice/observables.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <algorithm>
#include <cmath>

namespace tessera::lattice {
namespace {

constexpr int most_sweeps = 1000, most_steps = 100'000;

/// The passes of one update. Overrelaxation and warm-up sweeps count up from theirs.
enum Purpose { main_pass, hot_links, hot_doublets, extra_sweeps, jitter = extra_sweeps + most_sweeps };

struct Measurements {
  Observables local;
  std::complex<double> polyakov;
  HmcResult hmc;
};

/// Calls `visit` with the name and value of each observable that applies to a chain.
template <class Visitor>
void list(const ChainOptions& options, const Measurements& m, const Visitor& visit) {
  for (const auto& [name, value] : by_name(m.local)) visit(name, value);
  visit("polyakov_re", m.polyakov.real());
  if (options.group != Group::su2) visit("polyakov_im", m.polyakov.imag());
  visit("polyakov_abs", std::abs(m.polyakov));
  if (options.algorithm != Algorithm::hmc) return;
  visit("acceptance", m.hmc.accepted ? 1 : 0);
  visit("exp_minus_dH", std::exp(-m.hmc.delta_h));
}

ChainOptions checked(const ChainOptions& options, int dimensions) {
  check_options(options, dimensions);
  return options;
}

}  // namespace

void check_options(const ChainOptions& options, int dimensions) {
  const auto check_range = [](const char* name, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) throw InputError("{} is {}; it must be from 0 to {}", name, value, most);
  };
  check_couplings(options.couplings, dimensions);
  check_doublets(options.group, std::ssize(options.couplings.doublets));
  check_range("thermalize", options.thermalize, Chain::most_updates);
  check_range("overrelax", options.overrelax, most_sweeps);
  check_range("steps", options.steps, most_steps);
  if (!(options.trajectory_length > 0 && options.trajectory_length <= 1000))
    throw InputError("the trajectory length is {}; it must be above 0 and at most 1000", options.trajectory_length);
}

Chain::Chain(const Lattice& lattice, const ChainOptions& options)
    : options_(checked(options, lattice.dimensions())),
      action_(lattice, options.couplings),
      configuration_(lattice, options.group, static_cast<int>(options.couplings.doublets.size())) {
  if (options.hot_start) {
    configuration_.links.randomise(key(hot_links));
    configuration_.higgs.randomise(key(hot_doublets));
  }
  if (options.algorithm == Algorithm::hmc) {
    hmc_.emplace(configuration_, action_);
    // A cautious first guess. The error of H grows as the square root of the volume.
    const bool fourth_order = options.integrator == Integrator::omf4;
    const auto volume = static_cast<double>(lattice.volume());
    state_.step_size = fourth_order ? 0.6 * std::pow(volume, -0.125) : 0.3 * std::pow(volume, -0.25);
  }
  Measurements blank{};
  blank.local.doublets.resize(options.couplings.doublets.size());
  list(options_, blank, [&](const std::string& name, double /*value*/) { observables_.push_back(name); });
}

void Chain::mark_start() { state_.start_checksum = checksum(configuration_); }

RandomKey Chain::key(int purpose) const {
  return {options_.seed ^ state_.start_checksum, static_cast<std::uint32_t>(state_.updates),
          static_cast<std::uint16_t>(purpose)};
}

Trajectory Chain::trajectory() const {
  const double length = options_.trajectory_length;
  if (options_.steps > 0) return {options_.integrator, length, options_.steps};
  const double steps = std::ceil(length / state_.step_size);
  if (!(steps <= most_steps))
    throw Error("HMC needs over {} steps a trajectory; shorten it, or use the heatbath", most_steps);
  // A fixed length would bring some modes back to where they began.
  const double stretch = 0.8 + 0.4 * lane(Random(key(jitter), Integers{}).uniforms(0)[0], 0);
  // Tuning must see the step size itself: acceptance can jump from one whole number of steps to the next.
  return {options_.integrator, stretch * (state_.updates < options_.thermalize ? steps * state_.step_size : length),
          static_cast<int>(steps)};
}

HmcResult Chain::update_by_hmc(Hmc& hmc) {
  // Far from equilibrium dH grows as the volume, and no trajectory of a usual step would be accepted.
  constexpr int warm_up_sweeps = 20;
  if (state_.updates == 0)
    for (int sweep = 0; sweep < warm_up_sweeps; ++sweep) heatbath(configuration_, action_, key(extra_sweeps + sweep));

  const HmcResult result = hmc.update(configuration_, trajectory(), key(main_pass));
  if (state_.updates < options_.thermalize) {
    // Robbins-Monro: ever smaller corrections towards the wanted mean acceptance.
    constexpr double wanted = 0.8;
    const double acceptance = std::min(1.0, std::exp(-result.delta_h));
    const double gain = std::pow(1 + static_cast<double>(state_.updates) / 4, -0.8);
    state_.step_size = std::min(options_.trajectory_length, state_.step_size * std::exp(gain * (acceptance - wanted)));
  }
  return result;
}

std::vector<double> Chain::update() {
  if (state_.updates >= most_updates) throw Error("the chain has reached the limit of {} updates", most_updates);
  HmcResult hmc_result{};
  if (hmc_) {
    hmc_result = update_by_hmc(*hmc_);
  } else {
    heatbath(configuration_, action_, key(main_pass));
    for (int sweep = 0; sweep < options_.overrelax; ++sweep)
      overrelax(configuration_, action_, key(extra_sweeps + sweep));
  }
  ++state_.updates;

  const Measurements measurements{measure(configuration_), polyakov_loop(configuration_.links), hmc_result};
  std::vector<double> values;
  list(options_, measurements, [&](const std::string& name, double value) {
    if (!std::isfinite(value) && name != "exp_minus_dH")
      throw Error("{} is {} after update {}; the couplings may leave the action unbounded", name, value,
                  state_.updates);
    values.push_back(value);
  });
  return values;
}

}  // namespace tessera::lattice
