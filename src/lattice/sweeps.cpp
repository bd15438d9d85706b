#include <tessera/kernels/lattice/doublet_update.hpp>
#include <tessera/kernels/lattice/link_update.hpp>
#include <tessera/lattice/launch.hpp>
#include <tessera/lattice/sweeps.hpp>

namespace tessera::lattice {
namespace {

/// The links that a pass over one colour changes.
HaloPart links_of_colour(int colour) {
  std::uint32_t directions = 0;
  for (int corner = 0; corner < 16; ++corner)
    directions |= static_cast<std::uint32_t>(coloured_direction(colour, corner)) << 2 * corner;
  return {Parity::both, directions};
}

template <class LinkRule, class DoubletRule>
void sweep(const std::string& label, Configuration& configuration, const Action& action, const LinkRule& link_rule,
           const DoubletRule& doublet_rule) {
  const Lattice& lattice = configuration.lattice();
  with_group(configuration.links.group(), [&]<class G>() {
    using Bounds = GpuBounds<128, G::colours == 3 ? 3 : 4>;
    Visit visit = stencil_visit(configuration);
    visit.tiled = G::colours < 3;
    for (int colour = 0; colour < link_colours; ++colour) {
      const LinkUpdate<G, LinkRule> kernel{action.on<G>(configuration), link_rule, colour};
      update_sites<Bounds>(label + "_links", lattice, visit, kernel, links_of_colour(colour),
                           configuration.links.field());
    }
  });
  if (configuration.higgs.doublets() == 0) return;
  for (const Parity parity : {Parity::even, Parity::odd}) {
    const DoubletUpdate<DoubletRule> kernel{action.on<SU2<Doubles>>(configuration), doublet_rule};
    update_sites<GpuBounds<128, 4>>(label + "_doublets", lattice, stencil_visit(configuration, parity), kernel, {},
                                    configuration.higgs.field());
  }
}

}  // namespace

void heatbath(Configuration& configuration, const Action& action, const RandomKey& key) {
  sweep("tessera::lattice::heatbath", configuration, action, Heatbath{key}, DoubletHeatbath{key});
}

void overrelax(Configuration& configuration, const Action& action, const RandomKey& key) {
  sweep("tessera::lattice::overrelax", configuration, action, Overrelaxation{}, DoubletOverrelaxation{key});
}

}  // namespace tessera::lattice
