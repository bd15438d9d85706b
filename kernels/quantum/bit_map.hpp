#pragma once

#include <tessera/kernels/backend.hpp>

#include <cstdint>

namespace tessera::quantum::detail {

/// Maps a number to the union of the images of its bits, such as a basis state to its address, a byte at a time.
struct BitMap {
  const std::uint64_t* table;  // [byte][value]

  TESSERA_INLINE std::uint64_t operator()(std::uint64_t number) const {
    std::uint64_t image = 0;
    for (const std::uint64_t* row = table; number != 0; number >>= 8, row += 256) image |= row[number & 255];
    return image;
  }
};

}  // namespace tessera::quantum::detail
