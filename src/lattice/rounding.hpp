#pragma once

#include <tessera/kernels/lattice/stored_view.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::lattice {
namespace detail {

template <class To, int N>
struct RoundElements {
  FieldView<double, N> from;
  To to;
  int components;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    for (int component = 0; component < components; ++component) {
      const Vec<Doubles, N> precise = from.load(x, component);
      typename To::Reals values;
      TESSERA_UNROLL
      for (int k = 0; k < N; ++k) values[k] = convert<typename To::Real>(precise[k]);
      to.store(x, values, component);
    }
  }
};

}  // namespace detail

/// The field that the StoredView `To` reads, with the values of `from` on the sites of a parity. Its ghosts are not
/// filled. In double precision it shares the memory of `from`.
template <class To>
Field<typename To::Real> rounded(const Field<double>& from, Parity parity, const std::string& label) {
  FieldShape shape = from.shape();
  if constexpr (std::is_same_v<typename To::Real, double>) {
    return {from.lattice(), shape, from.storage()};
  } else {
    constexpr int reals = To::Reals::size;
    shape.reals = To::stored_reals;
    Field<float> to(from.lattice(), shape, label);
    for_each_site(
        "tessera::lattice::round", to.lattice(), {.parity = parity, .batch = shape.batch},
        detail::RoundElements<To, reals>{from.view<reals>(), {to.view<To::stored_reals>()}, shape.components});
    return to;
  }
}

}  // namespace tessera::lattice
