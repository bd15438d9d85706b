// The part A of a Wilson-like operator that stays at a site, and its inverse. Both are taken over 4 + mass, so that
//   A = 1 + C + i twist gamma_5
// with the clover term C. They keep the two chiralities apart.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>

namespace tessera::dirac {

/// A Hermitian N x N matrix in the N^2 reals from `first` on: the real parts on and above the diagonal, and the
/// imaginary parts of those above it in the mirrored places.
template <int N, class T, int Size>
TESSERA_INLINE Complex<T> hermitian_entry(const Vec<T, Size>& reals, int first, int row, int column) {
  const T here = reals[first + N * row + column], mirrored = reals[first + N * column + row];
  if (row == column) return {here, T{}};
  return row < column ? Complex<T>{here, mirrored} : Complex<T>{mirrored, -here};
}
/// The real that this form has at (row, column), from the entry there.
template <class T>
TESSERA_INLINE T hermitian_real(const Complex<T>& entry, int row, int column) {
  return row <= column ? entry.re : -entry.im;
}

/// On each chirality C is [[Z, W], [W^dagger, -Z]] in spin. That takes 9 reals for Z, which is Hermitian, and 18 for W.
inline constexpr int clover_reals = 2 * 27, clover_inverse_reals = 2 * 36;

/// Rows and columns count 3 spin + colour within the chirality.
template <class T>
TESSERA_INLINE Complex<T> clover_entry(const Vec<T, clover_reals>& reals, int chirality, int row, int column) {
  const int first = 27 * chirality;
  if (row / 3 == column / 3) {
    const Complex<T> z = hermitian_entry<3>(reals, first, row % 3, column % 3);
    return row < 3 ? z : -z;
  }
  const int w = first + 9 + 2 * (row < 3 ? 3 * row + column - 3 : 3 * column + row - 3);
  return {reals[w], row < 3 ? reals[w + 1] : -reals[w + 1]};
}

/// sum + M psi, for the Hermitian blocks M that `entry(chirality, row, column)` gives.
template <class T, class Entry>
TESSERA_INLINE Spinor<T> add_blocks_times(Spinor<T> sum, const Entry& entry, const Spinor<T>& psi) {
  TESSERA_UNROLL
  for (int k = 0; k < 12; ++k) {
    const int chirality = k / 6, row = k % 6;
    Complex<T>& z = sum[k / 3][k % 3];
    TESSERA_UNROLL
    for (int column = 0; column < 6; ++column) {
      const Complex<T> m = entry(chirality, row, column), v = psi[2 * chirality + column / 3][column % 3];
      z = row == column ? z + m.re * v : multiply_add(m, v, z);
    }
  }
  return sum;
}

// A term has an Element of numbers at each site, which `load` gets and the call uses.

struct WithoutNumbers {
  struct Element {};
  TESSERA_INLINE static Element load(const Address& /*x*/) { return {}; }
};

template <class Storage, int N>
struct WithNumbers {
  struct alignas(on_gpu ? 16 : alignof(Lanes<RealOf<Storage>>)) Element {
    Vec<Lanes<RealOf<Storage>>, N> reals;
  };
  lattice::StoredView<Storage, N> numbers;

  TESSERA_INLINE Element load(const Address& x) const { return {numbers.load_once({x.index, x.parity, 0})}; }
};

struct Identity : WithoutNumbers {
  template <class T>
  TESSERA_INLINE Spinor<T> operator()(Element /*none*/, const Address& /*x*/, const Spinor<T>& psi) const {
    return psi;
  }
};

/// 1 + i twist gamma_5
template <class Real>
struct Twist : WithoutNumbers {
  using T = Lanes<Real>;
  Real twist;

  TESSERA_INLINE Spinor<T> operator()(Element /*none*/, const Address& /*x*/, const Spinor<T>& psi) const {
    if (twist == 0) return psi;
    const T t = broadcast(twist);
    return psi +
           Spinor<T>{t * times_i(psi[0], 1), t * times_i(psi[1], 1), t * times_i(psi[2], 3), t * times_i(psi[3], 3)};
  }
};

/// A
template <class Storage>
struct Clover : WithNumbers<Storage, clover_reals> {
  using T = Lanes<RealOf<Storage>>;
  using Element = WithNumbers<Storage, clover_reals>::Element;
  Twist<RealOf<Storage>> twist;

  TESSERA_INLINE Spinor<T> operator()(const Element& c, const Address& x, const Spinor<T>& psi) const {
    return add_blocks_times(
        twist({}, x, psi),
        [&](int chirality, int row, int column) { return clover_entry(c.reals, chirality, row, column); }, psi);
  }
};

/// A^-1. Without a twist it is Hermitian, and stored. With one it is (A^dagger A)^-1 A^dagger, and the first factor is.
template <class Storage>
struct CloverInverse : WithNumbers<Storage, clover_inverse_reals> {
  using T = Lanes<RealOf<Storage>>;
  using Element = WithNumbers<Storage, clover_inverse_reals>::Element;
  Clover<Storage> adjoint;

  TESSERA_INLINE Spinor<T> operator()(const Element& inverse, const Address& x, Spinor<T> psi) const {
    if (adjoint.twist.twist != 0) psi = adjoint(adjoint.load(x), x, psi);
    return add_blocks_times(
        Spinor<T>{},
        [&](int chirality, int row, int column) {
          return hermitian_entry<6>(inverse.reals, 36 * chirality, row, column);
        },
        psi);
  }
};

}  // namespace tessera::dirac
