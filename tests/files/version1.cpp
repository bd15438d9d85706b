// version1.h5 stays as it is, so that files of that version stay readable. It was written by
//   tessera generate --lattice 2x4x2 --beta 2 --kappa 0.2,0.1 --eta 0.5,0.4 --mu 0.1 --thermalize 2 --updates 3
// and the values here were computed from its arrays with h5py and NumPy.
#include "io/scratch.hpp"
#include "support/world.hpp"

#include <tessera/lattice/ensemble.hpp>
#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <catch2/matchers/catch_matchers_floating_point.hpp>

using namespace tessera;
using namespace tessera::lattice;
using namespace tessera::test;
using Catch::Matchers::WithinAbs;

TEST_CASE("a file of format version 1 is read and resumed") {
  static constexpr char fixture[] =
#include "version1.inc"
      ;
  const Folder folder;
  const std::string path = folder / "version1.h5";
  put(path, std::string(fixture, sizeof fixture - 1));

  const Configuration configuration = load_configuration(Execution(), world(), path);
  const Observables observables = measure(configuration);
  CHECK(configuration.lattice().extents() == Extents{2, 4, 2});
  CHECK_THAT(observables.plaquette, WithinAbs(0.5572608551962545, 1e-14));
  CHECK_THAT(observables.doublets.at(1).l_phi, WithinAbs(0.1364642446249457, 1e-14));

  const Couplings couplings{2, {{0.2, 0.5}, {0.1, 0.4}}, Mixing{.mu = 0.1}};
  const ChainOptions chain{.group = Group::su2, .couplings = couplings, .thermalize = 2, .overrelax = 4};
  EnsembleOptions options{.chain = chain, .updates = 3, .output = path, .resume = true};
  CHECK_THAT(run_ensemble(configuration.lattice(), options).observables.at(0).second.mean,
             WithinAbs(0.5382077466988723, 1e-14));
  options.updates = 5;
  const EnsembleSummary extended = run_ensemble(configuration.lattice(), options);
  CHECK(extended.first == 5);
  CHECK(extended.last == 7);
}
