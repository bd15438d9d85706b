// Sums over MPI ranks of numbers, ExactSums, and Vecs and SymMatrices of either. All ranks must call them.
#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/exact_sum.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/kernels/reduce/components.hpp>

#include <algorithm>
#include <span>

namespace tessera {

/// Replaces each value, in host memory, by its total. All ranks must give as many.
template <Summable Value>
void sum_over_ranks(const Communicator& communicator, std::span<Value> values) {
  constexpr std::size_t most_at_once = 1 << 24;  // MPI counts in an int
  const std::span scalars(components(values.data()), values.size() * component_count<Value>);
  for (std::size_t done = 0; done < scalars.size(); done += most_at_once) {
    const auto part = scalars.subspan(done, std::min(most_at_once, scalars.size() - done));
    if constexpr (std::is_same_v<ScalarOf<Value>, ExactSum>) {
      all_reduce(communicator, part);
    } else {
      communicator.all_reduce(part, MPI_SUM);
    }
  }
}

template <Summable Value>
[[nodiscard]] Value sum_over_ranks(const Communicator& communicator, Value value) {
  sum_over_ranks(communicator, std::span<Value>(&value, 1));
  return value;
}

/// The same for a View in any memory, after the work queued on `execution`. MPI need not know about GPUs.
template <Summable Value, class... Properties>
void sum_over_ranks(const Execution& execution, const Communicator& communicator,
                    const Kokkos::View<Value*, Properties...>& values) {
  using Layout = Kokkos::View<Value*, Properties...>::array_layout;
  static_assert(!std::is_same_v<Layout, Kokkos::LayoutStride>, "the View must be contiguous");
  if (communicator.size() == 1) return;
  const auto staged = Kokkos::create_mirror_view(Kokkos::view_alloc(Kokkos::WithoutInitializing), values);
  Kokkos::deep_copy(execution, staged, values);
  execution.fence("tessera::reduce::await_staging");
  sum_over_ranks(communicator, std::span<Value>(staged.data(), staged.size()));
  Kokkos::deep_copy(execution, values, staged);
  execution.fence("tessera::reduce::await_totals");
}

}  // namespace tessera
