// Amplitudes in SIMD registers. Unlike `Lanes`, these vectors fill a register in either precision.
#pragma once

#include <tessera/kernels/math/complex.hpp>
#include <tessera/kernels/math/lanes.hpp>

namespace tessera::quantum {

template <class Real>
inline constexpr int wide_lanes = on_gpu ? 1 : lane_count * sizeof(double) / sizeof(Real);

#ifdef KOKKOS_ENABLE_CUDA
template <class Real>
using Wide = Real;
#else
namespace detail {
template <class Real>
struct WideType {
  using type [[gnu::vector_size(lane_count * sizeof(double))]] = Real;
};
}  // namespace detail
template <class Real>
using Wide = detail::WideType<Real>::type;
#endif

/// A value that a GPU moves with one instruction.
template <class T>
struct alignas(sizeof(T)) Aligned {
  T value;
};

template <class T>
TESSERA_INLINE T load_aligned(const void* from) {
  const Aligned<T> whole = *static_cast<const Aligned<T>*>(from);
  return whole.value;
}
template <class T>
TESSERA_INLINE void store_aligned(void* to, const T& value) {
  *static_cast<Aligned<T>*>(to) = {value};
}

/// a b + c. Left to choose its own contractions, nvcc overwrites operands early and pays in register moves.
template <class A, class V>
TESSERA_INLINE V fused(A a, V b, V c) {
  if constexpr (on_gpu) {
    return std::fma(a, b, c);
  } else {
    return a * b + c;
  }
}

/// factor x, where the factor is a scalar or has a value for each lane.
template <class A, class V>
TESSERA_INLINE Complex<V> times(const Complex<A>& factor, const Complex<V>& x) {
  const V re = -factor.im * x.im, im = factor.re * x.im;
  return {fused(factor.re, x.re, re), fused(factor.im, x.re, im)};
}

/// y + factor x
template <class A, class V>
TESSERA_INLINE Complex<V> plus_times(const Complex<V>& y, const Complex<A>& factor, const Complex<V>& x) {
  return {fused(-factor.im, x.im, fused(factor.re, x.re, y.re)), fused(factor.im, x.re, fused(factor.re, x.im, y.im))};
}

}  // namespace tessera::quantum
