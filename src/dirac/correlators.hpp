// Hadron correlators from quark propagators, as docs/propagators.md defines them.
#pragma once

#include <tessera/dirac/propagator.hpp>

#include <complex>

namespace tessera::dirac {

/// In units of 2 pi / L in each direction of space.
using Momentum = std::array<int, 3>;

/// All with n^2 up to the limit, by rising n^2.
std::vector<Momentum> momenta_up_to(int largest_square);

struct Correlators {
  struct Channel {
    std::string name;
    std::vector<std::complex<double>> values;  ///< [momentum][time slice, from the source's on]
  };
  std::vector<Momentum> momenta;
  std::vector<Channel> channels;

  bool has(const std::string& name) const;
  /// One channel at the momentum of that number. Throws InputError if there is none.
  std::span<const std::complex<double>> at(const std::string& name, std::size_t momentum = 0) const;
  std::vector<double> real_part(const std::string& name, std::size_t momentum = 0) const;
  std::vector<double> imaginary_part(const std::string& name, std::size_t momentum = 0) const;
};

/// The 16 local channels, or the 8 of staggered quarks. The propagators must have sources at the same site.
/// For twisted mass, the antiquark is of the flavour whose twist is opposite to that of its propagator.
Correlators mesons(const Propagator<>& quark, const Propagator<>& antiquark,
                   const std::vector<Momentum>& momenta = {Momentum{}});
Correlators mesons(const Propagator<1>& quark, const Propagator<1>& antiquark,
                   const std::vector<Momentum>& momenta = {Momentum{}});

/// The channels `nucleon` and `nucleon_negative`, of two up quarks and a down quark.
Correlators nucleon(const Propagator<>& up, const Propagator<>& down,
                    const std::vector<Momentum>& momenta = {Momentum{}});
/// The channel `nucleon`, of three staggered quarks.
Correlators nucleon(const Propagator<1>& quark, const std::vector<Momentum>& momenta = {Momentum{}});

/// All that one propagator gives: the mesons, and the nucleon unless the source is noise or the mass is twisted.
template <int Spins>
Correlators hadrons(const Propagator<Spins>& quark, const std::vector<Momentum>& momenta = {Momentum{}});

/// Of a domain-wall quark, on each time slice: its midpoint correlator over its pion's at rest.
std::vector<double> residual_mass(const std::vector<double>& midpoint, const Correlators& correlators);

}  // namespace tessera::dirac
