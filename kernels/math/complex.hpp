// Complex numbers over any real type, SIMD vectors included, with no special cases for infinities.
#pragma once

#include <tessera/kernels/backend.hpp>

namespace tessera {

template <class T>
struct Complex {
  T re, im;

  TESSERA_INLINE friend Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
  TESSERA_INLINE friend Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
  TESSERA_INLINE friend Complex operator-(const Complex& a) { return {-a.re, -a.im}; }
  TESSERA_INLINE friend Complex operator*(const T& factor, const Complex& a) { return {factor * a.re, factor * a.im}; }
  TESSERA_INLINE friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

template <class T>
TESSERA_INLINE Complex<T> conj(const Complex<T>& a) {
  return {a.re, -a.im};
}

/// |a|^2
template <class T>
TESSERA_INLINE T norm2(const Complex<T>& a) {
  return a.re * a.re + a.im * a.im;
}

/// a b + c, ordered so that it compiles to four fused multiply-adds.
template <class T>
TESSERA_INLINE Complex<T> multiply_add(const Complex<T>& a, const Complex<T>& b, const Complex<T>& c) {
  return {c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re};
}

/// i^power a. It costs nothing if the power is known at compile time.
template <class T>
TESSERA_INLINE Complex<T> times_i(const Complex<T>& a, int power = 1) {
  const Complex<T> turned = (power & 1) != 0 ? Complex<T>{-a.im, a.re} : a;
  return (power & 2) != 0 ? -turned : turned;
}

}  // namespace tessera
