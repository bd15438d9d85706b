// SU(3), with the interface that u1.hpp describes. The generators are i/2 times the Gell-Mann matrices.
#pragma once

#include <tessera/kernels/lattice/matrix3.hpp>

namespace tessera::lattice {

/// A matrix known to be in SU(3), so that its third row follows from the others. That is cheaper than loading or
/// multiplying it, and the compiler drops it where nothing uses it.
template <class T>
struct SU3 : Matrix3<T> {
  using Number = T;
  using Sum = Matrix3<T>;
  static constexpr int colours = 3, stored_reals = 12, generators = 8;

  TESSERA_INLINE static SU3 from_rows(const Colours<T>& first, const Colours<T>& second) {
    return {{{first, second, conj(cross(first, second))}}};
  }
  TESSERA_INLINE static SU3 identity() {
    const Complex<T> one{T{} + 1, T{}}, zero{};
    return from_rows({one, zero, zero}, {zero, one, zero});
  }
  TESSERA_INLINE static SU3 from_stored(const Vec<T, 12>& v) {
    return from_rows({{{v[0], v[1]}, {v[2], v[3]}, {v[4], v[5]}}}, {{{v[6], v[7]}, {v[8], v[9]}, {v[10], v[11]}}});
  }
  TESSERA_INLINE Vec<T, 12> stored() const {
    Vec<T, 12> v;
    TESSERA_UNROLL
    for (int k = 0; k < 6; ++k) {
      v[2 * k] = this->rows[k / 3][k % 3].re;
      v[2 * k + 1] = this->rows[k / 3][k % 3].im;
    }
    return v;
  }
  TESSERA_INLINE static SU3 exponential(Vec<T, 8> p);

  TESSERA_INLINE friend SU3 operator*(const SU3& a, const SU3& b) {
    return from_rows(row_times(a.rows[0], b), row_times(a.rows[1], b));
  }
  TESSERA_INLINE friend SU3 adjoint(const SU3& u) { return {adjoint(static_cast<const Sum&>(u))}; }
  /// The last diagonal entry of a b^dagger is the conjugate of its cofactor, so no third row is needed.
  TESSERA_INLINE friend T overlap(const SU3& a, const SU3& b) {
    const auto w = [&](int i, int j) { return contract(a.rows[i], conj(b.rows[j])); };
    return (w(0, 0) + w(1, 1) + multiply_add(-w(0, 1), w(1, 0), w(0, 0) * w(1, 1))).re;
  }
  TESSERA_INLINE friend SU3 unitarised(const SU3& u) {
    const Colours<T> first = normalised(u.rows[0]);
    return from_rows(first, normalised(u.rows[1] - contract(conj(first), u.rows[1]) * first));
  }

 private:
  TESSERA_INLINE static Colours<T> normalised(const Colours<T>& v) { return rsqrt(contract(v, conj(v)).re) * v; }
};

template <class T>
TESSERA_INLINE Vec<T, 8> generator_traces(const Matrix3<T>& matrix) {
  const auto& w = matrix.rows;
  return -0.5 *
         Vec<T, 8>{w[0][1].im + w[1][0].im, w[0][1].re - w[1][0].re,
                   w[0][0].im - w[1][1].im, w[0][2].im + w[2][0].im,
                   w[0][2].re - w[2][0].re, w[1][2].im + w[2][1].im,
                   w[1][2].re - w[2][1].re, (w[0][0].im + w[1][1].im - 2 * w[2][2].im) * std::numbers::inv_sqrt3};
}

template <class T>
TESSERA_INLINE SU3<T> SU3<T>::exponential(Vec<T, 8> p) {
  // The series needs eigenvalues below 1, so larger arguments are halved first and the result is squared.
  constexpr int most_halvings = 64;
  Integers halvings{};
  for (int n = 0; n < most_halvings && any(dot(p, p) > 3); ++n) {
    const Mask large = dot(p, p) > 3;
    halvings = large ? halvings + 1 : halvings;
    p = (large ? T{} + 0.5 : T{} + 1) * p;
  }

  // The exponent is iQ. By Cayley-Hamilton, Q^3 = c1 Q + c0, so every power of Q is a quadratic in Q.
  const Vec<T, 8> h = 0.5 * p;
  const T diagonal = h[7] * std::numbers::inv_sqrt3;
  const Matrix3<T> q{{{{{{h[2] + diagonal, T{}}, {h[0], -h[1]}, {h[3], -h[4]}}},
                       {{{h[0], h[1]}, {diagonal - h[2], T{}}, {h[5], -h[6]}}},
                       {{{h[3], h[4]}, {h[5], h[6]}, {-2 * diagonal, T{}}}}}}};
  const T c1 = dot(h, h), c0 = contract(q.rows[0], cross(q.rows[1], q.rows[2])).re;
  constexpr auto taylor = inverse_factorials<19>();
  Vec<Complex<T>, 3> f{};
  TESSERA_UNROLL
  for (int n = taylor.size - 1; n >= 0; --n) {
    const Complex<T> coefficient = times_i(Complex<T>{T{} + taylor[n], T{}}, n);
    f = {coefficient + c0 * f[2], f[0] + c1 * f[2], f[1]};
  }
  const SU3 one = identity();
  const auto row = [&](int k) { return f[0] * one.rows[k] + f[1] * q.rows[k] + f[2] * row_times(q.rows[k], q); };
  SU3 u = from_rows(row(0), row(1));

  for (; any(halvings > 0); halvings -= 1) u = from_stored(select(halvings > 0, (u * u).stored(), u.stored()));
  return u;
}

}  // namespace tessera::lattice
