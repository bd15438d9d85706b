#include <tessera/kernels/quantum/engine/program.hpp>
#include <tessera/quantum/engine/tiling.hpp>

#include <algorithm>
#include <bit>

namespace tessera::quantum::engine {

Tiling Tiling::choose(int local, const StateOptions& options, int threads) {
  const bool single = options.precision == Precision::fp32;
  Tiling tiling{};
  tiling.local = local;
  tiling.lanes = std::countr_zero(static_cast<unsigned>(single ? wide_lanes<float> : wide_lanes<double>));
  const int smallest = on_gpu ? max_slots : tiling.lanes + 2, largest = tiling.lanes + max_slots + max_block_bits;
  tiling.stored = std::max(local, smallest);

  const int thread_bits = static_cast<int>(std::bit_width(threads - 1U));
  int tile = largest;
  if (!on_gpu) {
    // 512 KB stay in a core's second-level cache. Smaller states get smaller tiles, to have one for each thread.
    const int cached = single ? 16 : 15;
    tile = std::clamp(local - thread_bits, cached - 4, cached);
  }
  if (options.tile_qubits != 0) tile = options.tile_qubits;
  tiling.tile = std::clamp(tile, smallest, std::min(largest, tiling.stored));
  tiling.slots = std::min(max_slots, tiling.tile - tiling.lanes);

  const int line = (single ? 4 : 3) + (on_gpu ? 0 : 1);
  tiling.low =
      std::max(tiling.lanes, tiling.tile == tiling.stored ? 0 : std::min(line, tiling.tile - (on_gpu ? max_slots : 2)));

  // The search for passes gets more time the longer they take.
  const int effort = std::clamp(local - (on_gpu ? (single ? 25 : 24) : 18 + thread_bits), 0, 6);
  tiling.pass_width = 1 << effort * 5 / 6;
  tiling.pass_depth = 1 + effort;
  tiling.stage_width = 1 << std::min(effort / 2, 2);
  return tiling;
}

}  // namespace tessera::quantum::engine
