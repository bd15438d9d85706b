
#include <tessera/kernels/lattice/observables.hpp>
#include <tessera/lattice/launch.hpp>
#include <tessera/lattice/observables.hpp>

namespace tessera::lattice {
namespace {

/// The trace of all plaquettes if all links were 1.
double plaquette_norm(const GaugeField& links) {
  const int dimensions = links.lattice().dimensions();
  return 0.5 * dimensions * (dimensions - 1) * colours(links.group()) * static_cast<double>(links.lattice().volume());
}

/// Plaquettes reach one time slice ahead and none back, so they share half as much as other stencils.
Visit forward_stencil(int reals_per_site) { return {.shared_bytes = reals_per_site * 8 / 2, .tiled = true}; }

template <int Doublets>
void measure_doublets(const Configuration& configuration, Observables& result) {
  const Lattice& lattice = configuration.lattice();
  const HiggsTerms<Doublets> terms{configuration.links.view<SU2<Doubles>>(), configuration.higgs.view(),
                                   static_cast<int>(result.doublets.size())};
  const Visit visit = forward_stencil(4 * (lattice.dimensions() + Doublets));
  const Vec<double, HiggsTerms<Doublets>::count> sums =
      specialised_for_dimensions(lattice, terms, [&](const auto& term) {
        return sum_over_sites<GpuBounds<Doublets == 1 ? 512 : 384, 1>>("tessera::lattice::higgs_observables", lattice,
                                                                       visit, term);
      });
  const auto sites = static_cast<double>(lattice.volume()), links = sites * lattice.dimensions();
  result.plaquette = sums[0] / plaquette_norm(configuration.links);
  for (int i = 0; i < Doublets; ++i)
    result.doublets.push_back({sums[3 * i + 1] / sites, sums[3 * i + 2] / links, sums[3 * i + 3] / links});
  if (configuration.higgs.doublets() == 2) result.s12 = sums[terms.count - 1] / sites;
}

}  // namespace

double plaquette(const GaugeField& links) {
  const Lattice& lattice = links.lattice();
  return with_group(links.group(), [&]<class G>() {
    return sum_over_sites<GpuBounds<G::colours == 3 ? 384 : 512, 1>>(
               "tessera::lattice::plaquette", lattice, forward_stencil(G::stored_reals * lattice.dimensions()),
               PlaquetteTerm<G>{links.view<G>()})[0] /
           plaquette_norm(links);
  });
}

double link_trace(const GaugeField& links) {
  const Lattice& lattice = links.lattice();
  return with_group(links.group(), [&]<class G>() {
    return sum_over_sites("tessera::lattice::link_trace", lattice, {}, LinkTraceTerm<G>{links.view<G>()})[0] /
           static_cast<double>(lattice.volume() * lattice.dimensions() * G::colours);
  });
}

std::vector<std::pair<std::string, double>> by_name(const Observables& observables) {
  std::vector<std::pair<std::string, double>> values = {{"plaquette", observables.plaquette}};
  for (int i = 0; const auto& [rho2, l_phi, l_alpha] : observables.doublets) {
    const std::string number = std::to_string(++i);
    values.insert(values.end(), {{"rho2_" + number, rho2}, {"L_phi_" + number, l_phi}, {"L_alpha_" + number, l_alpha}});
  }
  if (observables.doublets.size() == 2) values.emplace_back("s12", observables.s12.value_or(0));
  return values;
}

Observables measure(const Configuration& configuration) {
  const int doublets = configuration.higgs.doublets();
  Observables result{doublets == 0 ? plaquette(configuration.links) : 0, {}, {}};
  for (int pair = 0; pair < doublets / 2; ++pair) measure_doublets<2>(configuration, result);
  if (doublets % 2 != 0) measure_doublets<1>(configuration, result);
  return result;
}

}  // namespace tessera::lattice
