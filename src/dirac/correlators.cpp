#include <tessera/core/error.hpp>
#include <tessera/dirac/correlators.hpp>
#include <tessera/kernels/dirac/contractions.hpp>
#include <tessera/lattice/time_slices.hpp>

#include <fmt/ranges.h>

namespace tessera::dirac {
namespace {

constexpr std::array meson_names = {"a0",   "rho_x",  "rho_y",  "b1_z", "rho_z",  "b1_y", "b1_x", "pion2",
                                    "a0_2", "rho2_x", "rho2_y", "a1_z", "rho2_z", "a1_y", "a1_x", "pion"};
constexpr std::array staggered_meson_names = {"pion", "rho_x", "rho_y", "rho2_z", "rho_z", "rho2_y", "rho2_x", "pion2"};

enum class Statistics { boson, fermion };

template <int Spins>
PropagatorView<Spins> view_of(const Propagator<Spins>& quark, Parity parity) {
  return {quark.columns[parity].field().raw()};
}

template <int Spins>
void check_pair(const Propagator<Spins>& a, const Propagator<Spins>& b) {
  for (const Propagator<Spins>* quark : {&a, &b})
    if (const int columns = quark->columns.even.shape().spinors(); columns != 3 * Spins)
      throw InputError("a propagator has {} columns; it must have {}", columns, 3 * Spins);
  if (a.lattice() != b.lattice() || a.action.time_boundary != b.action.time_boundary)
    throw InputError("propagators must have the same lattice and time boundary to be contracted");
  if (a.source.site != b.source.site)
    throw InputError("propagators from the sources {} and {} cannot be contracted", fmt::join(a.source.site, ","),
                     fmt::join(b.source.site, ","));
}

/// Contracts each site once, with the kernel `density(out, parity)`, and sums the result for each momentum. A kernel
/// runs on each of `threads` members of a site.
template <int Spins, std::size_t Channels, class MakeKernel>
Correlators correlate(const Propagator<Spins>& quark, const std::array<const char*, Channels>& names,
                      Statistics statistics, const std::vector<Momentum>& momenta, int threads,
                      const MakeKernel& density) {
  const lattice::Lattice& lattice = quark.lattice();
  const lattice::Extents& extents = lattice.extents();
  const lattice::Field<double> densities(lattice, {.reals = 2, .batch = Channels}, "tessera::dirac::densities");
  for (const Parity p : {Parity::even, Parity::odd})
    for_each_site("tessera::dirac::contract", lattice, {.parity = p, .batch = threads},
                  density(densities.view<2>(), p));

  Correlators result{momenta, {}};
  for (const char* name : names) result.channels.push_back({name, {}});
  const bool flips = statistics == Statistics::fermion && quark.action.time_boundary == TimeBoundary::antiperiodic;
  lattice::TimeSliceSums<2 * Channels> sums(lattice);
  for (const Momentum& n : momenta) {
    FourierTerm<Channels> term{densities.view<2>(), quark.source.centre(), {}};
    for (int mu = 0; mu < 3; ++mu) term.turns_per_site[mu] = static_cast<double>(n.at(mu) % extents[mu]) / extents[mu];
    for (const Parity p : {Parity::even, Parity::odd}) sums.add("tessera::dirac::project_on_momentum", p, 1, term);
    const auto slices = sums.take_totals();
    for (int t = quark.source.site[3]; t < quark.source.site[3] + extents[3]; ++t) {
      const auto slice = (flips && t >= extents[3] ? -1.0 : 1.0) * slices[t % extents[3]];
      for (std::size_t k = 0; k < Channels; ++k) result.channels[k].values.emplace_back(slice[2 * k], slice[2 * k + 1]);
    }
  }
  return result;
}

}  // namespace

std::vector<Momentum> momenta_up_to(int largest_square) {
  constexpr int reach = 10;
  if (largest_square < 0 || largest_square > reach * reach)
    throw InputError("the largest square of a momentum is {}; it must be from 0 to {}", largest_square, reach * reach);
  const auto square = [](const Momentum& n) { return n[0] * n[0] + n[1] * n[1] + n[2] * n[2]; };
  std::vector<Momentum> momenta;
  for (int z = -reach; z <= reach; ++z)
    for (int y = -reach; y <= reach; ++y)
      for (int x = -reach; x <= reach; ++x)
        if (square({x, y, z}) <= largest_square) momenta.push_back({x, y, z});
  std::ranges::sort(momenta, {}, [&](const Momentum& n) { return std::tuple(square(n), n[2], n[1], n[0]); });
  return momenta;
}

bool Correlators::has(const std::string& name) const { return std::ranges::count(channels, name, &Channel::name) > 0; }

std::span<const std::complex<double>> Correlators::at(const std::string& name, std::size_t momentum) const {
  const auto channel = std::ranges::find(channels, name, &Channel::name);
  if (channel == channels.end() || momentum >= momenta.size())
    throw InputError("there is no correlator '{}' with the momentum number {}", name, momentum);
  const std::size_t slices = channel->values.size() / momenta.size();
  return std::span(channel->values).subspan(momentum * slices, slices);
}

std::vector<double> Correlators::real_part(const std::string& name, std::size_t momentum) const {
  std::vector<double> parts;
  for (const std::complex<double> z : at(name, momentum)) parts.push_back(z.real());
  return parts;
}

std::vector<double> Correlators::imaginary_part(const std::string& name, std::size_t momentum) const {
  std::vector<double> parts;
  for (const std::complex<double> z : at(name, momentum)) parts.push_back(z.imag());
  return parts;
}

Correlators mesons(const Propagator<>& quark, const Propagator<>& antiquark, const std::vector<Momentum>& momenta) {
  check_pair(quark, antiquark);
  return correlate(quark, meson_names, Statistics::boson, momenta, meson_names.size(), [&](DensityView out, Parity p) {
    return MesonDensity{out, view_of(quark, p), view_of(antiquark, p)};
  });
}

Correlators mesons(const Propagator<1>& quark, const Propagator<1>& antiquark, const std::vector<Momentum>& momenta) {
  check_pair(quark, antiquark);
  const int corner = lattice::corner_of(quark.source.centre());
  return correlate(quark, staggered_meson_names, Statistics::boson, momenta, staggered_meson_names.size(),
                   [&](DensityView out, Parity p) {
                     return StaggeredMesonDensity{out, view_of(quark, p), view_of(antiquark, p), corner};
                   });
}

Correlators nucleon(const Propagator<>& up, const Propagator<>& down, const std::vector<Momentum>& momenta) {
  check_pair(up, down);
  return correlate(up, std::array{"nucleon", "nucleon_negative"}, Statistics::fermion, momenta, 1,
                   [&](DensityView out, Parity p) { return NucleonDensity{out, view_of(up, p), view_of(down, p)}; });
}

Correlators nucleon(const Propagator<1>& quark, const std::vector<Momentum>& momenta) {
  check_pair(quark, quark);
  const int corner = lattice::corner_of(quark.source.centre());
  return correlate(quark, std::array{"nucleon"}, Statistics::fermion, momenta, 1, [&](DensityView out, Parity p) {
    return StaggeredNucleonDensity{out, quark.columns[p].view(), corner};
  });
}

template <int Spins>
Correlators hadrons(const Propagator<Spins>& quark, const std::vector<Momentum>& momenta) {
  Correlators all = mesons(quark, quark, momenta);
  if (quark.source.type == SourceType::z2 || quark.action.twisted_mass.value_or(0) != 0) return all;
  Correlators baryons;
  if constexpr (Spins == 1) {
    baryons = nucleon(quark, momenta);
  } else {
    baryons = nucleon(quark, quark, momenta);
  }
  all.channels.insert(all.channels.end(), baryons.channels.begin(), baryons.channels.end());
  return all;
}

std::vector<double> residual_mass(const std::vector<double>& midpoint, const Correlators& correlators) {
  const auto at_rest = std::ranges::find(correlators.momenta, Momentum{}) - correlators.momenta.begin();
  std::vector<double> ratios = correlators.real_part("pion", at_rest);
  if (midpoint.size() != ratios.size())
    throw InputError("the midpoint correlator has {} time slices, and the pion {}", midpoint.size(), ratios.size());
  std::ranges::transform(midpoint, ratios, ratios.begin(), std::divides());
  return ratios;
}

template Correlators hadrons(const Propagator<1>&, const std::vector<Momentum>&);
template Correlators hadrons(const Propagator<>&, const std::vector<Momentum>&);

}  // namespace tessera::dirac
