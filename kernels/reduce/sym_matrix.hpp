#pragma once

#include <tessera/kernels/math/vec.hpp>

namespace tessera {

/// A symmetric N x N matrix that stores its lower triangle by rows: xx, yx, yy, zx, zy, zz. `SymMatrix{}` is zero.
template <class T, int N>
struct SymMatrix {
  static constexpr int size = N * (N + 1) / 2;
  Vec<T, size> packed;

  TESSERA_INLINE constexpr T& operator[](int i) { return packed[i]; }
  TESSERA_INLINE constexpr const T& operator[](int i) const { return packed[i]; }
  /// (row, column) and (column, row) are the same element.
  TESSERA_INLINE constexpr T& operator()(int row, int column) { return packed[index(row, column)]; }
  TESSERA_INLINE constexpr const T& operator()(int row, int column) const { return packed[index(row, column)]; }

  TESSERA_INLINE constexpr SymMatrix& operator+=(const SymMatrix& other) {
    packed += other.packed;
    return *this;
  }
  TESSERA_INLINE constexpr SymMatrix& operator-=(const SymMatrix& other) {
    packed -= other.packed;
    return *this;
  }
  TESSERA_INLINE constexpr SymMatrix operator+(const SymMatrix& other) const { return {packed + other.packed}; }
  TESSERA_INLINE constexpr SymMatrix operator-(const SymMatrix& other) const { return {packed - other.packed}; }
  TESSERA_INLINE constexpr SymMatrix operator-() const { return {-packed}; }
  TESSERA_INLINE constexpr bool operator==(const SymMatrix& other) const { return packed == other.packed; }
  TESSERA_INLINE friend constexpr SymMatrix operator*(const T& factor, const SymMatrix& a) {
    return {factor * a.packed};
  }

 private:
  TESSERA_INLINE static constexpr int index(int row, int column) {
    return row < column ? column * (column + 1) / 2 + row : row * (row + 1) / 2 + column;
  }
};

/// v times its transpose: the term of an inertia, stress or covariance tensor.
template <class T, int N>
TESSERA_INLINE constexpr SymMatrix<T, N> outer(const Vec<T, N>& v) {
  SymMatrix<T, N> product;
  TESSERA_UNROLL
  for (int row = 0; row < N; ++row) {
    TESSERA_UNROLL
    for (int column = 0; column <= row; ++column) product(row, column) = v[row] * v[column];
  }
  return product;
}

template <class T, int N>
TESSERA_INLINE constexpr T trace(const SymMatrix<T, N>& a) {
  T sum = a(0, 0);
  TESSERA_UNROLL
  for (int i = 1; i < N; ++i) sum += a(i, i);
  return sum;
}

}  // namespace tessera
