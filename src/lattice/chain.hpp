#pragma once

#include <tessera/lattice/hmc.hpp>

namespace tessera::lattice {

enum class Algorithm { heatbath, hmc };

/// Together with the lattice and the first configuration, these fix every bit of a chain.
struct ChainOptions {
  Group group;
  Couplings couplings;
  std::uint64_t seed = 1;
  std::int64_t thermalize = 100;  ///< Updates that come before the measured ones.
  bool hot_start = false;         ///< Random links and doublets instead of unit ones.
  Algorithm algorithm = Algorithm::heatbath;

  int overrelax = 4;  ///< Sweeps that follow each heatbath sweep.

  Integrator integrator = Integrator::omf4;
  double trajectory_length = 1;
  /// In a trajectory. With 0, thermalisation tunes them to an acceptance of 80% or more, and lengths vary by up to 20%.
  int steps = 0;
};

/// Throws InputError, naming the option, unless a chain can run with these.
void check_options(const ChainOptions& options, int dimensions);

/// All that a chain remembers besides its configuration.
struct ChainState {
  std::int64_t updates = 0;          ///< Done so far, thermalisation included.
  double step_size = 0;              ///< The HMC step that tuning aims at.
  std::uint64_t start_checksum = 0;  ///< Of the first configuration, if it was given.
};

/// A Markov chain of gauge and Higgs fields. To continue one, restore its `configuration` and `state`.
class Chain {
 public:
  static constexpr std::int64_t most_updates = std::int64_t{1} << 31;

  Chain(const Lattice& lattice, const ChainOptions& options);

  const ChainOptions& options() const { return options_; }
  Configuration& configuration() { return configuration_; }
  const Configuration& configuration() const { return configuration_; }
  ChainState& state() { return state_; }
  const ChainState& state() const { return state_; }
  /// Call it after writing a first configuration. The random numbers then depend on it, so that a chain which starts
  /// from another's end, with the same seed, does not fall into step with that one.
  void mark_start();
  /// The next trajectory, if the algorithm is HMC.
  Trajectory trajectory() const;

  /// What `update` measures: plaquette; rho2_i, L_phi_i, L_alpha_i; s12; polyakov_re, polyakov_im, polyakov_abs;
  /// acceptance, exp_minus_dH. Those that do not apply are left out.
  const std::vector<std::string>& observables() const { return observables_; }
  /// Makes one update and returns its measurements. Throws Error if the fields have stopped being finite.
  std::vector<double> update();

 private:
  RandomKey key(int purpose) const;
  HmcResult update_by_hmc(Hmc& hmc);

  ChainOptions options_;
  Action action_;
  Configuration configuration_;
  std::optional<Hmc> hmc_;
  ChainState state_;
  std::vector<std::string> observables_;
};

}  // namespace tessera::lattice
