#pragma once

#include <tessera/quantum/qubits.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace tessera::quantum::detail {

/// The table of the BitMap that takes bit k to images[k]. Its last row is only as long as its bits need, which keeps
/// this cheap for small states.
inline std::vector<std::uint64_t> bit_map_table(std::span<const std::uint64_t> images) {
  std::vector<std::uint64_t> table;
  table.reserve(std::min<std::size_t>(images.size() * 32 + 256, bit(std::ssize(images))));
  for (std::size_t k = 0; k < images.size(); ++k) {
    if (k % 8 == 0) table.push_back(0);
    for (std::size_t i = k / 8 * 256, end = table.size(); i < end; ++i) table.push_back(table[i] | images[k]);
  }
  return table;
}

}  // namespace tessera::quantum::detail
