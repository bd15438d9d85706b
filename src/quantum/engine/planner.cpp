#include <tessera/quantum/engine/planner.hpp>
#include <tessera/quantum/engine/staging.hpp>

namespace tessera::quantum::engine {

Planner::Planner(const Tiling& tiling, std::span<const Footprint> footprints, const Placement& start, int rank)
    : tiling_(tiling),
      footprints_(footprints),
      rank_(rank),
      real_wires_(static_cast<int>(start.layout.position.size())),
      position_(start.layout.position),
      zero_(start.layout.qubits_at(start.unwritten)) {
  for (int& position : position_)
    if (position >= tiling.local) position += tiling.stored - tiling.local;
  for (int position = tiling.local; position < tiling.stored; ++position) {
    zero_ |= bit(static_cast<int>(position_.size()));
    position_.push_back(position);
  }
  std::vector<int> nodes(footprints.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  schedule(std::move(nodes));
}

Placement Planner::placement() const {
  Layout layout{{position_.begin(), position_.begin() + real_wires_}, tiling_.local};
  for (int& position : layout.position)
    if (position >= tiling_.local) position -= tiling_.stored - tiling_.local;
  return {layout, address(zero_ & first_qubits(real_wires_))};
}

QubitSet Planner::wires_between(int first_position, int end_position) const {
  QubitSet wires = 0;
  for (int wire = 0; wire < std::ssize(position_); ++wire)
    if (position_[wire] >= first_position && position_[wire] < end_position) wires |= bit(wire);
  return wires;
}

WireList Planner::by_position(QubitSet wires) const {
  WireList list(wires);
  std::ranges::sort(list, {}, [&](int wire) { return position_[wire]; });
  return list;
}

std::uint64_t Planner::address(QubitSet wires) const {
  std::uint64_t bits = 0;
  for (const int wire : Members(wires)) bits |= bit(position_[wire]);
  return bits;
}

void Planner::schedule(std::vector<int> nodes) {
  scheduler_ = std::make_unique<Scheduler>(
      footprints_, std::move(nodes),
      StepLimits{.wires = tiling_.tile,
                 .new_wires = tiling_.tile == tiling_.stored ? tiling_.tile : tiling_.tile - tiling_.low,
                 .before = wires_between(0, tiling_.low),
                 .never = wires_between(tiling_.stored, max_qubits),
                 .zero = tiling_.pass_depth > 1 ? zero_ : 0,
                 .width = tiling_.pass_width,
                 .depth = tiling_.pass_depth});
  upcoming_ = scheduler_->next();
}

/// The wires that are needed last become the bits of the rank number.
void Planner::trade_global_wires(const std::vector<int>& nodes, Pass& pass) {
  const QubitSet real = first_qubits(real_wires_), global = wires_between(tiling_.stored, max_qubits);
  const WireList needed = in_order_of_use(footprints_, nodes, real);
  WireList local;
  local.fill(needed, real, tiling_.local);
  local.fill(by_position(real), real, tiling_.local);
  pass.clear = address(zero_ & real);
  zero_ &= ~real;
  const WireList leaving(real & ~local.set() & ~global);
  for (int k = 0; const int entering : Members(local.set() & global)) {
    pass.trades.emplace_back(position_[entering] - tiling_.stored, position_[leaving[k]]);
    std::swap(position_[entering], position_[leaving[k++]]);
  }
}

Pass Planner::next() {
  Pass pass;
  if (!upcoming_) {
    std::vector<int> nodes = scheduler_->left_over();
    trade_global_wires(nodes, pass);
    schedule(std::move(nodes));
  }
  if (!upcoming_) throw Error("the planner found no gate that can run");
  Step step = std::move(*upcoming_);
  upcoming_ = scheduler_->next();
  pass.last = !upcoming_ && scheduler_->left_over().empty();

  // Room that the step leaves goes to the lowest addresses, and to wires that are still zero only if it must.
  const WireList local = by_position(wires_between(0, tiling_.stored));
  WireList members(step.wires | wires_between(0, tiling_.low));
  for (const QubitSet group : {~zero_, zero_}) members.fill(local, group, tiling_.tile);
  const WireList tile = by_position(members.set());

  Handover handover{WireList(tile.set() & first_qubits(real_wires_)), 0};
  if (upcoming_) {
    handover.wanted = in_order_of_use(footprints_, upcoming_->nodes, upcoming_->wires & tile.set());
    handover.wanted.fill(tile, upcoming_->wires);
    std::ranges::reverse(handover.wanted);
    handover.low_wanted = std::max(0, tiling_.low - (tiling_.tile - count(upcoming_->wires)));
  }
  Staging staging = stage(tiling_, footprints_, std::move(step.nodes), tile, handover);
  pass.stages = std::move(staging.stages);
  place_tile(tile, staging.store_order, pass);
  if (tiling_.stored > tiling_.local) unpad(pass);
  return pass;
}

void Planner::place_tile(const WireList& tile, const WireList& store_order, Pass& pass) {
  pass.zero = zero_ & ~tile.set();
  pass.outside = by_position(first_qubits(static_cast<int>(position_.size())) & ~tile.set() & ~pass.zero);
  pass.outside.fill(WireList(pass.zero), pass.zero);

  PassShape& shape = pass.shape;
  shape.slots = tiling_.slots;
  shape.block_bits = tiling_.blocks();
  shape.tile_number_bits = tiling_.stored - tiling_.tile - count(pass.zero);
  shape.same_in_all_tiles = address(tile.set() | pass.zero);
  shape.rank_label = static_cast<std::uint64_t>(rank_)
                     << (lane_label + tiling_.tile - tiling_.slots + shape.tile_number_bits);
  for (const int wire : Members(zero_ & tile.set())) shape.unwritten |= bit(pass.stages.front().label_bit(wire));
  zero_ = pass.zero;

  const auto addresses = [&](const WireList& slots, const WireList& blocks) {
    TileMap<std::uint64_t> map{};
    for (int k = 0; k < slots.size(); ++k) map.slot[k] = bit(position_[slots[k]]);
    for (int k = 0; k < blocks.size(); ++k) map.block[k] = bit(position_[blocks[k]]);
    return map;
  };
  shape.load = addresses(pass.stages.front().slots, pass.stages.front().blocks);
  for (int k = 0; const int position : Members(address(tile.set()))) position_[store_order[k++]] = position;
  const Stage& last = pass.stages.back();
  WireList slots = last.slots;
  for (const auto& [slot, lane] : last.lane_swaps) slots.replace(slot, last.lanes[lane]);
  shape.store = addresses(slots, last.blocks);
}

void Planner::unpad(Pass& pass) {
  const QubitSet local = wires_between(0, tiling_.stored), padding = local & ~first_qubits(real_wires_);
  zero_ |= padding;
  if (address(padding) >> tiling_.local << tiling_.local == address(padding)) return;
  WireList order = by_position(local & ~padding);
  order.fill(WireList(padding), padding);
  pass.unpad.resize(tiling_.stored);
  for (int k = 0; k < order.size(); ++k) pass.unpad[std::exchange(position_[order[k]], k)] = k;
}

}  // namespace tessera::quantum::engine
