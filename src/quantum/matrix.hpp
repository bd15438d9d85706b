// Small matrices on the host. Bit k of a row or column number is the value of a gate's k-th target.
#pragma once

#include <complex>

namespace tessera::quantum {

using Amplitude = std::complex<double>;

template <int N>
struct SmallMatrix {
  Amplitude rows[N][N];

  constexpr Amplitude* operator[](int row) { return rows[row]; }
  constexpr const Amplitude* operator[](int row) const { return rows[row]; }

  /// The matrix of `entry(row, column)`.
  template <class Entry>
  static SmallMatrix from(const Entry& entry) {
    SmallMatrix matrix;
    for (int i = 0; i < N; ++i)
      for (int j = 0; j < N; ++j) matrix[i][j] = entry(i, j);
    return matrix;
  }
  static SmallMatrix identity() {
    return from([](int i, int j) { return i == j ? 1.0 : 0.0; });
  }

  friend SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
    return from([&](int i, int j) {
      Amplitude sum = a[i][0] * b[0][j];
      for (int k = 1; k < N; ++k) sum += a[i][k] * b[k][j];
      return sum;
    });
  }
};

using Matrix2 = SmallMatrix<2>;
using Matrix4 = SmallMatrix<4>;

template <int N>
SmallMatrix<N> adjoint(const SmallMatrix<N>& matrix) {
  return SmallMatrix<N>::from([&](int i, int j) { return std::conj(matrix[j][i]); });
}

/// `first` on the first target and `second` on the second.
inline Matrix4 on_both(const Matrix2& first, const Matrix2& second) {
  return Matrix4::from([&](int i, int j) { return first[i & 1][j & 1] * second[i >> 1][j >> 1]; });
}

}  // namespace tessera::quantum
