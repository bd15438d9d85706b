#include <tessera/core/scatter_plan.hpp>

#include <algorithm>
#include <bit>

namespace tessera::detail {
namespace {

std::int64_t parts(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

/// Each copy takes whole pairs of cache lines.
CopyLayout lay_out_copies(const ScatterSizes& sizes, int count) {
  constexpr int alignment = 128;
  return {count, static_cast<int>(parts(sizes.bins * sizes.value_bytes(), alignment)) * alignment / sizes.scalar_bytes};
}

/// Few teams, since each must clear and drain its cache; but in whole rounds, and short ones, so that no multiprocessor
/// idles for long at the end.
int items_per_team(const ScatterSizes& sizes, int multiprocessors) {
  constexpr int most_tiles = 16;
  const int tile = scatter_team_size / sizes.components * scatter_batch;
  const int teams_at_once = scatter_teams_at_once * multiprocessors;
  const std::int64_t tiles_in_turn = parts(parts(sizes.items, tile), teams_at_once);
  const std::int64_t rounds = parts(tiles_in_turn, most_tiles);
  return tile * static_cast<int>(parts(tiles_in_turn, rounds));
}

/// Atomics on a few thousand bins queue up in the L2 cache. Copies spread them, if they leave room in that cache and
/// each of their bins gets enough items to pay for being drained.
CopyLayout copies_against_contention(const ScatterSizes& sizes) {
  constexpr int most_copies = 64, most_bytes = 8 << 20, least_items_per_bin = 64;
  const auto count = std::min<std::int64_t>(
      {most_copies, most_bytes / (sizes.bins * sizes.value_bytes()), sizes.items / sizes.bins / least_items_per_bin});
  return count > 1 ? lay_out_copies(sizes, static_cast<int>(count)) : CopyLayout();
}

}  // namespace

TeamScatterPlan plan_team_scatter(const ScatterSizes& sizes, int max_cache_lines, int multiprocessors) {
  // With this many copies, no two threads of a warp meet in a line, nor in a bank.
  constexpr int most_cache_copies = 16;
  // Sorted keys with shorter runs would change at nearly every item of a spread batch.
  constexpr int long_run = 1024;
  const auto lines = static_cast<int>(std::clamp<std::int64_t>(sizes.bins, 1, max_cache_lines));
  const TeamScatterShape shape{
      .items_per_team = items_per_team(sizes, multiprocessors),
      .cache_lines = lines,
      .cache_copies = std::min<int>(std::bit_floor<unsigned>(max_cache_lines / lines), most_cache_copies),
      .spread = sizes.items / long_run >= sizes.bins};
  return {static_cast<int>(parts(sizes.items, shape.items_per_team)), shape,
          sizes.bins > lines ? copies_against_contention(sizes) : CopyLayout()};
}

CoreScatterPlan plan_core_scatter(const ScatterSizes& sizes, int cores) {
  // Waking the other cores takes as long as adding this many items.
  constexpr int few_items = 4096;
  if (cores == 1 || sizes.items < few_items) return {};

  // A copy must stay near its core, and draining all copies must cost less than posting the items would.
  constexpr int most_copy_bytes = 2 << 20;
  if (sizes.bins * sizes.value_bytes() <= most_copy_bytes && sizes.bins * cores <= sizes.items) {
    return {.copies = lay_out_copies(sizes, cores)};
  }
  // An odd capacity keeps the ends of a core's mailboxes out of each other's cache sets.
  constexpr int mail_bytes_per_core = 512 << 10, least_capacity = 64;
  return {std::max(mail_bytes_per_core / sizes.value_bytes() / cores, least_capacity) | 1, {}};
}

}  // namespace tessera::detail
