// Memory of a caller, which on a GPU may lie on either side of the bus.
#pragma once

#include <tessera/core/execution.hpp>

#include <cstddef>

namespace tessera {

/// Whether it lies where kernels run. Throws InputError if it is on another GPU.
bool is_local_memory(const Execution& space, const void* address);

/// Rows of `width` bytes side by side where kernels run, for rows that lie `pitch` bytes apart on the host. Copies take
/// their turn among the work on `space`, and touch no byte between the rows.
class RowBuffer {
 public:
  RowBuffer(const Execution& space, std::size_t width, std::size_t most_rows);

  std::byte* data() const { return rows_.data(); }
  void fetch(const std::byte* from, std::size_t pitch, std::size_t rows);
  void deliver(std::byte* to, std::size_t pitch, std::size_t rows);

 private:
  Execution space_;
  std::size_t width_;
  Kokkos::View<std::byte*> rows_;
  Kokkos::View<std::byte*, PinnedMemory> on_host_;
};

}  // namespace tessera
