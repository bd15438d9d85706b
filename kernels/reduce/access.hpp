// How a target is updated: by the one thread that owns it, or by many at once.
#pragma once

#include <tessera/kernels/backend.hpp>

#include <Kokkos_Atomic.hpp>

namespace tessera {

/// No other thread touches the target meanwhile.
struct Exclusive {
  /// Returns the target's former value.
  template <class T>
  TESSERA_INLINE static T fetch_add(T& target, T value) {
    const T before = target;
    target = before + value;
    return before;
  }
  template <class T>
  TESSERA_INLINE static void add(T& target, T value) {
    target += value;
  }
  template <class T>
  TESSERA_INLINE static void set_bits(T& target, T bits) {
    target |= bits;
  }
};

/// Other threads may update the target atomically too. None may read it until all have finished.
struct Atomic {
  template <class T>
  TESSERA_INLINE static T fetch_add(T& target, T value) {
    return Kokkos::atomic_fetch_add(&target, value);
  }
  template <class T>
  TESSERA_INLINE static void add(T& target, T value) {
    Kokkos::atomic_add(&target, value);
  }
  template <class T>
  TESSERA_INLINE static void set_bits(T& target, T bits) {
    Kokkos::atomic_or(&target, bits);
  }
};

}  // namespace tessera
