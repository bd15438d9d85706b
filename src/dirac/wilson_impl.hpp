// The members of WilsonOperator. Each precision has a translation unit of its own, as its kernels are slow to compile.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/dirac/team_launch.hpp>
#include <tessera/dirac/wilson.hpp>

namespace tessera::dirac {
namespace detail {

/// A clover term needs more registers.
template <class Storage, class OnHop, class OnAddend>
using HopBounds = GpuBounds<128, std::is_same_v<Storage, double> ? 2 : (std::is_same_v<OnHop, OnAddend> ? 4 : 3)>;

/// out = on_hop (a H in) + b on_addend (addend). `To` is a field, or a Destination for one.
template <class Storage, class To, class OnHop, class OnAddend>
void run_hop(const Hopping<Storage>& hopping, To& to, const OnHop& on_hop, double a, const SpinorField<Storage>& in,
             double b, const OnAddend& on_addend, const SpinorField<Storage>& addend, Dagger dagger) {
  const HopAndAdd<WilsonHop<Storage>, SpinorView<Storage>, OnHop, OnAddend> stencil{
      hopping.of(in.view(), a, dagger), on_hop, addend.view(), on_addend, static_cast<RealOf<Storage>>(b)};
  while_ghosts_arrive(in.field(), {in.parity()}, [&](Region region) {
    if constexpr (on_gpu) {
      // Fewer spinors a site do not repay the staging.
      if (in.shape().spinors() >= 8)
        return launch_teams<Storage>("tessera::dirac::wilson_hop", hopping, to, stencil, 1, region,
                                     []<class Stencil, class Sink>(const SiteTeams<Stencil>& teams, const Sink& sink) {
                                       return StagedStencil<Stencil, Sink>{teams, sink};
                                     });
    }
    if constexpr (std::is_same_v<To, SpinorField<Storage>>) {
      store_stencil<HopBounds<Storage, OnHop, OnAddend>>("tessera::dirac::wilson_hop", to, stencil, region);
    } else {
      deliver_stencil<HopBounds<Storage, OnHop, OnAddend>>("tessera::dirac::wilson_hop", to, stencil, region);
    }
  });
}

inline const lattice::Field<double>& checked(const lattice::GaugeField& links, const WilsonOptions& options) {
  check_wilson(links, options);
  return links.field();
}

}  // namespace detail

template <class Storage>
WilsonOperator<Storage>::WilsonOperator(const lattice::GaugeField& links, const WilsonOptions& options)
    : options_(options), hopping_(detail::checked(links, options), options.time_boundary) {
  if (options.csw != 0) clover_ = rounded<Storage>(make_clover(links, -0.5 * options.csw / diagonal(), twist()));
}

template <class Storage>
WilsonOperator<Storage>::WilsonOperator(const WilsonOperator<double>& precise)
    : options_(precise.options()), hopping_(precise.hopping().links(), options_.time_boundary) {
  if (const auto& clover = precise.clover()) clover_ = rounded<Storage>(*clover);
}

template <class Storage>
void WilsonOperator<Storage>::apply(Fermion<Storage>& out, const Fermion<Storage>& in, Dagger dagger) const {
  if (&out == &in) throw InputError("the Wilson operator cannot write to the field that it reads");
  hop_and_add_site_term(out.even, -0.5, in.odd, 1, in.even, dagger);
  hop_and_add_site_term(out.odd, -0.5, in.even, 1, in.odd, dagger);
}

template <class Storage>
void WilsonOperator<Storage>::apply_schur(const Destination<Half>& out, const Half& in, Half& scratch,
                                          Dagger dagger) const {
  hop_and_invert(scratch, diagonal(), in, 0, scratch, dagger);
  hop_and_add_site_term(out, -kappa() * kappa(), scratch, 1 / diagonal(), in, dagger);
}

template <class Storage>
void WilsonOperator<Storage>::hop_and_add(Half& out, double a, const Half& in, double b, const Half& addend,
                                          Dagger dagger) const {
  hopping_.check(out, in, addend);
  const auto none = twist_of<Storage>(0);
  detail::run_hop(hopping_, out, none, a, in, b, none, addend, dagger);
}

template <class Storage>
void WilsonOperator<Storage>::hop_and_add_site_term(const Destination<Half>& out, double a, const Half& in, double b,
                                                    const Half& addend, Dagger dagger) const {
  using namespace detail;
  hopping_.check(out.out, in, addend);
  if (clover_) {
    run_hop(hopping_, out, Identity{}, a, in, b * diagonal(), clover_of<Storage>(*clover_, twist(dagger)), addend,
            dagger);
  } else {
    run_hop(hopping_, out, twist_of<Storage>(0), a, in, b * diagonal(), twist_of<Storage>(twist(dagger)), addend,
            dagger);
  }
}

template <class Storage>
void WilsonOperator<Storage>::hop_and_invert(Half& out, double a, const Half& in, double b, const Half& addend,
                                             Dagger dagger) const {
  using namespace detail;
  hopping_.check(out, in, addend);
  if (clover_) {
    if (out.parity() != Parity::even) throw InputError("the inverse of the clover term is kept on the even sites only");
    run_hop(hopping_, out, inverse_of<Storage>(*clover_, twist(dagger)), a / diagonal(), in, b, Identity{}, addend,
            dagger);
  } else {
    run_hop(hopping_, out, twist_of<Storage>(-twist(dagger)), a / diagonal() / (1 + twist() * twist()), in, b,
            twist_of<Storage>(0), addend, dagger);
  }
}

}  // namespace tessera::dirac
