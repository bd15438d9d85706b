// The rules that choose how a scatter-add runs. They see the sizes, never the keys.
#pragma once

#include <tessera/kernels/reduce/scatter_teams.hpp>

#include <cstdint>

namespace tessera::detail {

struct ScatterSizes {
  std::int64_t items, bins;  // at least one item
  int components, scalar_bytes;

  int value_bytes() const { return components * scalar_bytes; }
};

/// Copies of the bins, `stride` scalars apart. With none, updates go to the bins themselves.
struct CopyLayout {
  int count = 0;
  int stride = 0;
};

struct TeamScatterPlan {
  int teams;
  TeamScatterShape shape;
  CopyLayout copies;
};
TeamScatterPlan plan_team_scatter(const ScatterSizes& sizes, int max_cache_lines, int multiprocessors);

/// Mailboxes, or else a copy for each core, or else one core alone.
struct CoreScatterPlan {
  int mailbox_capacity = 0;
  CopyLayout copies;
};
CoreScatterPlan plan_core_scatter(const ScatterSizes& sizes, int cores);

}  // namespace tessera::detail
