// Runs a pass on a GPU. A tile lives in the registers of a team, and scratch memory only carries it between stages.
#pragma once

#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/engine/interpreter.hpp>
#include <tessera/kernels/reduce/team.hpp>

namespace tessera::quantum {

/// A thread's amplitudes. They stay in registers because each choice of slots has its own code.
template <class Real>
struct RegisterBlock {
  static constexpr int size = 1 << max_slots;
  static constexpr std::uint32_t everywhere = ~0U;

  Complex<Real> x[size];
  std::uint64_t label;

  TESSERA_INLINE bool has_all(std::uint64_t bits) const { return (bits & ~label) == 0; }
  TESSERA_INLINE bool has_odd(std::uint64_t bits) const { return odd(label & bits); }
  TESSERA_INLINE MixPair<Real> choose(const ProgramReader& choices, std::uint64_t chooser) const {
    return choices.peek<MixPair<Real>>(has_odd(chooser) ? 1 : 0);
  }

  /// Bit i is set if x[i] meets the condition.
  TESSERA_INLINE std::uint32_t where(const Condition& condition) const {
    std::uint32_t matching = ((label ^ condition.values) & condition.mask) >> lane_label == 0 ? everywhere : 0;
    std::uint32_t right_parity = has_odd(condition.parity) == condition.odd ? everywhere : 0;
    TESSERA_UNROLL
    for (int slot = 0; slot < max_slots; ++slot) {
      const std::uint32_t ones = ~(everywhere / ((1U << (1 << slot)) + 1));
      if ((condition.mask >> slot & 1) != 0) matching &= (condition.values >> slot & 1) != 0 ? ones : ~ones;
      if ((condition.parity >> slot & 1) != 0) right_parity ^= ones;
    }
    return matching & right_parity;
  }

  template <class Body>
  TESSERA_INLINE void for_all(const Body& body, std::uint32_t where = everywhere) {
    visit<0>(where, [&](int i) { body(x[i]); });
  }
  template <class Body>
  TESSERA_INLINE void for_pairs(int slot, const Body& body, std::uint32_t where = everywhere) {
    with_constant<0, max_slots>(slot, [&](auto constant) {
      constexpr int j = 1 << decltype(constant)::value;
      visit<j>(where, [&](int i) { body(x[i], x[i + j]); });
    });
  }
  template <bool AnyOrder = false, class Body>
  TESSERA_INLINE void for_quartets(int first, int second, const Body& body, std::uint32_t where = everywhere) {
    with_slots<AnyOrder>(first, second, [&](auto j, auto k) { visit_quartets(j, k, body, where); });
  }
  template <class Body>
  TESSERA_INLINE void for_corners(int first, int second, const Body& body) {
    for_quartets(first, second, [&](auto&, auto&, auto&, auto& x) { body(x); });
  }
  /// Each step returns a body. Only one step's coefficients take up registers at a time.
  template <class... Steps>
  TESSERA_INLINE void for_quartets_in_turn(int first, int second, const Steps&... steps) {
    with_slots<false>(first, second, [&](auto j, auto k) { (visit_quartets(j, k, steps(), everywhere), ...); });
  }

  /// Calls `body(i, place)` in the order of a Gray code, where each place is `step(last place, slot, whether it is now
  /// 1)`.
  template <class Place, class Step, class Body>
  TESSERA_INLINE static void walk(Place place, const Step& step, const Body& body) {
    TESSERA_UNROLL
    for (int k = 0; k < size; ++k) {
      const int i = k ^ k >> 1;
      TESSERA_UNROLL
      for (int slot = 0; slot < max_slots; ++slot)
        if ((k & -k) == 1 << slot) place = step(place, slot, (i >> slot & 1) != 0);
      body(i, place);
    }
  }

 private:
  template <int Zeros, class Body>
  TESSERA_INLINE static void visit(std::uint32_t where, const Body& body) {
    if (where == 0) return;
    TESSERA_UNROLL
    for (int i = 0; i < size; ++i)
      if ((i & Zeros) == 0 && (where >> i & 1) != 0) body(i);
  }
  template <int First, int Second, class Body>
  TESSERA_INLINE void visit_quartets(std::integral_constant<int, First>, std::integral_constant<int, Second>,
                                     const Body& body, std::uint32_t where) {
    constexpr int j = 1 << First, k = 1 << Second;
    visit<j | k>(where, [&](int i) { body(x[i], x[i + j], x[i + k], x[i + j + k]); });
  }
  template <bool AnyOrder, class Body>
  TESSERA_INLINE static void with_slots(int first, int second, const Body& body) {
    with_constant<0, AnyOrder ? max_slots : max_slots - 1>(first, [&](auto j) {
      constexpr int taken = decltype(j)::value;
      with_constant<AnyOrder ? 0 : taken, max_slots - 1>(second > taken ? second - 1 : second, [&](auto other) {
        constexpr int k = decltype(other)::value;
        body(j, std::integral_constant<int, k + (k >= taken ? 1 : 0)>());
      });
    });
  }
};

/// Memory that a team shares. Unlike Kokkos's scratch, it is at an address that the compiler knows, which saves an
/// instruction for each access and shows it that all threads read the same program.
template <class T>
TESSERA_INLINE T& team_memory() {
#ifdef __CUDA_ARCH__
  __builtin_assume(blockDim.z == 1);  // which spares each barrier a branch
  __shared__ T memory;
#else
  static T memory;
#endif
  return memory;
}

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
    walk_state(shared.destinations[thread], shape_.store, [&](int i, std::byte* at) { store_global(at, block.x[i]); });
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

  TESSERA_INLINE static void store_global(std::byte* at, const Complex<Real>& value) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(at));
#endif
    store_aligned(at, value);
  }

  template <class Body>
  TESSERA_INLINE static void walk_state(std::byte* start, const TileMap<std::uint64_t>& map, const Body& body) {
    Block::walk(
        start, [&](std::byte* at, int slot, bool up) { return up ? at + map.slot[slot] : at - map.slot[slot]; }, body);
  }

  TESSERA_INLINE void load(Block& block, std::byte* start) const {
    if (shape_.unwritten == 0)
      return walk_state(start, shape_.load,
                        [&](int i, const std::byte* at) { block.x[i] = load_aligned<Complex<Real>>(at); });
    const std::uint32_t written = block.where({shape_.unwritten, 0, 0, false});
    walk_state(start, shape_.load, [&](int i, const std::byte* at) {
      block.x[i] = (written >> i & 1) != 0 ? load_aligned<Complex<Real>>(at) : Complex<Real>{};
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
