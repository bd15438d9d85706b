// Links that are any complex 3x3 matrix, such as sums of paths, and their projection to U(3).
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/lattice/matrix3.hpp>

namespace tessera::lattice {

/// Stored row by row, each entry as its real and imaginary part.
template <class T>
struct GeneralMatrix : Matrix3<T> {
  using Number = T;
  static constexpr int stored_reals = 18;

  /// Takes the reals from `first` on.
  template <int N>
  TESSERA_INLINE static GeneralMatrix from_stored(const Vec<T, N>& v, int first = 0) {
    GeneralMatrix m;
    TESSERA_UNROLL
    for (int k = 0; k < 9; ++k) m.rows[k / 3][k % 3] = {v[first + 2 * k], v[first + 2 * k + 1]};
    return m;
  }
  TESSERA_INLINE Vec<T, 18> stored() const {
    Vec<T, 18> v;
    TESSERA_UNROLL
    for (int k = 0; k < 9; ++k) {
      v[2 * k] = this->rows[k / 3][k % 3].re;
      v[2 * k + 1] = this->rows[k / 3][k % 3].im;
    }
    return v;
  }
};

using GeneralView = MatrixView<GeneralMatrix<Doubles>>;

/// A matrix of U(3) in 12 reals: its first row, and the second plus the determinant times the first. The rows are
/// orthonormal, so that gives the determinant back, with no angle to take a sine of.
template <class T>
struct U3 : Matrix3<T> {
  static constexpr int stored_reals = 12;

  template <int N>
  TESSERA_INLINE static U3 from_stored(const Vec<T, N>& v, int first = 0) {
    Colours<T> a, mixed, b;
    TESSERA_UNROLL
    for (int k = 0; k < 3; ++k) {
      a[k] = {v[first + 2 * k], v[first + 2 * k + 1]};
      mixed[k] = {v[first + 6 + 2 * k], v[first + 7 + 2 * k]};
    }
    const Complex<T> determinant = contract(conj(a), mixed);
    TESSERA_UNROLL
    for (int k = 0; k < 3; ++k) b[k] = multiply_add(-determinant, a[k], mixed[k]);
    return {{{a, b, determinant * conj(cross(a, b))}}};
  }
  TESSERA_INLINE Vec<T, 12> stored() const {
    GeneralMatrix<T> m{*this};
    m.rows[1] = m.rows[1] + contract(m.rows[0], cross(m.rows[1], m.rows[2])) * m.rows[0];
    const Vec<T, 18> all = m.stored();
    Vec<T, 12> v;
    TESSERA_UNROLL
    for (int k = 0; k < 12; ++k) v[k] = all[k];
    return v;
  }
};

}  // namespace tessera::lattice
