// Averages over the lattice, as docs/conventions.md defines them. Each has the same bits for any decomposition.
#pragma once

#include <tessera/lattice/configuration.hpp>

#include <complex>

namespace tessera::lattice {

/// The mean of Re tr U_p / N.
double plaquette(const GaugeField& links);
/// The mean of Re tr U / N.
double link_trace(const GaugeField& links);
/// The mean of tr / N of the product of the links round the last direction.
std::complex<double> polyakov_loop(const GaugeField& links);

struct DoubletObservables {
  double rho2, l_phi, l_alpha;
};

struct Observables {
  double plaquette;
  std::vector<DoubletObservables> doublets;
  std::optional<double> s12;  ///< For two doublets.
};

/// plaquette; rho2_i, L_phi_i and L_alpha_i, with i from 1; s12.
std::vector<std::pair<std::string, double>> by_name(const Observables& observables);

/// One pass over the fields for up to two doublets, and one more for each further two.
Observables measure(const Configuration& configuration);

/// A hash of every bit of the fields and of where it is.
std::uint64_t checksum(const Configuration& configuration);

}  // namespace tessera::lattice
