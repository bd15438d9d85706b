// Thermalises a small SU(3) field, and prints its plaquette and the pion's effective mass.
#include <tessera/core/runtime.hpp>
#include <tessera/dirac/propagator.hpp>
#include <tessera/lattice/chain.hpp>
#include <tessera/lattice/observables.hpp>

#include <fmt/format.h>

#include <cmath>

int main() try {
  using namespace tessera;
  const Runtime runtime;  // not needed in a program that starts MPI and Kokkos itself
  const lattice::Lattice grid(Execution(), runtime.world(), {4, 4, 4, 16});

  lattice::Chain chain(grid, {.group = lattice::Group::su3, .couplings = {.beta = 5.7}, .seed = 42});
  while (chain.state().updates < 50) chain.update();
  const lattice::GaugeField& links = chain.configuration().links;

  const double plaquette = lattice::plaquette(links);
  const std::vector<double> pion = dirac::wilson_correlators(links, {.action = {.mass = -0.5}}).pion;
  if (!runtime.world().is_root()) return 0;
  fmt::print("plaquette {:.6f}\n", plaquette);
  for (int t = 0; t < 7; ++t) fmt::print("t = {}: m_eff = {:.4f}\n", t, std::log(pion[t] / pion[t + 1]));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
