// U1, SU2 and SU3 share one interface, so that gauge kernels are written once. T is a real number or a lane type.
//
//   Sum                         the type of linear combinations of group elements
//   stored(), from_stored()     the first rows of the matrix, from which the rest follows
//   a * b, adjoint(a), trace(a), entry(a, row, column)
//   overlap(a, b)               Re tr(a b^dagger)
//   unitarised(a)               the nearby group element, by Gram-Schmidt
//   exponential(p)              exp(sum_a p_a T_a); T = i for U(1), otherwise tr T_a T_b = -delta_ab / 2
//   generator_traces(w)         Re tr(T_a w)
#pragma once

#include <tessera/kernels/math/elementary.hpp>

namespace tessera::lattice {

template <class T>
struct U1 {
  Complex<T> z;

  using Number = T;
  using Sum = U1;
  static constexpr int colours = 1, stored_reals = 2, generators = 1;

  TESSERA_INLINE static U1 identity() { return {{T{} + 1, T{}}}; }
  TESSERA_INLINE static U1 from_stored(const Vec<T, 2>& v) { return {{v[0], v[1]}}; }
  TESSERA_INLINE Vec<T, 2> stored() const { return {z.re, z.im}; }
  TESSERA_INLINE static U1 exponential(const Vec<T, 1>& p) { return {unit_circle(p[0] * (std::numbers::inv_pi / 2))}; }

  TESSERA_INLINE friend U1 operator+(const U1& a, const U1& b) { return {a.z + b.z}; }
  TESSERA_INLINE friend U1 operator*(const U1& a, const U1& b) { return {a.z * b.z}; }
  TESSERA_INLINE friend U1 operator*(const T& factor, const U1& a) { return {factor * a.z}; }
  TESSERA_INLINE friend U1 adjoint(const U1& a) { return {conj(a.z)}; }
  TESSERA_INLINE friend Complex<T> trace(const U1& a) { return a.z; }
  TESSERA_INLINE friend Complex<T> entry(const U1& a, int /*row*/, int /*column*/) { return a.z; }
  TESSERA_INLINE friend T overlap(const U1& a, const U1& b) { return dot(a.stored(), b.stored()); }
  TESSERA_INLINE friend U1 unitarised(const U1& a) { return rsqrt(norm2(a.z)) * a; }
  TESSERA_INLINE friend Vec<T, 1> generator_traces(const U1& w) { return {-w.z.im}; }
};

}  // namespace tessera::lattice
