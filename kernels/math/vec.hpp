#pragma once

#include <tessera/kernels/backend.hpp>

namespace tessera {

/// N values with element-wise arithmetic. `Vec<T, N>{}` is zero.
template <class T, int N>
struct Vec {
  T values[N];

  static constexpr int size = N;
  TESSERA_INLINE constexpr T& operator[](int i) { return values[i]; }
  TESSERA_INLINE constexpr const T& operator[](int i) const { return values[i]; }

  TESSERA_INLINE constexpr Vec& operator+=(const Vec& other) {
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) values[i] += other[i];
    return *this;
  }
  TESSERA_INLINE constexpr Vec& operator-=(const Vec& other) {
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) values[i] -= other[i];
    return *this;
  }
  TESSERA_INLINE friend constexpr Vec operator+(const Vec& a, const Vec& b) {
    Vec sum;
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) sum[i] = a[i] + b[i];
    return sum;
  }
  TESSERA_INLINE friend constexpr Vec operator-(const Vec& a, const Vec& b) {
    Vec difference;
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) difference[i] = a[i] - b[i];
    return difference;
  }
  TESSERA_INLINE constexpr Vec operator-() const {
    Vec negated;
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) negated[i] = -values[i];
    return negated;
  }
  TESSERA_INLINE constexpr bool operator==(const Vec& other) const {
    bool equal = true;
    for (int i = 0; i < N; ++i) equal = equal && values[i] == other[i];
    return equal;
  }
  /// The factor is anything that multiplies a T: a T, or a scalar when T is a SIMD vector.
  template <class Factor>
  TESSERA_INLINE friend constexpr Vec operator*(const Factor& factor, const Vec& a)
    requires requires(T t) { t = factor * t; }
  {
    Vec product;
    TESSERA_UNROLL
    for (int i = 0; i < N; ++i) product[i] = factor * a[i];
    return product;
  }
};

using Vec3 = Vec<double, 3>;

template <class T, int N>
TESSERA_INLINE constexpr T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  T sum = a[0] * b[0];
  TESSERA_UNROLL
  for (int i = 1; i < N; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace tessera
