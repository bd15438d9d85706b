#pragma once

#include <tessera/quantum/options.hpp>

namespace tessera::quantum::engine {

/// How a rank's amplitudes are cut into tiles, and how hard the planner looks for good ones.
struct Tiling {
  int local;   ///< Address bits of a rank's amplitudes.
  int stored;  ///< The same, or more if a tile needs padding.
  int tile;    ///< Qubits in a tile,
  int slots;   ///< of which so many are slots,
  int lanes;   ///< and so many count SIMD lanes.
  int low;     ///< The lowest address bits, which every tile holds so that it moves whole cache lines.
  int pass_width, pass_depth, stage_width;  ///< See StepLimits.

  /// `threads` is the number of CPU threads.
  static Tiling choose(int local, const StateOptions& options, int threads);

  int blocks() const { return tile - slots - lanes; }
};

}  // namespace tessera::quantum::engine
