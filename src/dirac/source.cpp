#include <tessera/core/error.hpp>
#include <tessera/dirac/source.hpp>
#include <tessera/kernels/dirac/sources.hpp>
#include <tessera/lattice/launch.hpp>

#include <fmt/ranges.h>

namespace tessera::dirac {
namespace {

using ColourMatrices = StaggeredFermion<double>;
constexpr int colours = 3;
/// Keeps the noise apart from the numbers of a Markov chain with the same seed.
constexpr std::uint16_t noise_purpose = 0x5a32;

/// out = a addend + b (the hops of `in` along the directions from `first` to before `end`)
void hop(const lattice::GaugeField& links, ColourMatrices& out, double a, const ColourMatrices& addend, double b,
         const ColourMatrices& in, int first, int end) {
  for (const Parity to : {Parity::even, Parity::odd}) {
    const auto& neighbours = in[opposite(to)];
    const ColourHop kernel{
        links.view<lattice::SU3<Doubles>>(), out[to].view(), addend[to].view(), neighbours.view(), a, b, first, end};
    apply_stencil("tessera::dirac::smear_source", links.lattice(), out[to].visit(), kernel, {opposite(to)},
                  neighbours.field());
  }
}

/// psi = (1 + k Laplacian)^steps psi, with the covariant Laplacian of space.
void smear(const lattice::GaugeField& links, ColourMatrices& psi, double k, int steps) {
  ColourMatrices next(links.lattice(), colours);
  for (int step = 0; step < steps; ++step, std::swap(psi, next)) hop(links, next, 1 - 6 * k, psi, k, psi, 0, 3);
}

/// The same with steps of two links. Along one direction that Laplacian is the square of the hop, minus 4.
void smear_with_two_links(const lattice::GaugeField& links, ColourMatrices& psi, double k, int steps) {
  ColourMatrices next(links.lattice(), colours), halfway(links.lattice(), colours);
  for (int step = 0; step < steps; ++step, std::swap(psi, next)) {
    for (int mu = 0; mu < 3; ++mu) {
      hop(links, halfway, 0, psi, 1, psi, mu, mu + 1);
      hop(links, next, mu == 0 ? 1 - 12 * k : 1, mu == 0 ? psi : next, k, halfway, mu, mu + 1);
    }
  }
}

void complete_gaussian(Source& source) {
  constexpr double widest = 1000;
  if (!source.width) throw InputError("a gaussian source needs a value for source-width");
  const double width = *source.width;
  if (!(width > 0 && width <= widest))
    throw InputError("source-width is {}; it must be above 0, and at most {}", width, widest);
  const int steps = source.steps.value_or(std::max(1, static_cast<int>(std::ceil(3 * width * width))));
  // With fewer steps, the shortest waves would grow.
  if (const int least = static_cast<int>(1.5 * width * width) + 1; steps < least)
    throw InputError("source-steps is {}; a width of {} needs at least {}", steps, width, least);
  source.steps = steps;
}

}  // namespace

std::string to_string(SourceType type) {
  constexpr std::array names = {"point", "wall", "z2", "gaussian"};
  return names.at(static_cast<int>(type));
}

Source with_defaults(Source source, const lattice::Extents& extents) {
  if (extents.size() != source.site.size())
    throw InputError("fermions need a lattice of 4 dimensions, not {}", extents.size());
  for (int mu = 0; mu < 4; ++mu)
    if (source.site.at(mu) < 0 || source.site.at(mu) >= extents[mu])
      throw InputError("the source {} is outside the lattice {}; coordinates count from 0", fmt::join(source.site, ","),
                       lattice::to_string(extents));
  Source::for_each_parameter(source, [&](const std::string& name, const auto& value) {
    if (const SourceType owner = name == "seed" ? SourceType::z2 : SourceType::gaussian; value && source.type != owner)
      throw InputError("{} is {}, but it is for a {} source, and source-type is {}", name, *value, to_string(owner),
                       to_string(source.type));
  });
  if (source.type == SourceType::z2) source.seed = source.seed.value_or(1);
  if (source.type == SourceType::gaussian) complete_gaussian(source);
  return source;
}

StaggeredFermion<double> colour_sources(const lattice::GaugeField& links, const Source& source, bool staggered) {
  const lattice::Lattice& lattice = links.lattice();
  if (links.group() != lattice::Group::su3)
    throw InputError("fermions need su3 links, not {}", lattice::to_string(links.group()));
  const Source full = with_defaults(source, lattice.extents());
  const int spacing = staggered ? 2 : 1;
  const bool fills_slice = full.type == SourceType::wall || full.type == SourceType::z2;

  ColourMatrices psi(lattice, colours);
  for (const auto* half : {&psi.even, &psi.odd})
    for_each_site("tessera::dirac::source", lattice, half->visit(),
                  SourceOnSlice{half->view(), full.centre(), fills_slice ? spacing : 0, full.seed.has_value(),
                                RandomKey{.seed = full.seed.value_or(0), .purpose = noise_purpose}});
  if (full.width && full.steps)
    (staggered ? smear_with_two_links : smear)(links, psi, std::pow(*full.width / spacing, 2) / 4 / *full.steps,
                                               *full.steps);
  return psi;
}

}  // namespace tessera::dirac
