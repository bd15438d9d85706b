#include <tessera/core/error.hpp>
#include <tessera/lattice/action.hpp>

#include <cmath>

namespace tessera::lattice {
namespace {

void check_size(const std::string& name, double value) {
  constexpr double limit = 1e9;
  if (!(std::abs(value) <= limit))
    throw InputError("{} is {}; it must be a number of size up to {:g}", name, value, limit);
}

/// Scans the directions in which two constant or staggered doublets can grow, at r1 + r2 = 1, for one where the action
/// goes to minus infinity or stays flat.
void check_bounded(const Doublet& first, const Doublet& second, const Mixing& mixing, int dimensions) {
  constexpr int steps = 256;
  // A flat direction can lie between the steps, where the quartic terms cancel only this far.
  constexpr double cancellation = 2e-4;
  for (int i = 0; i <= steps; ++i) {
    const double r1 = std::pow(std::sin(std::numbers::pi / 2 * i / steps), 2), r2 = 1 - r1;
    for (int j = -steps; j <= steps; ++j) {
      const double s = std::sqrt(r1 * r2) * j / steps, own = first.eta * r1 * r1 + second.eta * r2 * r2;
      const double hopping = 2 * dimensions * std::abs(first.kappa * r1 + second.kappa * r2);
      const double quadratic = (1 - 2 * first.eta) * r1 + (1 - 2 * second.eta) * r2 + 2 * mixing.mu * s - hopping;
      // The potential is linear in p^2, so its least value is at an end of that range.
      for (const double p2 : {0.0, std::max(0.0, r1 * r2 - s * s)}) {
        const double quartic = own + mixing_potential({0, mixing.xi}, r1, r2, s, p2);
        if (quartic < -1e-14 * own || (quartic <= cancellation * own && quadratic <= 0))
          throw InputError(
              "eta, mu and xi leave the potential unbounded from below, or very nearly, where r1 : r2 : s = {:.2f} : "
              "{:.2f} : {:.2f}; raise eta",
              r1, r2, s);
      }
    }
  }
}

}  // namespace

void check_couplings(const Couplings& couplings, int dimensions) {
  check_size("beta", couplings.beta);
  for (const auto& [kappa, eta] : couplings.doublets) {
    check_size("kappa", kappa);
    check_size("eta", eta);
    if (eta < 0) throw InputError("eta is {}; the action is bounded from below only if it is 0 or more", eta);
    if (eta == 0 && 2 * dimensions * std::abs(kappa) >= 1)
      throw InputError("kappa is {} with eta = 0; the action is then bounded from below only if |kappa| < {:.6g}",
                       kappa, 0.5 / dimensions);
  }
  if (!couplings.mixing) return;
  if (couplings.doublets.size() != 2)
    throw InputError("mu and xi need two doublets, not {}", couplings.doublets.size());
  check_size("mu", couplings.mixing->mu);
  for (const double xi : couplings.mixing->xi.values) check_size("xi", xi);
  check_bounded(couplings.doublets[0], couplings.doublets[1], *couplings.mixing, dimensions);
}

Action::Action(const Lattice& lattice, const Couplings& couplings)
    : couplings_(couplings), doublets_("tessera::lattice::couplings", couplings.doublets.size()) {
  check_couplings(couplings, lattice.dimensions());
  Kokkos::deep_copy(doublets_,
                    Kokkos::View<const Doublet*, Kokkos::HostSpace>(couplings.doublets.data(), doublets_.size()));
}

void Action::check_fits(const Configuration& configuration) const {
  if (std::cmp_not_equal(configuration.higgs.doublets(), doublets_.size()))
    throw InputError("the action has {} doublets, but the configuration has {}", doublets_.size(),
                     configuration.higgs.doublets());
}

Visit stencil_visit(const Configuration& configuration, Parity parity) {
  const FieldShape &links = configuration.links.field().shape(), &higgs = configuration.higgs.field().shape();
  return {.parity = parity, .shared_bytes = 8 * (links.reals * links.components + higgs.reals * higgs.components)};
}

}  // namespace tessera::lattice
