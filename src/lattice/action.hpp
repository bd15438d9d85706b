#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::lattice {

/// See docs/conventions.md for the action.
struct Couplings {
  double beta;
  std::vector<Doublet> doublets = {};
  std::optional<Mixing> mixing = {};  ///< Only for two doublets.
};

/// Throws InputError if a coupling is not finite, or the action is not bounded from below.
void check_couplings(const Couplings& couplings, int dimensions);

/// The Wilson gauge action with any number of Higgs doublets.
class Action {
 public:
  Action(const Lattice& lattice, const Couplings& couplings);

  const Couplings& couplings() const { return couplings_; }

  /// What kernels work with. G must be the type that `with_group` gives.
  template <class G>
  GaugeHiggs<G> on(const Configuration& configuration) const {
    check_fits(configuration);
    return {configuration.links.view<G>(),
            configuration.higgs.view(),
            couplings_.beta,
            doublets_.data(),
            configuration.higgs.doublets(),
            couplings_.mixing.has_value(),
            couplings_.mixing.value_or(Mixing{})};
  }

 private:
  void check_fits(const Configuration& configuration) const;

  Couplings couplings_;
  Kokkos::View<Doublet*> doublets_;
};

/// For kernels that read the links and doublets around a site.
Visit stencil_visit(const Configuration& configuration, Parity parity = Parity::both);

}  // namespace tessera::lattice
