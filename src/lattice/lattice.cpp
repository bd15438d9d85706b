#include <tessera/core/error.hpp>
#include <tessera/core/exact_sum.hpp>
#include <tessera/lattice/halo.hpp>
#include <tessera/lattice/lattice.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace tessera::lattice {
namespace {

/// Cuts a block into boxes.
Geometry make_geometry(const Decomposition& decomposition, const Block& block, const Coordinates& boxes,
                       const Coordinates& ghosts) {
  Geometry geometry{};
  geometry.dimensions = decomposition.dimensions();
  geometry.box = box_extents(block.extents, boxes);
  geometry.ghosts = ghosts;
  geometry.owns_all = volume_of(geometry.box) * lane_count == volume_of(block.extents);
  std::int64_t stride = 1, global_stride = 1;
  for (int mu = 0; mu < max_dimensions; ++mu) {
    geometry.stride[mu] = static_cast<int>(stride);
    geometry.wrap[mu] = static_cast<int>(ghosts[mu] != 0 ? stride : -stride * (geometry.box[mu] - 1));
    geometry.first += stride * ghosts[mu];
    geometry.global_stride[mu] = global_stride;
    stride *= std::int64_t{geometry.box[mu]} + 2 * ghosts[mu];
    global_stride *= decomposition.extents()[mu];
  }
  if (stride >= std::int64_t{1} << 31)
    throw InputError("a rank's part of the lattice has {} sites, over the limit of 2^31; use more ranks",
                     volume_of(block.extents));

  for (int i = 0; i < lane_count; ++i) {
    const bool has_box = i < volume_of(boxes);
    const Coordinates position = coordinates_of(i, boxes);
    set_lane(geometry.same_lanes, i, i);
    for (int mu = 0; mu < max_dimensions; ++mu) {
      const auto lane_at = [&](int distance) {
        Coordinates moved = position;
        moved[mu] = (position[mu] + distance + boxes[mu]) % boxes[mu];
        return has_box && ghosts[mu] == 0 ? number_of(moved, boxes) : i;
      };
      set_lane(geometry.lanes_above[mu], i, lane_at(1));
      set_lane(geometry.lanes_below[mu], i, lane_at(-1));
      const int start = position[mu] * geometry.box[mu];
      set_lane(geometry.origin[mu], i, block.origin[mu] + start);
      set_lane(geometry.owned[mu], i, has_box ? std::clamp(block.extents[mu] - start, 0, geometry.box[mu]) : 0);
    }
  }
  return geometry;
}

Locator make_locator(const Geometry& geometry, const Coordinates& boxes) {
  Locator locator{{}, geometry.stride, {}, geometry.first};
  for (int mu = 0, lanes = 1; mu < max_dimensions; ++mu) {
    locator.box[mu] = Divisor(geometry.box[mu]);
    locator.lane_stride[mu] = lanes;
    lanes *= boxes[mu];
  }
  return locator;
}

/// The largest divisor of `whole` below `part`.
int smaller_divisor(int whole, int part) {
  int pieces = whole / part + 1;
  while (whole % pieces != 0) ++pieces;
  return whole / pieces;
}

}  // namespace

struct Lattice::State {
  Execution space;
  Communicator communicator;
  Extents extents;
  Decomposition decomposition;
  Block block;
  ExactSummer summer;
  Coordinates boxes{};
  Geometry geometry{};
  Locator locator{};
  std::array<std::optional<HaloPlan>, 3> halos{};
  std::optional<std::vector<Seam>> seams{};
  bool went_backwards = true;
};

Lattice::Lattice(const Execution& space, const Communicator& communicator, const Extents& extents,
                 const LatticeOptions& options) {
  const Decomposition decomposition(extents, communicator.size(), options.grid);
  const Block block = decomposition.block(communicator.rank());
  state_ = std::make_shared<State>(
      State{space, communicator, extents, decomposition, block, ExactSummer(space, communicator)});
  Coordinates ghosts{};
  for (int mu = 0; mu < dimensions(); ++mu) ghosts[mu] = options.self_exchange || decomposition.grid()[mu] > 1 ? 1 : 0;
  state_->boxes = choose_boxes(block.extents, ghosts);
  communicator.together([&] { state_->geometry = make_geometry(decomposition, block, boxes(), ghosts); });
  state_->locator = make_locator(geometry(), boxes());
}

const Execution& Lattice::space() const { return state_->space; }
const Communicator& Lattice::communicator() const { return state_->communicator; }
const Extents& Lattice::extents() const { return state_->extents; }
const Decomposition& Lattice::decomposition() const { return state_->decomposition; }
const Block& Lattice::block() const { return state_->block; }
const Coordinates& Lattice::boxes() const { return state_->boxes; }
const Geometry& Lattice::geometry() const { return state_->geometry; }
const Locator& Lattice::locator() const { return state_->locator; }
ExactSummer& Lattice::summer() const { return state_->summer; }
bool Lattice::has_ghosts() const { return geometry().first != 0; }
std::uint32_t Lattice::stored_sites() const { return volume_of(geometry().box + 2 * geometry().ghosts) / 2; }

const HaloPlan& Lattice::halo(Parity parity) const {
  auto& plan = state_->halos.at(static_cast<int>(parity));
  if (!plan) plan = plan_halo(*this, parity);
  return *plan;
}

std::span<const Seam> Lattice::seams(Parity parity) const {
  auto& plan = state_->seams;
  if (!plan) plan = plan_seams(*this);
  const std::span<const Seam> both = *plan;
  const std::size_t half = both.size() / 2;
  return parity == Parity::both ? both : both.subspan(static_cast<int>(parity) * half, half);
}

Traversal Lattice::traversal(const Visit& visit) const {
  const Coordinates& box = geometry().box;
  Coordinates bits{visit.parity == Parity::both ? 1 : 0}, tiles{};
  for (int mu = 1; mu < max_dimensions; ++mu) {
    if (on_gpu && visit.tiled && mu < dimensions()) bits[mu] = 1;
    tiles[mu] = box[mu] >> bits[mu];
  }

  // What stays useful of the second-level cache of a GPU, or of a CPU core's share of the caches.
  constexpr double cache_bytes = on_gpu ? 20e6 : 4.8e6;
  const double tile_bytes = 3.0 * visit.shared_bytes * visit.batch * lane_count * (box[0] << (bits[1] + bits[2]));
  Coordinates column = tiles;
  while (tile_bytes * column[1] * column[2] > cache_bytes && column[1] * column[2] > 1) {
    // A CPU prefetches along y, and so likes columns that are wide there.
    const int longer = column[1] > (on_gpu ? 1 : 2) * column[2] || column[2] == 1 ? 1 : 2;
    column[longer] = smaller_divisor(tiles[longer], column[longer]);
  }
  return {.count = static_cast<std::uint32_t>((volume_of(box) / 2 << bits[0]) * visit.batch),
          .parity = visit.parity,
          .region = Region::all,
          .backwards = false,
          .tile_bits = bits,
          .members = Divisor(visit.batch),
          .half_row = Divisor(box[0] / 2),
          .tiles_y = Divisor(column[1]),
          .tiles_z = Divisor(column[2]),
          .tiles_t = Divisor(tiles[3]),
          .columns_y = Divisor(tiles[1] / column[1])};
}

Traversal Lattice::next_traversal(const Visit& visit) const {
  Traversal next = traversal(visit);
  next.backwards = state_->went_backwards = !state_->went_backwards;
  return next;
}

Traversal Lattice::forward_traversal(const Visit& visit) const {
  state_->went_backwards = false;
  return traversal(visit);
}

}  // namespace tessera::lattice
