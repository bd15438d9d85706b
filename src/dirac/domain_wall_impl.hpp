// The members of DomainWallOperator that all precisions have.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/dirac/fifth_dimension.hpp>
#include <tessera/dirac/launch.hpp>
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

template <class Storage>
HopReals<WilsonHop<Storage>> hop_of(const WilsonOperator<Storage>& wilson, double factor,
                                    const SpinorField<Storage>& field, Dagger dagger) {
  return {wilson.hopping().of(field.view(), factor, dagger)};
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
    : options_(options), wilson_(std::move(wilson)), launcher_(lattice().space(), lattice().communicator(), 1) {
  const std::vector<double> precise = detail::fifth_dimension_weights(options);
  std::vector<RealOf<Storage>> weights(precise.begin(), precise.end());
  weights_ = decltype(weights_)("tessera::dirac::fifth_dimension", weights.size());
  Kokkos::deep_copy(weights_, Kokkos::View<RealOf<Storage>*, Kokkos::HostSpace>(weights.data(), weights.size()));
}

template <class Storage>
template <class Mixed, class Added>
void DomainWallOperator<Storage>::launch(const Destination<Half>& to, Matrix w, Dagger dagger, const Mixed& mixed,
                                         const Added& added, Region region) const {
  using Real = RealOf<Storage>;
  using Kernel = MixSlices<Real, Mixed, Added, typename Destination<Half>::Epilogue>;
  using Bounds = GpuBounds<max_slices, std::is_same_v<Storage, double> ? 1 : 2>;
  const int slices = options_.slices;
  if (to.out.shape().slices != slices)
    throw InputError("a spinor field has {} slices, and its operator {}", to.out.shape().slices, slices);

  SpinorEntries entries = to.out.entries();
  entries.traversal = lattice().forward_traversal(to.out.visit());
  entries.traversal.region = region;
  const int team_size = on_gpu ? (slices <= 128 ? 128 : max_slices) : 1, lines = std::max(1, team_size / slices);
  const solvers::MemberSummer::Chunks chunks{(entries.count() / slices + lines - 1) / lines, team_size,
                                             to.out.batch() / std::gcd(to.out.batch(), lines),
                                             static_cast<std::uint32_t>(lines * Kernel::line_bytes(slices))};
  const auto* weights = reinterpret_cast<const ChiralWeights<Real>*>(weights_.data()) +
                        (2 * static_cast<int>(w) + static_cast<int>(dagger)) * slices * slices;
  (to.summer != nullptr ? *to.summer : launcher_)
      .template sum_chunks<solvers::epilogue_sums, Bounds>(to.sums, "tessera::dirac::fifth_dimension", chunks,
                                                           Kernel{entries, lines, weights, mixed, added, to.epilogue()},
                                                           part_of_sum(region));
}

template <class Storage>
void DomainWallOperator<Storage>::mix(Half& out, Matrix w, double a, const Half& in, double b, const Half& addend,
                                      Dagger dagger) const {
  for (const Half* field : {&in, &addend})
    if (field->lattice() != out.lattice() || field->shape() != out.shape() || field->parity() != out.parity())
      throw InputError("spinor fields that are added must have one lattice, batch and parity");
  launch(out, w, dagger, detail::scaled(a, in), detail::scaled(b, addend), Region::all);
}

template <class Storage>
void DomainWallOperator<Storage>::hop_and_mix(const Destination<Half>& out, Matrix w, double a, const Half& in,
                                              double b, const Half& addend, Dagger dagger) const {
  wilson_.hopping().check(out.out, in, addend);
  while_ghosts_arrive(in.field(), {in.parity()}, [&](Region region) {
    launch(out, w, dagger, detail::hop_of(wilson_, a, in, dagger), detail::scaled(b, addend), region);
  });
}

template <class Storage>
void DomainWallOperator<Storage>::hop_and_add_mixed(const Destination<Half>& out, double a, const Half& in, Matrix w,
                                                    const Half& addend, Dagger dagger) const {
  wilson_.hopping().check(out.out, in, addend);
  while_ghosts_arrive(in.field(), {in.parity()}, [&](Region region) {
    launch(out, w, dagger, detail::scaled(1, addend), detail::hop_of(wilson_, a, in, dagger), region);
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
    const bool out_is_read = out.solution != nullptr || &out.out == &in;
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
