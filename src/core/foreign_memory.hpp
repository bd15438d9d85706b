// Memory of a caller, which on a GPU may lie on either side of the bus.
#pragma once

#include <tessera/core/execution.hpp>

#include <cstddef>

namespace tessera {

/// Whether it lies where kernels run. Throws InputError if it is on another GPU.
bool is_local_memory(const Execution& space, const void* address);

/// Rows of bytes that start `pitch` bytes apart.
template <class Byte>
struct Pitched {
  Byte* data;
  std::size_t pitch;
};

/// Copies `width` bytes of each row, between any two kinds of memory, in the order of the work on `space`.
void copy_rows(const Execution& space, Pitched<std::byte> to, Pitched<const std::byte> from, std::size_t width,
               std::size_t rows);

}  // namespace tessera
