#pragma once

#include <tessera/quantum/engine/amplitudes.hpp>
#include <tessera/quantum/engine/planner.hpp>

#include <list>

namespace tessera::quantum::engine {

/// Runs batches. It plans each pass while the device works on the one before, and keeps the last few plans, which serve
/// again when only the numbers in a circuit have changed.
class Executor {
 public:
  Executor(const Tiling& tiling, const StateOptions& options) : tiling_(tiling), options_(options) {}

  void run(const Batch& batch, Amplitudes& amplitudes, Placement& placement);

 private:
  struct Plan {
    std::vector<Footprint> footprints;
    Placement start, end;
    std::vector<Pass> passes;
  };

  Tiling tiling_;
  StateOptions options_;
  std::list<Plan> plans_;  ///< The last one used comes first.
};

}  // namespace tessera::quantum::engine
