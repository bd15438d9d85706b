#pragma once

#include <tessera/kernels/dirac/site_terms.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

/// F = (Q - Q^dagger) / 8i of SU(3) links, with the components xy, xz, yz, xt, yt, zt. Each is 9 reals, which
/// `hermitian_entry<3>` reads.
lattice::Field<double> field_strength(const lattice::GaugeField& links);

/// The fields of site_terms.hpp: C on all sites, and the inverse on the even ones.
template <class Real>
struct CloverFields {
  lattice::Field<Real> term, inverse;
};

/// C = factor sum_{mu < nu} i gamma_mu gamma_nu F_munu. Throws Error if 1 + C + i twist gamma_5 is singular.
CloverFields<double> make_clover(const lattice::GaugeField& links, double factor, double twist);

/// In double precision the memory is shared.
template <class Storage>
CloverFields<RealOf<Storage>> rounded(const CloverFields<double>& precise);

// The kernels of site_terms.hpp.
template <class Storage>
Twist<RealOf<Storage>> twist_of(double twist) {
  return {{}, static_cast<RealOf<Storage>>(twist)};
}
template <class Storage>
Clover<Storage> clover_of(const CloverFields<RealOf<Storage>>& fields, double twist) {
  return {{{{fields.term.raw()}}}, twist_of<Storage>(twist)};
}
template <class Storage>
CloverInverse<Storage> inverse_of(const CloverFields<RealOf<Storage>>& fields, double twist) {
  return {{{{fields.inverse.raw()}}}, clover_of<Storage>(fields, -twist)};
}

/// The sum of log |det (1 + C + i twist gamma_5)| over the sites of a parity, or over all.
double trace_log(const CloverFields<double>& clover, double twist, Parity parity);

}  // namespace tessera::dirac
