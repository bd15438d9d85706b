// The members of DomainWallOperator that all precisions have.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/dirac/fifth_dimension.hpp>
#include <tessera/dirac/team_launch.hpp>
#include <tessera/kernels/dirac/fifth_dimension.hpp>

namespace tessera::dirac {
namespace detail {

inline WilsonOptions checked_wilson_options(const lattice::GaugeField& links, const DomainWallOptions& options) {
  check_domain_wall(links, options);
  return {-options.m5, options.time_boundary};
}

template <class Half>
Scaled<typename Half::View> scaled(double factor, const Half& field) {
  return {field.view(), static_cast<Half::Real>(factor)};
}

}  // namespace detail

template <class Storage>
DomainWallOperator<Storage>::DomainWallOperator(const lattice::GaugeField& links, const DomainWallOptions& options)
    : DomainWallOperator({links, detail::checked_wilson_options(links, options)}, options) {}

template <class Storage>
DomainWallOperator<Storage>::DomainWallOperator(const DomainWallOperator<double>& precise)
    : DomainWallOperator(WilsonOperator<Storage>(precise.wilson()), precise.options()) {}

template <class Storage>
DomainWallOperator<Storage>::DomainWallOperator(WilsonOperator<Storage> wilson, const DomainWallOptions& options)
    : options_(options), wilson_(std::move(wilson)) {
  const std::vector<double> precise = detail::fifth_dimension_weights(options);
  std::vector<RealOf<Storage>> weights(precise.begin(), precise.end());
  weights_ = decltype(weights_)("tessera::dirac::fifth_dimension", weights.size());
  Kokkos::deep_copy(weights_, Kokkos::View<RealOf<Storage>*, Kokkos::HostSpace>(weights.data(), weights.size()));
}

template <class Storage>
template <Mixed What, class Stencil>
void DomainWallOperator<Storage>::launch(const Destination<Half>& to, Matrix w, Dagger dagger, const Stencil& stencil,
                                         double b, const Half& addend, Region region) const {
  check_slices(to.out);
  const int slices = options_.slices;
  const auto* weights = reinterpret_cast<const ChiralWeights<RealOf<Storage>>*>(weights_.data()) +
                        (2 * static_cast<int>(w) + static_cast<int>(dagger)) * slices * slices;
  launch_teams("tessera::dirac::fifth_dimension", wilson_.hopping(), to, stencil, slices, region,
               [&]<class Sink>(const SiteTeams<Stencil>& teams, const Sink& sink) {
                 return MixSlices<What, Stencil, typename Half::View, Sink>{teams, detail::scaled(b, addend), weights,
                                                                            sink};
               });
}

template <class Storage>
void DomainWallOperator<Storage>::check_slices(const Half& field) const {
  if (field.shape().slices != options_.slices)
    throw InputError("a spinor field has {} slices, and its operator {}", field.shape().slices, options_.slices);
}

template <class Storage>
void DomainWallOperator<Storage>::mix(Half& out, Matrix w, double a, const Half& in, double b, const Half& addend,
                                      Dagger dagger) const {
  for (const Half* field : {&in, &addend})
    if (field->lattice() != out.lattice() || field->shape() != out.shape() || field->parity() != out.parity())
      throw InputError("spinor fields that are added must have one lattice, batch and parity");
  launch<Mixed::stencil>(out, w, dagger, detail::scaled(a, in), b, addend, Region::all);
}

template <class Storage>
void DomainWallOperator<Storage>::hop_and_mix(const Destination<Half>& out, Matrix w, double a, const Half& in,
                                              double b, const Half& addend, Dagger dagger) const {
  wilson_.hopping().check(out.out, in, addend);
  while_ghosts_arrive(in.field(), {in.parity()}, [&](Region region) {
    launch<Mixed::stencil>(out, w, dagger, wilson_.hopping().of(in.view(), a, dagger), b, addend, region);
  });
}

template <class Storage>
void DomainWallOperator<Storage>::hop_and_add_mixed(const Destination<Half>& out, double a, const Half& in, Matrix w,
                                                    const Half& addend, Dagger dagger) const {
  wilson_.hopping().check(out.out, in, addend);
  while_ghosts_arrive(in.field(), {in.parity()}, [&](Region region) {
    launch<Mixed::addend>(out, w, dagger, wilson_.hopping().of(in.view(), a, dagger), 1, addend, region);
  });
}

template <class Storage>
void DomainWallOperator<Storage>::apply_schur(const Destination<Half>& out, const Half& in, Half& scratch,
                                              Dagger dagger) const {
  if (options_.preconditioning == Preconditioning::asymmetric) {
    hop_and_mix(scratch, Matrix::a_inverse, 0.5, in, 0, scratch, dagger);
    hop_and_add_mixed(out, -0.5, scratch, Matrix::a, in, dagger);
  } else if (dagger == Dagger::no) {
    hop_and_mix(scratch, Matrix::a_inverse, 0.5, in, 0, scratch);
    hop_and_mix(out, Matrix::a_inverse, -0.5, scratch, 1, in);
  } else {
    const bool out_is_read = out.epilogue().reads_out() || out.partner == &out.out || &out.out == &in;
    if (out_is_read &&
        !(premultiplied_ && premultiplied_->shape() == in.shape() && premultiplied_->parity() == in.parity()))
      premultiplied_.emplace(lattice(), in.parity(), in.shape(), "tessera::dirac::premultiplied");
    Half& first = out_is_read && premultiplied_ ? *premultiplied_ : out.out;
    mix(first, Matrix::a_inverse, 1, in, 0, in, dagger);
    hop_and_mix(scratch, Matrix::a_inverse, 0.5, first, 0, scratch, dagger);
    wilson_.hop_and_add_site_term(out, -0.5, scratch, 1 / wilson_.diagonal(), in, dagger);
  }
}

}  // namespace tessera::dirac
