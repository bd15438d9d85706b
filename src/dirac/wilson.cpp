#include <tessera/core/error.hpp>
#include <tessera/dirac/wilson.hpp>
#include <tessera/kernels/dirac/wilson_hop.hpp>
#include <tessera/kernels/solvers/vector_algebra.hpp>
#include <tessera/lattice/launch.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

constexpr int link_reals = lattice::SU3<double>::stored_reals;

struct RoundLinks {
  lattice::FieldView<double, link_reals> from;
  lattice::FieldView<float, link_reals> to;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    for (int mu = 0; mu < 4; ++mu) to.store(x, mu, solvers::converted<float>(from.load(x, mu)));
  }
};

template <class Real>
lattice::Field<Real> links_in_precision(const lattice::GaugeField& links, const WilsonOptions& options) {
  check_wilson(links, options);
  const lattice::Field<double>& from = links.field();
  if constexpr (std::is_same_v<Real, double>) {
    return {from.lattice(), from.shape(), from.storage()};
  } else {
    lattice::Field<float> to(from.lattice(), from.shape(), "tessera::dirac::links");
    update_sites("tessera::dirac::round_links", to.lattice(), {},
                 RoundLinks{from.view<link_reals>(), to.view<link_reals>()}, {}, to);
    return to;
  }
}

}  // namespace

void check_wilson(const lattice::GaugeField& links, const WilsonOptions& options) {
  if (links.group() != lattice::Group::su3 || links.lattice().dimensions() != 4)
    throw InputError("Wilson fermions need su3 links in 4 dimensions, not {} links in {}", to_string(links.group()),
                     links.lattice().dimensions());
  if (!(options.mass > -4 && options.mass <= 1e9))
    throw InputError("the mass is {}; it must be above -4 and at most 1e9", options.mass);
}

template <class Real>
WilsonOperator<Real>::WilsonOperator(const lattice::GaugeField& links, const WilsonOptions& options)
    : options_(options), links_(links_in_precision<Real>(links, options)) {}

template <class Real>
void WilsonOperator<Real>::apply(Fermion<Real>& out, const Fermion<Real>& in, Dagger dagger) const {
  if (&out == &in) throw InputError("the Wilson operator cannot write to the field that it reads");
  hop_and_add(out.even, -0.5, in.odd, diagonal(), in.even, dagger);
  hop_and_add(out.odd, -0.5, in.even, diagonal(), in.odd, dagger);
}

template <class Real>
void WilsonOperator<Real>::apply_schur(Half& out, const Half& in, Half& scratch, Dagger dagger) const {
  hop(scratch, in, dagger);
  hop_and_add(out, -kappa() * kappa(), scratch, 1, in, dagger);
}

template <class Real>
void WilsonOperator<Real>::hop_and_add(Half& out, double a, const Half& in, double b, const Half& addend,
                                       Dagger dagger) const {
  for (const Half* field : {&std::as_const(out), &in, &addend})
    if (field->lattice() != lattice() || field->batch() != out.batch())
      throw InputError("the spinor fields of a hop must have the operator's lattice, and batches of one size");
  if (in.parity() == out.parity() || addend.parity() != out.parity())
    throw InputError("a hop goes from one parity to the other");

  const WilsonHop<Real> hop{{links_.template view<link_reals>()},
                            in.view(),
                            dagger == Dagger::yes ? Real{-1} : Real{1},
                            options_.time_boundary == TimeBoundary::antiperiodic ? Real{-1} : Real{1},
                            lattice().extents()[3] - 1};
  const HopAndAdd<Real, WilsonHop<Real>> kernel{hop, out.view(), addend.view(), static_cast<Real>(a),
                                                static_cast<Real>(b)};
  using Bounds = GpuBounds<128, sizeof(Real) == sizeof(float) ? 4 : 2>;
  apply_stencil<Bounds>("tessera::dirac::wilson_hop", lattice(), out.visit(), kernel, {in.parity()}, in.field());
}

template class WilsonOperator<float>;
template class WilsonOperator<double>;

}  // namespace tessera::dirac
