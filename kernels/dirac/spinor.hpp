// Dirac spinors and gamma matrices, in the chiral basis of docs/conventions.md.
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/lattice/matrix3.hpp>
#include <tessera/kernels/lattice/traversal.hpp>

namespace tessera::dirac {

using lattice::Address;
using lattice::Colours;
using lattice::conj;
using lattice::contract;
using lattice::Geometry;
using lattice::Parity;
using lattice::Site;

inline constexpr int spins = 4, spinor_reals = 24;

template <class T>
using Spinor = Vec<Colours<T>, spins>;

/// A product of gamma matrices. Row s has one entry, i^power[s], in the column column[s].
struct Gamma {
  Vec<int, spins> column, power;

  TESSERA_INLINE friend constexpr Gamma operator*(const Gamma& a, const Gamma& b) {
    Gamma product{};
    for (int s = 0; s < spins; ++s) {
      product.column[s] = b.column[a.column[s]];
      product.power[s] = (a.power[s] + b.power[a.column[s]]) % 4;
    }
    return product;
  }
};

/// For the directions x, y, z and t.
TESSERA_INLINE constexpr Gamma gamma(int mu) {
  if (mu == 0) return {{3, 2, 1, 0}, {1, 1, 3, 3}};
  if (mu == 1) return {{3, 2, 1, 0}, {2, 0, 0, 2}};
  if (mu == 2) return {{2, 3, 0, 1}, {1, 3, 3, 1}};
  return {{2, 3, 0, 1}, {0, 0, 0, 0}};
}

/// diag(1, 1, -1, -1)
TESSERA_INLINE constexpr Gamma gamma5() { return gamma(0) * gamma(1) * gamma(2) * gamma(3); }

template <class T>
TESSERA_INLINE Colours<T> times_i(const Colours<T>& v, int power) {
  return {tessera::times_i(v[0], power), tessera::times_i(v[1], power), tessera::times_i(v[2], power)};
}

/// A field of spinors, stored as [spin][colour][real, imaginary].
template <class R>
struct SpinorView {
  using Real = R;
  using Reals = Vec<Lanes<Real>, spinor_reals>;
  lattice::FieldView<Real, spinor_reals> field;

  TESSERA_INLINE Reals load(const Address& at) const { return field.load(at); }
  TESSERA_INLINE void store(const Address& at, const Reals& reals) const { field.store(at, 0, reals); }

  TESSERA_INLINE Spinor<Lanes<Real>> operator()(const Address& at) const {
    const Reals reals = load(at);
    Spinor<Lanes<Real>> psi;
    TESSERA_UNROLL
    for (int k = 0; k < spinor_reals / 2; ++k) psi[k / 3][k % 3] = {reals[2 * k], reals[2 * k + 1]};
    return psi;
  }
  TESSERA_INLINE static Reals reals_of(const Spinor<Lanes<Real>>& psi) {
    Reals reals;
    TESSERA_UNROLL
    for (int k = 0; k < spinor_reals / 2; ++k) {
      reals[2 * k] = psi[k / 3][k % 3].re;
      reals[2 * k + 1] = psi[k / 3][k % 3].im;
    }
    return reals;
  }
};

/// The sites and members of a spinor field, as the solvers number them.
struct SpinorEntries {
  Geometry geometry;
  lattice::Traversal traversal;

  TESSERA_INLINE std::uint32_t count() const { return traversal.count; }
  TESSERA_INLINE Site operator()(std::uint32_t i) const { return traversal.site(geometry, i); }
  TESSERA_INLINE Doubles without_spare_lanes(const Site& x, Doubles value) const {
    return geometry.without_spare_lanes(x, Vec<Doubles, 1>{{value}})[0];
  }
};

}  // namespace tessera::dirac
