// Links as the staggered hop reads them. A site holds, for each direction, the link that leaves it and the one that
// arrives, with phases and boundary signs. So a hop streams through links that only it reads, and needs no ghosts of
// them. Both copies of a link are rounded alike, which keeps the hop anti-Hermitian in every precision.
#pragma once

#include <tessera/kernels/lattice/general_matrix.hpp>
#include <tessera/kernels/math/fixed16.hpp>
#include <tessera/kernels/solvers/vector_algebra.hpp>

namespace tessera::dirac {

/// Loads an element that nothing will read again soon, so that a GPU's caches keep other data instead.
template <class Real, int N>
TESSERA_INLINE Vec<Lanes<Real>, N> load_once(const lattice::FieldView<Real, N>& field, const lattice::Address& at,
                                             int component) {
#ifdef __CUDA_ARCH__
  static_assert(N % 2 == 0);
  Vec<Real, N> values;
  TESSERA_UNROLL
  for (int k = 0; k < N; k += 2) {
    const Real* const chunk = field.pointer(at, component, k, N);
    if (lattice::chunk_reals<Real>(k, N) == 2) {
      const auto two = __ldcs(reinterpret_cast<const std::conditional_t<sizeof(Real) == 8, double2, float2>*>(chunk));
      values[k] = two.x, values[k + 1] = two.y;
    } else if (k % 4 == 0) {
      const float4 four = __ldcs(reinterpret_cast<const float4*>(chunk));
      values[k] = four.x, values[k + 1] = four.y, values[k + 2] = four.z, values[k + 3] = four.w;
    }
  }
  return values;
#else
  return field.load(at, component);
#endif
}

/// `Form` is GeneralMatrix or U3.
template <template <class> class Form, class Storage>
struct LinkPairView {
  using Real = RealOf<Storage>;
  using Matrix = Form<Lanes<Real>>;
  static constexpr bool is_fixed = std::is_same_v<Storage, Fixed16>;
  static constexpr int reals = 2 * Matrix::stored_reals, stored_reals = is_fixed ? reals / 2 : reals;
  using Reals = Vec<Lanes<Real>, reals>;
  using Fixed = FixedNumbers<reals>;

  struct Pair {
    Matrix leaving, arriving;
  };

  lattice::FieldView<Real, stored_reals> field;
  float largest;  ///< Of all the reals, for Fixed16.

  TESSERA_INLINE Pair operator()(const lattice::Address& x, int mu) const {
    const auto words = load_once(field, {x.index, x.parity, 0}, mu);
    Reals values;
    if constexpr (is_fixed) {
      values = Fixed{bit_cast<decltype(Fixed::pairs)>(words), Fixed::scale_for(broadcast(largest))}.values();
    } else {
      values = words;
    }
    return {Matrix::from_stored(values), Matrix::from_stored(values, Matrix::stored_reals)};
  }

  TESSERA_INLINE void store(const lattice::Address& x, int mu, const Reals& values) const {
    if constexpr (is_fixed) {
      const Fixed fixed = Fixed::rounded(values, Fixed::scale_for(broadcast(largest)));
      field.store(x, mu, bit_cast<Vec<Lanes<float>, stored_reals>>(fixed.pairs));
    } else {
      field.store(x, mu, values);
    }
  }
};

/// to_mu(x) = from_mu(x - mu)
struct ShiftLinks {
  lattice::GeneralView from, to;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) to.store(x, mu, from(x + geometry.down(x, mu), mu));
  }
};

/// Pairs up links that span `reach` sites.
template <template <class> class Form>
struct PairLinks {
  using To = LinkPairView<Form, double>;

  lattice::GeneralView links, shifted;  ///< The latter by reach - 1.
  To to;
  double factor, boundary_sign;
  int reach, time_extent;

  TESSERA_INLINE void operator()(const lattice::Geometry& geometry, const lattice::Site& x) const {
    const Integers t = geometry.global_coordinate(x, 3);
    double phase = factor;
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) {
      const auto stored = [&](const lattice::Matrix3<Doubles>& link, Integers from_far_boundary) {
        // On two time slices, a long link may cross the boundary twice.
        const Integers end = from_far_boundary + reach;
        const Mask crosses = end >= time_extent && end < 2 * time_extent;
        const Doubles weight = crosses ? broadcast(mu == 3 ? boundary_sign * phase : phase) : broadcast(phase);
        return Form<Doubles>{weight * link}.stored();
      };
      const auto leaving = stored(links(x, mu), t);
      const auto arriving = stored(shifted(x + geometry.down(x, mu), mu), time_extent - 1 - t);
      typename To::Reals both;
      TESSERA_UNROLL
      for (int k = 0; k < leaving.size; ++k) both[k] = leaving[k], both[leaving.size + k] = arriving[k];
      to.store(x, mu, geometry.without_spare_lanes(x, both));
      if ((lattice::along(x.x, mu) & 1) != 0) phase = -phase;
    }
  }
};

template <template <class> class Form, class Storage>
struct RoundLinkPairs {
  LinkPairView<Form, double> from;
  LinkPairView<Form, Storage> to;

  TESSERA_INLINE void operator()(const lattice::Geometry& /*geometry*/, const lattice::Site& x) const {
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) to.store(x, mu, solvers::converted<float>(from.field.load(x, mu)));
  }
};

}  // namespace tessera::dirac
