#include <tessera/quantum/engine/staging.hpp>

namespace tessera::quantum::engine {
namespace {

constexpr QubitSet any_wire = ~QubitSet{0};

using Offsets = std::array<std::uint32_t, max_qubits>;

WireList first_of(const WireList& list, int size) {
  WireList first;
  first.fill(list, any_wire, size);
  return first;
}

WireList reversed(WireList list) {
  std::ranges::reverse(list);
  return list;
}

/// Distinct nonzero numbers of `bits` bits, any few of which are nearly always independent under exclusive or: the
/// powers of x modulo a primitive polynomial. The first are the powers of two.
std::uint32_t bank_number(int k, int bits) {
  const std::uint32_t polynomial = 1U << bits | (bits == 5 ? 5 : 3);
  std::uint32_t power = 1;
  for (; k > 0; --k) power = power << 1 ^ (power >> (bits - 1) != 0 ? polynomial : 0);
  return power;
}

void map_scratch(Stage& stage, const Offsets& offset) {
  for (int k = 0; k < stage.slots.size(); ++k) stage.scratch.slot[k] = offset[stage.slots[k]];
  for (int k = 0; k < stage.blocks.size(); ++k) stage.scratch.block[k] = offset[stage.blocks[k]];
}

std::vector<Step> steps_of(const Tiling& tiling, std::span<const Footprint> footprints, std::vector<int> nodes,
                           QubitSet not_first) {
  constexpr int depth = 16;
  Scheduler scheduler(footprints, std::move(nodes),
                      {.wires = tiling.slots,
                       .new_wires = tiling.slots,
                       .not_first = not_first,
                       .width = tiling.stage_width,
                       .depth = depth});
  std::vector<Step> steps;
  while (auto step = scheduler.next()) steps.push_back(std::move(*step));
  return steps;
}

/// On a GPU the first stage loads and the last one stores, so in these the low address bits count threads.
Staging stage_for_teams(const Tiling& tiling, std::span<const Footprint> footprints, std::vector<int> nodes,
                        const WireList& tile, const Handover& handover) {
  // Half a warp reaches all 16 banks if its four wires have independent bank numbers.
  constexpr int bank_bits = 4;
  Offsets bank{}, offset{};
  for (int k = 0; const int wire : tile) {
    bank[wire] = bank_number(k, bank_bits);
    offset[wire] = (bank[wire] | 1U << k++) * scratch_word;
  }
  // Adds to `threads` from `candidates`, first those whose banks are independent of the ones that it has.
  const auto add_threads = [&](WireList& threads, const WireList& candidates, QubitSet allowed, int size) {
    std::uint32_t reached = 1;
    const auto reach = [&](int wire) {
      for (const int other : Members(reached)) reached |= 1U << (other ^ bank[wire]);
    };
    for (const int wire : threads) reach(wire);
    for (const int wire : candidates) {
      if (threads.size() >= std::min(size, bank_bits)) break;
      if (!contains(allowed, wire) || contains(reached, bank[wire])) continue;
      threads.push_back(wire);
      reach(wire);
    }
    threads.fill(candidates, allowed, size);
  };

  const WireList low = first_of(tile, tiling.low);
  const QubitSet wanted = handover.wanted.set();
  std::vector<Step> steps = steps_of(tiling, footprints, std::move(nodes), low.set());
  if (steps.empty() || count(wanted & (steps.size() == 1 ? low.set() : ~steps.back().wires)) < handover.low_wanted)
    steps.resize(std::max<std::size_t>(steps.size() + 1, 2));

  Staging staging;
  staging.stages.reserve(steps.size());
  for (Step& step : steps) {
    Stage& stage = staging.stages.emplace_back();
    if (&step == &steps.front()) {
      stage.blocks = low;
    } else if (&step == &steps.back()) {
      add_threads(stage.blocks, handover.wanted, ~step.wires, handover.low_wanted);
      add_threads(stage.blocks, tile, ~step.wires & ~wanted, tiling.low);
    }
    add_threads(stage.blocks, tile, ~step.wires, tiling.blocks());
    stage.slots = in_order_of_use(footprints, step.nodes, step.wires);
    stage.slots.fill(tile, ~stage.blocks.set());

    stage.nodes = std::move(step.nodes);
    map_scratch(stage, offset);
  }

  const Stage& last = staging.stages.back();
  staging.store_order = first_of(last.blocks, tiling.low);
  for (const QubitSet group : {wanted, any_wire})
    for (const WireList& part : {last.blocks, last.slots}) staging.store_order.fill(part, group);
  return staging;
}

/// On a CPU the lowest address bits count lanes. A wire that a stage needs leaves them by a swap with a slot.
Staging stage_for_cores(const Tiling& tiling, std::span<const Footprint> footprints, std::vector<int> nodes,
                        const WireList& tile, const Handover& handover) {
  Offsets offset{};
  WireList lanes = first_of(tile, tiling.lanes);
  // Whichever wires are slots, a block then spreads over the sets of the first-level cache, which repeat every 4 KB.
  constexpr std::uint32_t vector_bytes = 2 * sizeof(Wide<double>);
  for (int k = 0; k < tile.size() - tiling.lanes; ++k)
    offset[tile[tiling.lanes + k]] = (bank_number(k, std::countr_zero(4096 / vector_bytes)) | 1U << k) * vector_bytes;

  Staging staging;
  // `slots` has the wires to be slots at the end of the stage. Those in lanes trade places with the first `spare` ones.
  const auto add_stage = [&](const WireList& slots, const WireList& spare) -> Stage& {
    Stage& stage = staging.stages.emplace_back();
    stage.lanes = lanes;
    WireList by_offset(tile.set() & ~lanes.set()), stand_ins;
    std::ranges::sort(by_offset, {}, [&](int wire) { return offset[wire]; });
    stand_ins.fill(spare, ~lanes.set() & ~slots.set(), count(slots.set() & lanes.set()));
    stage.slots.fill(slots, ~lanes.set());
    stage.slots.fill(stand_ins, any_wire);
    stage.slots.fill(by_offset, any_wire, tiling.slots);
    stage.blocks.fill(by_offset, ~stage.slots.set());
    map_scratch(stage, offset);
    for (int k = 0; const int wire : Members(slots.set() & lanes.set())) {
      const int stand_in = stand_ins[k++], lane = lanes.index_of(wire);
      stage.lane_swaps.emplace_back(stage.slots.index_of(stand_in), lane);
      lanes.replace(lane, stand_in);
      offset[wire] = offset[stand_in];
    }
    return stage;
  };

  add_stage({}, {});
  std::vector<Step> steps = steps_of(tiling, footprints, std::move(nodes), 0);
  const QubitSet wanted = handover.wanted.set();
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    // The wires to give up are those needed last, and best of all those that the next tile wants in its lanes.
    constexpr int foresight = 8;
    WireList soonest, spare;
    for (auto later = step; later != steps.end() && later < step + foresight; ++later)
      soonest.fill(WireList(later->wires), any_wire);
    spare.fill(handover.wanted, ~soonest.set());
    spare.fill(tile, ~soonest.set());
    spare.fill(reversed(soonest), any_wire);
    add_stage(WireList(step->wires), spare).nodes = std::move(step->nodes);
  }

