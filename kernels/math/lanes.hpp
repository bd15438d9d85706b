// The lane type: a scalar on a GPU, a SIMD vector on a CPU. Arithmetic, comparisons and `mask ? a : b` are the
// compiler's own; this file adds the few operations that differ.
#pragma once

#include <tessera/kernels/backend.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__SSE2__) && !defined(KOKKOS_ENABLE_CUDA)
#include <immintrin.h>
#endif

namespace tessera {

#ifdef KOKKOS_ENABLE_CUDA

template <class T>
using Lanes = T;

template <class T>
TESSERA_INLINE T lane(const T& value, int /*index*/) {
  return value;
}
template <class T, class U>
TESSERA_INLINE void set_lane(T& value, int /*index*/, U to) {
  value = to;
}
template <class To, class T>
TESSERA_INLINE To convert(T value) {
  return static_cast<To>(value);
}
template <class T>
TESSERA_INLINE T permute(T value, std::int64_t /*from*/) {
  return value;
}
TESSERA_INLINE bool any(bool mask) { return mask; }
TESSERA_INLINE void prefetch(const void* /*address*/) {}
using ::rsqrt;  // overloads of our own would clash with these after `using namespace tessera`
using ::sqrt;

#else

namespace detail {
template <class T>
struct LaneType {
  using type [[gnu::vector_size(lane_count * sizeof(T))]] = T;
};
}  // namespace detail

/// Every precision has the same number of lanes, so that fields of all precisions share one layout.
template <class T>
using Lanes = detail::LaneType<T>::type;

template <class T>
TESSERA_INLINE auto lane(const T& value, int index) {
  return value[index];
}
template <class T, class U>
TESSERA_INLINE void set_lane(T& value, int index, U to) {
  value[index] = to;
}
template <class To, class T>
TESSERA_INLINE Lanes<To> convert(T value) {
  return __builtin_convertvector(value, Lanes<To>);
}

/// Lane i of the result is lane from[i] of `value`.
template <class T>
TESSERA_INLINE T permute(T value, Lanes<std::int64_t> from) {
#ifdef __clang__
  T result;
  for (int i = 0; i < lane_count; ++i) result[i] = value[from[i]];
  return result;
#else
  return __builtin_shuffle(value, __builtin_convertvector(from, decltype(value == value)));
#endif
}

TESSERA_INLINE bool any(Lanes<std::int64_t> mask) {
#ifdef __AVX512F__
  if constexpr (lane_count == 8) {
    __m512i bits;
    std::memcpy(&bits, &mask, sizeof mask);
    return _mm512_test_epi64_mask(bits, bits) != 0;
  }
#endif
  std::int64_t merged = 0;
  for (int i = 0; i < lane_count; ++i) merged |= mask[i];
  return merged != 0;
}

TESSERA_INLINE void prefetch(const void* address) { __builtin_prefetch(address); }

using std::sqrt;
TESSERA_INLINE Lanes<double> sqrt(Lanes<double> x) {
  Lanes<double> root;
  TESSERA_SIMD
  for (int i = 0; i < lane_count; ++i) root[i] = __builtin_sqrt(x[i]);
  return root;
}
TESSERA_INLINE double rsqrt(double x) { return 1 / sqrt(x); }
TESSERA_INLINE Lanes<double> rsqrt(Lanes<double> x) { return 1 / sqrt(x); }

#endif

using Doubles = Lanes<double>;
using Integers = Lanes<std::int64_t>;
using Mask = decltype(Doubles{} < Doubles{});

template <class T>
TESSERA_INLINE Lanes<T> broadcast(T value) {
  return value - Lanes<T>{};
}

template <class To, class From>
TESSERA_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace tessera
