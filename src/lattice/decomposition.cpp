#include <tessera/core/error.hpp>
#include <tessera/lattice/decomposition.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

namespace tessera::lattice {
namespace {

Coordinates padded(const Extents& extents) {
  Coordinates all{1, 1, 1, 1};
  std::ranges::copy(extents, all.values);
  return all;
}

/// Calls `visit` with every way to write `product` as four factors.
template <class Visit>
void for_each_factorisation(int product, const Visit& visit) {
  std::vector<int> divisors;
  for (int d = 1; d <= product; ++d)
    if (product % d == 0) divisors.push_back(d);
  for (const int x : divisors)
    for (const int y : divisors)
      for (const int z : divisors)
        if (const auto xyz = std::int64_t{x} * y * z; product % xyz == 0)
          visit(Coordinates{x, y, z, static_cast<int>(product / xyz)});
}

/// The most even parts that an extent has.
int pairs(int extent) { return std::max(1, extent / 2); }

bool fits(const Coordinates& grid, const Coordinates& extents) {
  for (int mu = 0; mu < max_dimensions; ++mu)
    if (grid[mu] < 1 || grid[mu] > pairs(extents[mu])) return false;
  return true;
}

/// What a pass over a block costs, in sites of a box. It is infinite if boxes overhang in a direction with ghosts.
double work(const Coordinates& block, const Coordinates& boxes, const Coordinates& ghosts) {
  const Coordinates box = box_extents(block, boxes);
  const auto volume = static_cast<double>(volume_of(box));
  double sites = volume;
  for (int mu = 0; mu < max_dimensions; ++mu) {
    const double layer = volume / box[mu];
    // Ghosts in x also break up the rows that threads read together.
    sites += ghosts[mu] * (mu == 0 ? 6 : 3) * layer;
    if (box[mu] * std::int64_t{boxes[mu]} == block[mu]) continue;
    if (ghosts[mu] != 0 || block[mu] == 1) return std::numeric_limits<double>::infinity();
    // Seams take more time than this, but memory counts first.
    sites += layer / 4;
  }
  return sites;
}

}  // namespace

Extents parse_extents(const std::string& text) {
  Extents extents;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    const auto [stop, error] = std::from_chars(next, end, extents.emplace_back());
    if (error != std::errc() || (stop != end && *stop != 'x' && *stop != 'X'))
      throw InputError("lattice '{}' is not a list of extents such as 8x8x8x16", text);
    if (stop == end) return extents;
    next = stop;
  }
}

std::string to_string(const Extents& extents) { return fmt::format("{}", fmt::join(extents, "x")); }

void check_extents(const Extents& extents) {
  if (extents.size() < 2 || extents.size() > max_dimensions)
    throw InputError("lattice {} must have 2, 3 or 4 extents", to_string(extents));
  double sites = 1;
  for (const int extent : extents) {
    if (extent < 2 || extent % 2 != 0)
      throw InputError("lattice {} has the extent {}; extents must be even and at least 2", to_string(extents), extent);
    sites *= extent;
  }
  if (sites > 0x1p44) throw InputError("lattice {} has more than the limit of 2^44 sites", to_string(extents));
}

Decomposition::Decomposition(const Extents& extents, int ranks, const Extents& grid)
    : dimensions_(static_cast<int>(extents.size())), extents_{}, grid_{} {
  check_extents(extents);
  extents_ = padded(extents);
  if (!grid.empty()) {
    if (grid.size() != extents.size() || !fits(padded(grid), extents_) || volume_of(padded(grid)) != ranks)
      throw InputError(
          "rank grid {} must multiply to the {} ranks, and leave each at least 2 sites in each direction of {}",
          to_string(grid), ranks, to_string(extents));
    grid_ = padded(grid);
    return;
  }
  Coordinates best{};
  double least_cost = std::numeric_limits<double>::infinity();
  for_each_factorisation(ranks, [&](const Coordinates& candidate) {
    grid_ = candidate;
    if (!fits(grid_, extents_) || cost() >= least_cost) return;
    least_cost = cost();
    best = grid_;
  });
  if (best[0] == 0)
    throw InputError("lattice {} cannot be cut into {} blocks of at least 2 sites in each direction; use other ranks",
                     to_string(extents), ranks);
  grid_ = best;
}

Block Decomposition::block(int rank) const {
  const Coordinates position = coordinates_of(rank, grid_);
  Block block{{}, extents_};
  for (int mu = 0; mu < dimensions_; ++mu) {
    const auto start = [&](std::int64_t part) {
      return static_cast<int>(2 * ((part * pairs(extents_[mu]) + grid_[mu] - 1) / grid_[mu]));
    };
    block.origin[mu] = start(position[mu]);
    block.extents[mu] = start(position[mu] + 1) - block.origin[mu];
  }
  return block;
}

int Decomposition::owner(const Coordinates& x) const {
  Coordinates position;
  for (int mu = 0; mu < max_dimensions; ++mu)
    position[mu] = static_cast<int>(std::int64_t{x[mu] / 2} * grid_[mu] / pairs(extents_[mu]));
  return static_cast<int>(number_of(position, grid_));
}

double Decomposition::cost() const {
  const Coordinates largest = block(0).extents;
  Coordinates ghosts;
  for (int mu = 0; mu < max_dimensions; ++mu) ghosts[mu] = grid_[mu] > 1 ? 1 : 0;
  return work(largest, choose_boxes(largest, ghosts), ghosts);
}

Coordinates box_extents(const Coordinates& block, const Coordinates& boxes) {
  Coordinates box;
  for (int mu = 0; mu < max_dimensions; ++mu)
    box[mu] = std::min(block[mu], 2 * ((pairs(block[mu]) - 1) / boxes[mu] + 1));
  return box;
}

Coordinates choose_boxes(const Coordinates& block, const Coordinates& ghosts) {
  Coordinates best{};
  std::pair least_cost{std::numeric_limits<double>::infinity(), 0.0};
  for (int lanes = lane_count; lanes > 0; --lanes) {
    for_each_factorisation(lanes, [&](const Coordinates& boxes) {
      const Coordinates box = box_extents(block, boxes);
      const bool no_spare_lanes = volume_of(box) * lane_count == volume_of(block);
      // Each box has its own ghosts. Apart from that, a small time slice stays in the cache.
      double shape = 0;
      for (int mu = 0; mu < max_dimensions; ++mu)
        shape += 1e6 * ghosts[mu] * boxes[mu] + (mu < 3 ? 1.0 : 0.4) * box[mu];
      const std::pair cost{no_spare_lanes ? 0 : work(block, boxes, ghosts), shape};
      if (cost >= least_cost) return;
      least_cost = cost;
      best = boxes;
    });
  }
  return best;
}

}  // namespace tessera::lattice