  const int wanted_in_lanes = handover.low_wanted - (tiling.low - tiling.lanes);
  WireList slots;
  do {
    WireList leaving, entering;
    leaving.fill(lanes, ~wanted, std::min(tiling.slots, wanted_in_lanes - count(lanes.set() & wanted)));
    entering.fill(handover.wanted, ~lanes.set(), leaving.size());
    slots = {};
    slots.fill(handover.wanted, ~lanes.set() & ~entering.set(), tiling.slots - leaving.size());
    slots.fill(leaving, any_wire);
    add_stage(slots, entering);
  } while (count(lanes.set() & wanted) < wanted_in_lanes);

  staging.store_order = lanes;
  slots.fill(staging.stages.back().slots, any_wire);
  for (const QubitSet group : {wanted, any_wire})
    for (const WireList& part : {slots, tile}) staging.store_order.fill(part, group);
  return staging;
}

}  // namespace

WireList in_order_of_use(std::span<const Footprint> footprints, std::span<const int> nodes, QubitSet among) {
  WireList wires;
  for (auto node = nodes.begin(); node != nodes.end() && wires.set() != among; ++node)
    for (const int wire : Members(footprints[*node].targets & among & ~wires.set())) wires.push_back(wire);
  return wires;
}

Staging stage(const Tiling& tiling, std::span<const Footprint> footprints, std::vector<int> nodes, const WireList& tile,
              const Handover& handover) {
  return (on_gpu ? stage_for_teams : stage_for_cores)(tiling, footprints, std::move(nodes), tile, handover);
}

}  // namespace tessera::quantum::engine
