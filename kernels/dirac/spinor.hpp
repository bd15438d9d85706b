// Dirac spinors and gamma matrices, in the chiral basis of docs/conventions.md.
#pragma once

#include <tessera/kernels/lattice/matrix3.hpp>
#include <tessera/kernels/lattice/stored_view.hpp>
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

/// A staggered fermion has one spin.
template <class T, int Spins = spins>
using Spinor = Vec<Colours<T>, Spins>;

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

/// Spinors are stored as [spin][colour][real, imaginary].
template <class T, int N>
TESSERA_INLINE Spinor<T, N / 6> spinor_of(const Vec<T, N>& reals) {
  Spinor<T, N / 6> psi;
  TESSERA_UNROLL
  for (int k = 0; k < N / 2; ++k) psi[k / 3][k % 3] = {reals[2 * k], reals[2 * k + 1]};
  return psi;
}
template <class T, int Spins>
TESSERA_INLINE Vec<T, 6 * Spins> reals_of(const Spinor<T, Spins>& psi) {
  Vec<T, 6 * Spins> reals;
  TESSERA_UNROLL
  for (int k = 0; k < 3 * Spins; ++k) {
    reals[2 * k] = psi[k / 3][k % 3].re;
    reals[2 * k + 1] = psi[k / 3][k % 3].im;
  }
  return reals;
}

/// A spinor as the solvers see it. A domain-wall fermion has one for each slice of its fifth dimension, so that
/// `site.member` is slice + slices * member.
struct SpinorEntry {
  Site site;
  int member;
};

template <class Storage, int Spins = spins>
struct SpinorView : lattice::StoredView<Storage, 6 * Spins> {
  using Stored = lattice::StoredView<Storage, 6 * Spins>;
  using Stored::load, Stored::store;

  TESSERA_INLINE auto operator()(const Address& at) const { return spinor_of(load(at)); }
  TESSERA_INLINE Stored::Reals load(const SpinorEntry& at) const { return load(at.site); }
  TESSERA_INLINE void store(const SpinorEntry& at, const Stored::Reals& reals) const { store(at.site, reals); }
};

/// The spinors of a field, in the order in which the solvers take them.
struct SpinorEntries {
  Geometry geometry;
  lattice::Traversal traversal;
  Divisor slices;

  TESSERA_INLINE std::uint32_t count() const { return traversal.count; }
  /// Entries this far apart belong to the same member.
  TESSERA_INLINE int period() const { return traversal.members.value(); }
  TESSERA_INLINE SpinorEntry operator()(std::uint32_t i) const { return at(traversal.site(geometry, i)); }
  TESSERA_INLINE SpinorEntry at(const Site& x) const {
    auto member = static_cast<std::uint32_t>(x.member);
    slices.take_digit(member);
    return {x, static_cast<int>(member)};
  }
  /// The same place in another member.
  TESSERA_INLINE SpinorEntry sibling(SpinorEntry entry, int member) const {
    entry.site.member += (member - entry.member) * slices.value();
    return {entry.site, member};
  }
  TESSERA_INLINE Doubles without_spare_lanes(const SpinorEntry& entry, Doubles value) const {
    return geometry.without_spare_lanes(entry.site, Vec<Doubles, 1>{{value}})[0];
  }
};

}  // namespace tessera::dirac
