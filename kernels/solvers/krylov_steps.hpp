// Kernels that several Krylov methods share.
#pragma once

#include <tessera/kernels/solvers/epilogue.hpp>

namespace tessera::solvers {

/// c x. Complex values are pairs of real and imaginary parts; real ones take only the real part of c.
template <bool IsComplex, class Real, class T, int N>
TESSERA_INLINE Vec<T, N> times(const Complex<Real>& c, const Vec<T, N>& x) {
  Vec<T, N> product = c.re * x;
  if constexpr (IsComplex) {
    TESSERA_UNROLL
    for (int k = 0; k < N; k += 2) {
      product[k] -= c.im * x[k + 1];
      product[k + 1] += c.im * x[k];
    }
  }
  return product;
}

/// to = factor from, in another precision.
template <class ToView, class FromView>
struct ScaledCopy {
  ToView to;
  FromView from;
  const double* factors;  ///< By member.

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    to.store(at, converted<typename ToView::Real>(factors[at.member] * converted<double>(from.load(at))));
  }
};

/// Runs an epilogue on y + shift x.
template <class View, class Epilogue>
struct EpilogueOfVector {
  View y, x;
  View::Real shift;
  Epilogue epilogue;

  template <class Entry>
  TESSERA_INLINE Vec<Doubles, epilogue_sums> operator()(const Entry& at) const {
    auto values = y.load(at);
    if (shift != 0) values += shift * x.load(at);
    return epilogue(at, values);
  }
};

}  // namespace tessera::solvers
