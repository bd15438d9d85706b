#include <tessera/dirac/slice_filter.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

using solvers::max_batch, solvers::PerMember;

template <int Spins>
struct SquaredNorms {
  SpinorView<double, Spins> psi;
  int slices;

  TESSERA_INLINE Vec<Doubles, max_batch> operator()(const Geometry& /*geometry*/, const Site& x) const {
    const auto reals = psi.load(x);
    Vec<Doubles, max_batch> terms;
    TESSERA_UNROLL
    for (int member = 0; member < max_batch; ++member)
      terms[member] = member == x.member / slices ? dot(reals, reals) : Doubles{};
    return terms;
  }
};

template <int Spins>
struct ScaleSlices {
  SpinorView<double, Spins> psi;
  int slices;
  const PerMember* factors;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    Doubles factor{};
    for (int i = 0; i < lane_count; ++i)
      if (lane(geometry.owns(x), i))
        set_lane(factor, i, factors[lane(geometry.global_coordinate(x, 3), i)][x.member / slices]);
    psi.store(x, factor * psi.load(x));
  }
};

}  // namespace

SliceFilter::SliceFilter(const lattice::Lattice& lattice)
    : sums_(lattice), selected_("tessera::dirac::selected_slices", lattice.extents()[3]) {}

template <int Spins>
std::vector<PerMember> SliceFilter::slice_norms(std::initializer_list<const SpinorField<double, Spins>*> fields) {
  for (const auto* field : fields)
    sums_.add("tessera::dirac::slice_norms", field->parity(), field->shape().spinors(),
              SquaredNorms<Spins>{field->view(), field->shape().slices});
  std::vector<PerMember> norms = sums_.take_totals();
  for (PerMember& slice : norms)
    for (double& norm : slice.values) norm = std::sqrt(norm);
  return norms;
}

template <int Spins>
bool SliceFilter::select(const SpinorField<double, Spins>& residual, const Fermion<double, Spins>& x, double diagonal,
                         double tolerance) {
  const std::vector<PerMember> errors = slice_norms<Spins>({&residual}), sizes = slice_norms<Spins>({&x.even, &x.odd});
  const std::size_t slices = sizes.size();
  bool any_selected = false;
  for (std::size_t t = 0; t < slices; ++t) {
    const PerMember terms = diagonal * sizes[t] + sizes[(t + 1) % slices] + sizes[(t + slices - 1) % slices];
    for (int member = 0; member < max_batch; ++member) {
      const bool inaccurate = errors[t][member] > tolerance * terms[member] + smallest;
      selected_(t)[member] = inaccurate ? 1 : 0;
      any_selected |= inaccurate;
    }
  }
  return any_selected;
}

template <int Spins>
void SliceFilter::apply(SpinorField<double, Spins>& field) const {
  for_each_site("tessera::dirac::filter_slices", field.lattice(), field.visit(),
                ScaleSlices<Spins>{field.view(), field.shape().slices, selected_.data()});
}

template bool SliceFilter::select(const SpinorField<double>&, const Fermion<double>&, double, double);
template bool SliceFilter::select(const StaggeredField<double>&, const StaggeredFermion<double>&, double, double);
template void SliceFilter::apply(SpinorField<double>&) const;
template void SliceFilter::apply(StaggeredField<double>&) const;

}  // namespace tessera::dirac
