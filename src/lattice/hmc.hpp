#pragma once

#include <tessera/lattice/action.hpp>

#include <array>

namespace tessera::lattice {

/// Leapfrog, and the second- and fourth-order schemes of Omelyan, Mryglod and Folk: 1, 2 and 5 forces a step.
enum class Integrator { leapfrog, omf2, omf4 };

struct Trajectory {
  Integrator integrator;
  double length;  ///< A negative one runs backwards.
  int steps;
};

struct HmcResult {
  double delta_h;  ///< Infinite if the integration blew up.
  bool accepted;
};

/// Hybrid Monte Carlo. It holds the momenta and two copies of the fields.
class Hmc {
 public:
  /// `model` only gives the lattice, the group and the number of doublets.
  Hmc(const Configuration& model, Action action);

  /// New momenta, one trajectory, and the Metropolis test. No two updates of a chain may be given the same key.
  HmcResult update(Configuration& configuration, const Trajectory& trajectory, const RandomKey& key);

  void refresh_momenta(const RandomKey& key);
  /// H = p^2 / 2 + S with the present momenta.
  double energy(const Configuration& configuration) const;
  /// Moves the momenta along a trajectory, and returns its end, which is valid until the next one.
  const Configuration& integrate(const Configuration& start, const Trajectory& trajectory);
  /// The one operation of all integrators: p += kick force(from), and then `to` is `from` moved by drift p.
  void kick_and_drift(const Configuration& from, Configuration& to, double kick, double drift);

  /// The coefficients of the generators T_a, and the momenta of the doublets' reals.
  Field<double>& link_momenta() { return link_momenta_; }
  Field<double>& doublet_momenta() { return doublet_momenta_; }

 private:
  void check_fits(const Configuration& configuration) const;

  Action action_;
  std::array<Configuration, 2> copies_;
  Field<double> link_momenta_, doublet_momenta_;
};

}  // namespace tessera::lattice
