// A strip is as many consecutive amplitudes as a warp or a SIMD vector holds. Kernels that read a state work on
// strips, so one source is coalesced on a GPU and vectorised on a CPU.
#pragma once

#include <tessera/kernels/math/complex.hpp>
#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/reduce/team.hpp>

#include <bit>
#include <utility>

namespace tessera::quantum::detail {

using tessera::detail::warp_size;
inline constexpr int strip_size = warp_size * lane_count;
inline constexpr int strip_bits = std::countr_zero(unsigned{strip_size});

/// The first address of a thread, if each warp takes `strips` consecutive strips.
TESSERA_INLINE std::uint64_t first_of_thread(std::uint64_t thread, int strips) {
  return thread / warp_size * strips * strip_size + thread % warp_size;
}

/// first, first + 1, ...
TESSERA_INLINE Integers consecutive(std::int64_t first) {
  Integers lanes{};
  TESSERA_UNROLL
  for (int i = 0; i < lane_count; ++i) set_lane(lanes, i, i);
  return lanes + first;
}

/// The value at the place in the strip that differs by the bits of `flips`. The whole warp must call it.
TESSERA_INLINE Doubles across(Doubles value, int flips) {
#ifdef __CUDA_ARCH__
  return __shfl_xor_sync(~0U, value, flips);
#else
  return permute(value, consecutive(0) ^ flips);
#endif
}

/// Sums over the places of a strip that differ only in the bits of `summed`. The whole warp must call it.
TESSERA_INLINE Doubles fold_strip(Doubles value, std::uint64_t summed = strip_size - 1) {
  TESSERA_UNROLL
  for (int k = 0; k < strip_bits; ++k)
    if ((summed >> k & 1) != 0) value += across(value, 1 << k);
  return value;
}

/// A rank's amplitudes, as doubles whatever their precision.
template <class Real>
struct Amplitudes {
  Complex<Real>* data;
  std::uint64_t size;

  TESSERA_INLINE Complex<double> get(std::uint64_t index) const {
    const Pair pair = reinterpret_cast<const Pair*>(data)[index];
    return {pair.re, pair.im};
  }
  TESSERA_INLINE void set(std::uint64_t index, const Complex<double>& value) const {
    reinterpret_cast<Pair*>(data)[index] = {static_cast<Real>(value.re), static_cast<Real>(value.im)};
  }

  /// A thread's part of a strip. Beyond the end it is zero, so small states need no kernels of their own.
  TESSERA_INLINE Complex<Doubles> load(std::uint64_t first) const {
#ifdef KOKKOS_ENABLE_CUDA
    return first < size ? get(first) : Complex<double>{};
#else
    Lanes<Real> low{}, high{};
    if (first + lane_count <= size) [[likely]] {
      std::memcpy(&low, data + first, sizeof low);
      std::memcpy(&high, data + first + lane_count / 2, sizeof high);
      return unzip(convert<double>(low), convert<double>(high), std::make_index_sequence<lane_count>());
    }
    return first < size ? load_all() : Complex<Doubles>{};
#endif
  }
  /// Asks for a thread's part of a strip to be brought to the second-level cache. The strip need not exist.
  TESSERA_INLINE void expect(std::uint64_t first) const {
    const Complex<Real>* const start = data + (first & (size - 1));
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(start));
#else
    constexpr int per_line = 64 / sizeof(Pair);
    for (int i = 0; i < lane_count; i += per_line) __builtin_prefetch(start + i, 0, 2);
#endif
  }
  TESSERA_INLINE void store(std::uint64_t first, const Complex<Doubles>& values) const {
    if (first + lane_count <= size) {
      TESSERA_UNROLL
      for (int i = 0; i < lane_count; ++i) set(first + i, {lane(values.re, i), lane(values.im, i)});
    } else {
      for (int i = 0; first + i < size; ++i) set(first + i, {lane(values.re, i), lane(values.im, i)});
    }
  }

 private:
  /// Its alignment lets a GPU move it in one access.
  struct [[gnu::may_alias]] alignas(2 * sizeof(Real)) Pair {
    Real re, im;
  };

#ifndef KOKKOS_ENABLE_CUDA
  template <std::size_t... i>
  TESSERA_INLINE static Complex<Doubles> unzip(Doubles low, Doubles high, std::index_sequence<i...> /*lanes*/) {
    return {__builtin_shufflevector(low, high, 2 * i...), __builtin_shufflevector(low, high, (2 * i + 1)...)};
  }
  TESSERA_INLINE Complex<Doubles> load_all() const {
    Complex<Doubles> values{};
    TESSERA_UNROLL
    for (unsigned i = 0; i < lane_count / 2; ++i) {
      values.re[i] = i < size ? data[i].re : 0;
      values.im[i] = i < size ? data[i].im : 0;
    }
    return values;
  }
#endif
};

}  // namespace tessera::quantum::detail
