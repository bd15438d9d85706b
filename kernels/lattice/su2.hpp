// SU(2), with the interface that u1.hpp describes.
#pragma once

#include <tessera/kernels/math/elementary.hpp>

namespace tessera::lattice {

/// The matrix ((a, b), (-b*, a*)): a real multiple of an SU(2) element. A Higgs doublet h is kept in the same form, as
/// the matrix whose second column is h.
template <class T>
struct SU2 {
  Complex<T> a, b;

  using Number = T;
  using Sum = SU2;
  static constexpr int colours = 2, stored_reals = 4, generators = 3;

  TESSERA_INLINE static SU2 identity() { return {{T{} + 1, T{}}, {T{}, T{}}}; }
  TESSERA_INLINE static SU2 from_stored(const Vec<T, 4>& v) { return {{v[0], v[1]}, {v[2], v[3]}}; }
  TESSERA_INLINE Vec<T, 4> stored() const { return {a.re, a.im, b.re, b.im}; }

  TESSERA_INLINE static SU2 exponential(const Vec<T, 3>& p) {
    const T length2 = dot(p, p) + 1e-300, inverse_length = rsqrt(length2);
    const Complex<T> half_angle = unit_circle(length2 * inverse_length * (std::numbers::inv_pi / 4));
    const T scale = half_angle.im * inverse_length;
    return {{half_angle.re, scale * p[0]}, {scale * p[1], scale * p[2]}};
  }

  TESSERA_INLINE friend SU2 operator+(const SU2& u, const SU2& v) { return {u.a + v.a, u.b + v.b}; }
  TESSERA_INLINE friend SU2 operator*(const SU2& u, const SU2& v) {
    return {multiply_add(-u.b, conj(v.b), u.a * v.a), multiply_add(u.b, conj(v.a), u.a * v.b)};
  }
  TESSERA_INLINE friend SU2 operator*(const T& factor, const SU2& u) { return {factor * u.a, factor * u.b}; }
  TESSERA_INLINE friend SU2 adjoint(const SU2& u) { return {conj(u.a), -u.b}; }
  TESSERA_INLINE friend Complex<T> trace(const SU2& u) { return {2 * u.a.re, T{}}; }
  TESSERA_INLINE friend Complex<T> entry(const SU2& u, int row, int column) {
    if (row == 0) return column == 0 ? u.a : u.b;
    return column == 0 ? -conj(u.b) : conj(u.a);
  }
  /// Re h^dagger k, for the doublets h and k that u and v stand for.
  TESSERA_INLINE friend T dot(const SU2& u, const SU2& v) { return dot(u.stored(), v.stored()); }
  TESSERA_INLINE friend T overlap(const SU2& u, const SU2& v) { return 2 * dot(u, v); }
  TESSERA_INLINE friend SU2 unitarised(const SU2& u) { return rsqrt(dot(u, u)) * u; }
  TESSERA_INLINE friend Vec<T, 3> generator_traces(const SU2& w) { return {-w.a.im, -w.b.re, -w.b.im}; }
};

}  // namespace tessera::lattice
