// The smeared links of improved staggered fermions. They hold no staggered phases and no boundary signs.
#pragma once

#include <tessera/kernels/dirac/fattening.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

/// A complex 3x3 matrix on each link of a four-dimensional lattice: four components of 18 reals, with their ghosts.
class LinkMatrices : public lattice::Field<double> {
 public:
  /// Zeros, which may have another number of components.
  LinkMatrices(const lattice::Lattice& lattice, const std::string& label, int components = 4);
  /// A copy of su3 links.
  explicit LinkMatrices(const lattice::GaugeField& links);

  lattice::GeneralView matrices() const { return {view<18>()}; }
};

/// The weighted sum of paths from x to x + mu, for unitary links.
LinkMatrices fat_links(const LinkMatrices& unitary, const PathWeights& weights);
/// weight U_mu(x) U_mu(x + mu) U_mu(x + 2 mu)
LinkMatrices long_links(const LinkMatrices& links, double weight);
/// Replaces V by V (V^dagger V)^(-1/2). A singular V gets one of the unitary matrices nearest to it.
void project_to_u3(LinkMatrices& links);

struct ImprovedLinks {
  LinkMatrices fat;
  LinkMatrices naik;  ///< The long links: `naik_weight` times matrices of U(3).
  double naik_weight;
};

ImprovedLinks asqtad_links(const lattice::GaugeField& links, double tadpole = 1);
ImprovedLinks hisq_links(const lattice::GaugeField& links, double naik_epsilon = 0);

/// These throw InputError, naming the cause, if the functions above would.
void check_staggered_links(const lattice::GaugeField& links);
void check_tadpole(double tadpole);
void check_naik_epsilon(double naik_epsilon);

}  // namespace tessera::dirac
