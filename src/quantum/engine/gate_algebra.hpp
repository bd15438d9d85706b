// The structure of matrices on one or two wires.
#pragma once

#include <tessera/quantum/engine/node.hpp>

namespace tessera::quantum::engine {

inline constexpr Amplitude i_unit{0, 1};

/// Unitary but for rounding errors, as the cheap nodes assume.
template <int N>
bool is_unitary(const SmallMatrix<N>& u) {
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j <= i; ++j) {
      Amplitude overlap = i == j ? -1 : 0;
      for (int k = 0; k < N; ++k) overlap += u[i][k] * std::conj(u[j][k]);
      if (std::norm(overlap) > 1e-28) return false;
    }
  }
  return true;
}

inline bool is_dense(const Matrix2& u) { return !is_diagonal(u) && !is_antidiagonal(u); }

inline bool is_scalar(const Matrix2& u) { return is_diagonal(u) && negligible(u[0][0] - u[1][1]); }

inline bool alike(const Matrix2& a, const Matrix2& b) {
  const auto difference = Matrix2::from([&](int i, int j) { return a[i][j] - b[i][j]; });
  return is_diagonal(difference) && is_antidiagonal(difference);
}

/// Bit 4 i + j is set if entry (i, j) is not zero.
inline unsigned pattern_of(const Matrix4& matrix) {
  unsigned pattern = 0;
  for (int k = 0; k < 16; ++k) pattern |= negligible(matrix[k / 4][k % 4]) ? 0 : 1U << k;
  return pattern;
}
inline constexpr unsigned diagonal = 0x8421, keeps_first = 0xa5a5, keeps_second = 0xcc33, keeps_parity = 0x9669;

/// The matrix with its rows i replaced by rows source(i).
template <class Source>
Matrix4 reordered(const Matrix4& matrix, const Source& source) {
  return Matrix4::from([&](int i, int j) { return matrix[source(i)][j]; });
}

/// Applies `u` after `matrix`, on the wire whose bit of a basis state is `wire_bit`.
inline void apply_after(Matrix4& matrix, const Matrix2& u, int wire_bit) {
  for (const int low : {0, 3 - wire_bit}) {
    for (int j = 0; j < 4; ++j) {
      const Amplitude x = matrix[low][j], y = matrix[low + wire_bit][j];
      matrix[low][j] = u[0][0] * x + u[0][1] * y;
      matrix[low + wire_bit][j] = u[1][0] * x + u[1][1] * y;
    }
  }
}

/// The entry (i, j) of exp(-i angle P / 2).
inline auto rotation_entries(unsigned x, unsigned z, double angle) {
  const double cosine = std::cos(angle / 2), sine = std::sin(angle / 2);
  Amplitude off = -i_unit * sine;
  for (int k = 0; k < count(x & z); ++k) off *= i_unit;
  return [=](unsigned i, unsigned j) {
    return (i == j ? cosine : 0.0) + ((i ^ j) != x ? 0.0 : count(j & z) % 2 != 0 ? -off : off);
  };
}

/// The unitary whose first row is along (x, y).
inline Matrix2 unitary_along(Amplitude x, Amplitude y) {
  const double length = std::sqrt(std::norm(x) + std::norm(y));
  if (negligible(length)) return Matrix2::identity();
  return {{{x / length, y / length}, {-std::conj(y) / length, std::conj(x) / length}}};
}

/// The unitary whose rows are the left eigenvectors of another.
inline Matrix2 into_eigenbasis(const Matrix2& u) {
  const Amplitude half = (u[0][0] - u[1][1]) / 2.0, root = std::sqrt(half * half + u[0][1] * u[1][0]);
  return unitary_along((root * std::conj(half)).real() < 0 ? half - root : half + root, u[0][1]);
}

}  // namespace tessera::quantum::engine
