#pragma once

#include <tessera/quantum/engine/layout.hpp>
#include <tessera/quantum/engine/pass.hpp>
#include <tessera/quantum/engine/scheduler.hpp>
#include <tessera/quantum/engine/tiling.hpp>

#include <memory>

namespace tessera::quantum::engine {

/// Where the wires are in memory.
struct Placement {
  Layout layout;
  /// Local address bits that are 0 in all amplitudes but zeros, which are not written yet.
  std::uint64_t unwritten = 0;

  bool operator==(const Placement&) const = default;
};

/// Lays out the passes of a batch one at a time, so that the device need not wait for all of them.
class Planner {
 public:
  Planner(const Tiling& tiling, std::span<const Footprint> footprints, const Placement& start, int rank);

  /// The next pass. It must not be called after the last.
  Pass next();
  /// After the passes so far.
  Placement placement() const;

 private:
  QubitSet wires_between(int first_position, int end_position) const;
  WireList by_position(QubitSet wires) const;
  std::uint64_t address(QubitSet wires) const;

  void schedule(std::vector<int> nodes);
  void trade_global_wires(const std::vector<int>& nodes, Pass& pass);
  void place_tile(const WireList& tile, const WireList& store_order, Pass& pass);
  void unpad(Pass& pass);

  Tiling tiling_;
  std::span<const Footprint> footprints_;
  int rank_, real_wires_;
  /// Of the real wires, and then of those that pad a small state, whose address bits lie under those of the rank.
  std::vector<int> position_;
  QubitSet zero_;
  std::unique_ptr<Scheduler> scheduler_;
  std::optional<Step> upcoming_;
};

}  // namespace tessera::quantum::engine
