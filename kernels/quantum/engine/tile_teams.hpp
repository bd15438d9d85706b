// Runs a pass on a GPU. A tile lives in the registers of a team, and scratch memory only carries it between stages.
#pragma once

#include <tessera/kernels/quantum/engine/gpu_memory.hpp>
#include <tessera/kernels/quantum/engine/interpreter.hpp>
#include <tessera/kernels/quantum/engine/register_block.hpp>
#include <tessera/kernels/reduce/team.hpp>

namespace tessera::quantum {

template <class Real>
class TileTeams {
 public:
  /// As many teams on a multiprocessor as its registers hold.
  using LaunchTrait = Kokkos::LaunchBounds<1 << max_block_bits, sizeof(Real) == 4 ? 4 : 3>;
  static constexpr int scratch_level = 0;

  TileTeams(const PassShape& shape, Complex<Real>* state, const std::byte* program, std::size_t program_bytes)
      : shape_(shape),
        state_(reinterpret_cast<std::byte*>(state)),
        program_(reinterpret_cast<const Line*>(program)),
        program_lines_(program_bytes / sizeof(Line)) {
    for (auto* map : {&shape_.load, &shape_.store}) {
      map->slot = sizeof(Complex<Real>) * map->slot;
      map->block = sizeof(Complex<Real>) * map->block;
    }
  }

  int team_size() const { return 1 << shape_.block_bits; }
  static std::size_t scratch_bytes() { return 0; }

  TESSERA_INLINE void operator()(const tessera::detail::Team& team) const {
    Shared& shared = team_memory<Shared>();
    const std::uint32_t thread = team.team_rank();
    std::byte* const first =
        state_ + insert_zeros(team.league_rank(), shape_.same_in_all_tiles) * sizeof(Complex<Real>);

    Block block;
    block.label = shape_.rank_label | (std::uint64_t(team.league_rank()) << shape_.block_bits | thread) << lane_label;
    load(block, first + shape_.load.of_block(thread));
    shared.destinations[thread] = first + shape_.store.of_block(thread);

    ProgramReader reader{};
    TESSERA_NO_UNROLL
    for (Operation request = Operation::next_page; request != Operation::end;
         request = interpret<Real>(reader, block)) {
      if (request == Operation::next_stage) {
        change_stage(team, reader, reinterpret_cast<std::byte*>(shared.tile), block);
        continue;
      }
      const int page_start = reader.at == nullptr ? 0 : reader.peek<Instruction>(-1).count() * page_lines;
      if (page_start > 0) team.team_barrier();
      tessera::detail::share_out(team, Kokkos::min(program_lines_ - page_start, +page_lines),
                                 [&](int i) { shared.page[i] = program_[page_start + i]; });
      team.team_barrier();
      reader.at = reinterpret_cast<const std::byte*>(shared.page);
    }
    walk_state(shared.destinations[thread], shape_.store,
               [&](int i, std::byte* at) { store_past_cache(at, block.x[i]); });
  }

 private:
  using Block = RegisterBlock<Real>;
  using Line = Record<Vec<std::uint32_t, 4>>;
  static constexpr int page_lines = page_bytes / sizeof(Line);

  struct Shared {
    Line tile[(scratch_word << (max_slots + max_block_bits)) / sizeof(Line)];
    Line page[page_lines];
    std::byte* destinations[1 << max_block_bits];  ///< Worked out while the loads are under way.
  };

  template <class Body>
  TESSERA_INLINE static void walk_state(std::byte* start, const TileMap<std::uint64_t>& map, const Body& body) {
    Block::walk(
        start, [&](std::byte* at, int slot, bool up) { return up ? at + map.slot[slot] : at - map.slot[slot]; }, body);
  }

  TESSERA_INLINE void load(Block& block, std::byte* start) const {
    if (shape_.unwritten == 0)
      return walk_state(start, shape_.load,
                        [&](int i, const std::byte* at) { block.x[i] = load_past_cache<Real>(at); });
    const std::uint32_t written = block.where({shape_.unwritten, 0, 0, false});
    walk_state(start, shape_.load, [&](int i, const std::byte* at) {
      block.x[i] = (written >> i & 1) != 0 ? load_past_cache<Real>(at) : Complex<Real>{};
    });
  }

  /// A thread writes where it read last, so it need not wait before it writes.
  TESSERA_INLINE static void change_stage(const tessera::detail::Team& team, ProgramReader& reader, std::byte* scratch,
                                          Block& block) {
    using Map = TileMap<std::uint32_t>;
    const ProgramReader maps = reader.skip<Map>(2);
    const std::uint32_t starts[] = {maps.peek<Map>(0).of_block(team.team_rank()),
                                    maps.peek<Map>(1).of_block(team.team_rank())};
    // Reading the map after each barrier keeps the compiler from holding all the offsets in registers.
    const auto walk = [&](int which, const auto& body) {
      const auto of_slot = maps.peek<Map>(which).slot;
      Block::walk(starts[which], [&](std::uint32_t offset, int slot, bool) { return offset ^ of_slot[slot]; }, body);
    };
    const auto carry = [&](const auto& part) {
      using Word = std::remove_reference_t<decltype(part(0))>;
      walk(0, [&](int i, std::uint32_t offset) { store_aligned(scratch + offset, part(i)); });
      team.team_barrier();
      walk(1, [&](int i, std::uint32_t offset) { part(i) = load_aligned<Word>(scratch + offset); });
    };
    if constexpr (sizeof(Complex<Real>) == scratch_word) {
      carry([&](int i) -> Complex<Real>& { return block.x[i]; });
    } else {
      carry([&](int i) -> Real& { return block.x[i].re; });
      team.team_barrier();
      carry([&](int i) -> Real& { return block.x[i].im; });
    }
  }

  PassShape shape_;  ///< With its maps in bytes.
  std::byte* state_;
  const Line* program_;
  int program_lines_;
};

}  // namespace tessera::quantum
