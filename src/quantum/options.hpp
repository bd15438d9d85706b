#pragma once

namespace tessera::quantum {

enum class Precision { fp64, fp32 };

struct StateOptions {
  Precision precision = Precision::fp64;
  /// False makes one pass over the state for each gate, which is only of use as a baseline.
  bool fuse = true;
  /// The qubits of a tile, or 0 to choose them for the device. Sizes that the device cannot run are clamped.
  int tile_qubits = 0;
  /// How many plans to keep, for circuits that come again with other numbers.
  int plans_kept = 4;
  /// A state that would leave each rank fewer qubits is not distributed: every rank keeps and computes all of it.
  int min_local_qubits = 14;
};

}  // namespace tessera::quantum
