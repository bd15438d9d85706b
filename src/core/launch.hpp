#pragma once

#include <tessera/core/execution.hpp>

#include <cstdint>
#include <string>
#include <type_traits>

namespace tessera {

/// At most `Threads` threads a block, and few enough registers for `Blocks` blocks a multiprocessor. On a CPU all
/// bounds are one type, so that a kernel is compiled once.
template <int Threads, int Blocks>
using GpuBounds = std::conditional_t<on_gpu, Kokkos::LaunchBounds<Threads, Blocks>, Kokkos::LaunchBounds<>>;

/// Calls `kernel(i)` for i in [0, count), without waiting for it.
template <class Bounds = Kokkos::LaunchBounds<>, class Kernel>
void for_each_index(const std::string& label, const Execution& space, std::uint32_t count, const Kernel& kernel) {
  Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::uint32_t>, Bounds> range(space, 0, count);
  // One unbroken stretch for each CPU thread, whose cache then holds the neighbours.
  if constexpr (!on_gpu) range.set_chunk_size(count / space.concurrency() + (count % space.concurrency() != 0 ? 1 : 0));
  // Without the hint, a kernel of over 512 bytes would go through constant memory, and wait for the one before.
  using Kokkos::Experimental::WorkItemProperty;
  Kokkos::parallel_for(label, Kokkos::Experimental::require(range, WorkItemProperty::HintLightWeight), kernel);
}

}  // namespace tessera
