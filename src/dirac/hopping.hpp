#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/dirac/kept_terms.hpp>
#include <tessera/kernels/dirac/wilson_hop.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

/// Throws InputError unless the links are SU(3) in four dimensions.
void check_links(const lattice::GaugeField& links, const std::string& fermions);

/// The links and the boundary condition of the hopping term H, which Wilson and domain-wall fermions share.
template <class Storage>
class Hopping {
 public:
  using Real = RealOf<Storage>;
  using Half = SpinorField<Storage>;

  /// `links` are those of a GaugeField. In double precision their memory is shared.
  Hopping(const lattice::Field<double>& links, TimeBoundary boundary);

  const lattice::Lattice& lattice() const { return links_.lattice(); }
  const lattice::Field<Real>& links() const { return links_; }
  TimeBoundary time_boundary() const { return boundary_; }
  KeptTerms<Real>& terms() const { return terms_; }

  /// Throws InputError unless the fields suit out = H in + addend.
  void check(const Half& out, const Half& in, const Half& addend) const;

  /// The kernel for factor H psi.
  template <class Psi>
  WilsonHop<Storage, Psi> of(const Psi& psi, double factor, Dagger dagger) const {
    return {{links_.template view<LinkView<Storage>::stored_reals>()},
            psi,
            static_cast<Real>(factor),
            dagger == Dagger::yes ? Real{-1} : Real{1},
            boundary_ == TimeBoundary::antiperiodic ? Real{-1} : Real{1},
            lattice().extents()[3] - 1};
  }

 private:
  lattice::Field<Real> links_;
  TimeBoundary boundary_;
  mutable KeptTerms<Real> terms_;
};

}  // namespace tessera::dirac
