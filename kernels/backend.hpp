// What kernels may assume of the back end.
#pragma once

#include <tessera/config.hpp>

#include <Kokkos_Macros.hpp>

#define TESSERA_INLINE KOKKOS_INLINE_FUNCTION __attribute__((always_inline))

// Small arrays stay in registers only if every loop over them is unrolled.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TESSERA_UNROLL _Pragma("unroll")
#define TESSERA_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TESSERA_UNROLL
#define TESSERA_NO_UNROLL
#else
#define TESSERA_UNROLL _Pragma("GCC unroll 72")
#define TESSERA_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#define TESSERA_SIMD _Pragma("omp simd")
#else
#define TESSERA_SIMD
#endif

namespace tessera {

#ifdef KOKKOS_ENABLE_CUDA
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

}  // namespace tessera
