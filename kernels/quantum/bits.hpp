// Arithmetic on the bits of addresses.
#pragma once

#include <tessera/kernels/backend.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <cstdint>

#if defined(__BMI2__) && !defined(KOKKOS_ENABLE_CUDA)
#include <immintrin.h>
#endif

namespace tessera::quantum {

/// Whether an odd number of bits is set.
TESSERA_INLINE bool odd(std::uint64_t bits) {
  return (Kokkos::Experimental::popcount_builtin(static_cast<std::uint32_t>(bits ^ bits >> 32)) & 1) != 0;
}

/// The `number`-th smallest address in which the bits of `zeros` are clear. A GPU takes a step for each of those bits.
TESSERA_INLINE std::uint64_t insert_zeros(std::uint64_t number, std::uint64_t zeros) {
#if defined(__BMI2__) && !defined(KOKKOS_ENABLE_CUDA)
  return _pdep_u64(number, ~zeros);
#else
  for (; zeros != 0; zeros &= zeros - 1) number += number & -(zeros & -zeros);
  return number;
#endif
}

}  // namespace tessera::quantum
