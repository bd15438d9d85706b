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

/// a b + c. On a GPU these stay in the order of the source, in which amplitudes are updated in place. nvcc's own order
/// overwrites operands early, and pays with a register move for every third multiply-add.
template <class A, class V>
TESSERA_INLINE V fused(A a, V b, V c) {
#ifdef __CUDA_ARCH__
  V result;
  if constexpr (sizeof(V) == 4) {
    asm volatile("fma.rn.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  } else {
    asm volatile("fma.rn.f64 %0, %1, %2, %3;" : "=d"(result) : "d"(a), "d"(b), "d"(c));
  }
  return result;
#else
  return a * b + c;
#endif
}

template <class V>
TESSERA_INLINE V magnitude(V x) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::abs(x);
  } else {
    return x < 0 ? -x : x;
  }
}

/// a / b to two units in the last place, for a normal b. A GPU's full division calls a function, which costs registers.
template <class V>
TESSERA_INLINE V quotient(V a, V b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(V) == 4) {
    return __fdividef(a, b);
  } else {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
    const double error = fma(-b, inverse, 1.0);
    return a * fma(inverse, fma(error, error, error), inverse);
  }
#else
  return a / b;
#endif
}

/// Calls `body` with `index`, which is in [First, End), as a compile-time constant. A tree of branches is quicker on a
/// GPU than a jump table.
template <int First, int End, class Body>
TESSERA_INLINE void with_constant(int index, const Body& body) {
  constexpr int middle = (First + End) / 2;
  if constexpr (End - First == 1) {
    body(std::integral_constant<int, First>());
  } else if (index < middle) {
    with_constant<First, middle>(index, body);
  } else {
    with_constant<middle, End>(index, body);
  }
}

/// factor x, where the factor is a scalar or has a value for each lane.
template <class A, class V>
TESSERA_INLINE Complex<V> times(const Complex<A>& factor, const Complex<V>& x) {
  const V re = -factor.im * x.im, im = factor.re * x.im;
  const V new_im = fused(factor.im, x.re, im);
  return {fused(factor.re, x.re, re), new_im};
}

/// y + factor x
template <class A, class V>
TESSERA_INLINE Complex<V> plus_times(const Complex<V>& y, const Complex<A>& factor, const Complex<V>& x) {
  return {fused(-factor.im, x.im, fused(factor.re, x.re, y.re)), fused(factor.im, x.re, fused(factor.re, x.im, y.im))};
}

}  // namespace tessera::quantum
