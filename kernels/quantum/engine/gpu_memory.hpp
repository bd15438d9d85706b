// The memory of a GPU, where Kokkos does not reach it.
#pragma once

#include <tessera/kernels/quantum/engine/wide.hpp>

namespace tessera::quantum {

/// Memory that a team shares. Unlike Kokkos's scratch, it is at an address that the compiler knows, which saves an
/// instruction for each access and shows it that all threads read the same program.
template <class T>
TESSERA_INLINE T& team_memory() {
#ifdef __CUDA_ARCH__
  __builtin_assume(blockDim.z == 1);  // which spares each barrier a branch
  __shared__ T memory;
#else
  static thread_local T memory;
#endif
  return memory;
}

/// These leave the first-level cache to the program and to spilled registers.
template <class Real>
TESSERA_INLINE Complex<Real> load_past_cache(const void* from) {
#if __CUDA_ARCH__ >= 700
  Complex<Real> x;
  if constexpr (sizeof(Real) == 4) {
    asm volatile("ld.global.L1::no_allocate.v2.f32 {%0, %1}, [%2];" : "=f"(x.re), "=f"(x.im) : "l"(from));
  } else {
    asm volatile("ld.global.L1::no_allocate.v2.f64 {%0, %1}, [%2];" : "=d"(x.re), "=d"(x.im) : "l"(from));
  }
  return x;
#else
  return load_aligned<Complex<Real> >(from);
#endif
}

template <class Real>
TESSERA_INLINE void store_past_cache(void* to, const Complex<Real>& x) {
#if __CUDA_ARCH__ >= 700
  if constexpr (sizeof(Real) == 4) {
    asm volatile("st.global.L1::no_allocate.v2.f32 [%0], {%1, %2};" : : "l"(to), "f"(x.re), "f"(x.im));
  } else {
    asm volatile("st.global.L1::no_allocate.v2.f64 [%0], {%1, %2};" : : "l"(to), "d"(x.re), "d"(x.im));
  }
#else
  store_aligned(to, x);
#endif
}

}  // namespace tessera::quantum
