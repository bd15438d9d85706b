// Complex 3-vectors and 3x3 matrices.
#pragma once

#include <tessera/kernels/math/elementary.hpp>

namespace tessera::lattice {

template <class T>
using Colours = Vec<Complex<T>, 3>;

template <class T>
TESSERA_INLINE Colours<T> conj(const Colours<T>& v) {
  return {conj(v[0]), conj(v[1]), conj(v[2])};
}

/// sum_k a_k b_k, with no conjugation.
template <class T>
TESSERA_INLINE Complex<T> contract(const Colours<T>& a, const Colours<T>& b) {
  return multiply_add(a[2], b[2], multiply_add(a[1], b[1], a[0] * b[0]));
}

template <class T>
TESSERA_INLINE Colours<T> cross(const Colours<T>& a, const Colours<T>& b) {
  return {multiply_add(-a[2], b[1], a[1] * b[2]), multiply_add(-a[0], b[2], a[2] * b[0]),
          multiply_add(-a[1], b[0], a[0] * b[1])};
}

template <class T>
struct Matrix3 {
  Vec<Colours<T>, 3> rows;

  TESSERA_INLINE Colours<T> column(int k) const { return {rows[0][k], rows[1][k], rows[2][k]}; }

  TESSERA_INLINE friend Colours<T> operator*(const Matrix3& m, const Colours<T>& v) {
    return {contract(m.rows[0], v), contract(m.rows[1], v), contract(m.rows[2], v)};
  }
  TESSERA_INLINE friend Colours<T> row_times(const Colours<T>& row, const Matrix3& m) {
    return {contract(row, m.column(0)), contract(row, m.column(1)), contract(row, m.column(2))};
  }
  TESSERA_INLINE friend Matrix3 operator*(const Matrix3& a, const Matrix3& b) {
    return {{row_times(a.rows[0], b), row_times(a.rows[1], b), row_times(a.rows[2], b)}};
  }
  TESSERA_INLINE friend Matrix3 operator*(const T& factor, const Matrix3& m) { return {factor * m.rows}; }
  TESSERA_INLINE friend Matrix3 operator+(const Matrix3& a, const Matrix3& b) { return {a.rows + b.rows}; }
  TESSERA_INLINE friend Matrix3 adjoint(const Matrix3& m) {
    return {{conj(m.column(0)), conj(m.column(1)), conj(m.column(2))}};
  }
  TESSERA_INLINE friend Complex<T> trace(const Matrix3& m) { return m.rows[0][0] + m.rows[1][1] + m.rows[2][2]; }
  TESSERA_INLINE friend Complex<T> entry(const Matrix3& m, int row, int column) { return m.rows[row][column]; }
};

}  // namespace tessera::lattice
