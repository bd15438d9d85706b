#include <tessera/dirac/slice_filter.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

template <int Spins>
struct SquaredNorm {
  SpinorView<double, Spins> psi;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& /*geometry*/, const Site& x) const {
    const auto reals = psi.load(x);
    return {{dot(reals, reals)}};
  }
};

template <int Spins>
struct ScaleSlices {
  SpinorView<double, Spins> psi;
  const double* factors;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    Doubles factor{};
    for (int i = 0; i < lane_count; ++i)
      if (lane(geometry.owns(x), i)) set_lane(factor, i, factors[lane(geometry.global_coordinate(x, 3), i)]);
    psi.store(x, factor * psi.load(x));
  }
};

}  // namespace

SliceFilter::SliceFilter(const lattice::Lattice& lattice)
    : sums_(lattice), selected_("tessera::dirac::selected_slices", lattice.extents()[3]) {}

template <int Spins>
std::vector<double> SliceFilter::slice_norms(std::initializer_list<const SpinorField<double, Spins>*> fields) {
  for (const auto* field : fields)
    sums_.add("tessera::dirac::slice_norms", field->parity(), field->shape().spinors(),
              SquaredNorm<Spins>{field->view()});
  std::vector<double> norms;
  for (const auto& sum : sums_.take_totals()) norms.push_back(std::sqrt(sum[0]));
  return norms;
}

template <int Spins>
bool SliceFilter::select(const SpinorField<double, Spins>& residual, const Fermion<double, Spins>& x, double diagonal,
                         double tolerance) {
  const std::vector<double> errors = slice_norms<Spins>({&residual}), sizes = slice_norms<Spins>({&x.even, &x.odd});
  const std::size_t slices = sizes.size();
  bool any_selected = false;
  for (std::size_t t = 0; t < slices; ++t) {
    const double terms = diagonal * sizes[t] + sizes[(t + 1) % slices] + sizes[(t + slices - 1) % slices];
    const bool inaccurate = errors[t] > tolerance * terms + smallest;
    selected_(t) = inaccurate ? 1 : 0;
    any_selected |= inaccurate;
  }
  return any_selected;
}

template <int Spins>
void SliceFilter::apply(SpinorField<double, Spins>& field) const {
  for_each_site("tessera::dirac::filter_slices", field.lattice(), field.visit(),
                ScaleSlices<Spins>{field.view(), selected_.data()});
}

template bool SliceFilter::select(const SpinorField<double>&, const Fermion<double>&, double, double);
template bool SliceFilter::select(const StaggeredField<double>&, const StaggeredFermion<double>&, double, double);
template void SliceFilter::apply(SpinorField<double>&) const;
template void SliceFilter::apply(StaggeredField<double>&) const;

}  // namespace tessera::dirac
