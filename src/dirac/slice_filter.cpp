#include <tessera/dirac/slice_filter.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

struct SquaredNorm {
  SpinorView<double> psi;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& /*geometry*/, const Site& x) const {
    const auto reals = psi.load(x);
    return {{dot(reals, reals)}};
  }
};

struct ScaleSlices {
  SpinorView<double> psi;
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

std::vector<double> SliceFilter::slice_norms(std::initializer_list<const SpinorField<double>*> fields) {
  for (const auto* field : fields)
    sums_.add("tessera::dirac::slice_norms", field->parity(), field->batch(), SquaredNorm{field->view()});
  std::vector<double> norms;
  for (const auto& sum : sums_.take_totals()) norms.push_back(std::sqrt(sum[0]));
  return norms;
}

bool SliceFilter::select(const SpinorField<double>& residual, const Fermion<double>& x, double diagonal,
                         double tolerance) {
  constexpr double smallest = 1e-140;  // whose square a solver can still work with
  const std::vector<double> errors = slice_norms({&residual}), sizes = slice_norms({&x.even, &x.odd});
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

void SliceFilter::apply(SpinorField<double>& field) const {
  for_each_site("tessera::dirac::filter_slices", field.lattice(), field.visit(),
                ScaleSlices{field.view(), selected_.data()});
}

}  // namespace tessera::dirac
