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
  /// Each step returns a body. Only one step's coefficients take up registers at a time.
  template <class... Steps>
  TESSERA_INLINE void for_quartets_in_turn(int first, int second, const Steps&... steps) {
    with_slots<false>(first, second, [&](auto j, auto k) { (visit_quartets(j, k, steps(), everywhere), ...); });
  }

  /// Calls `body(i, offset)` in the order of a Gray code, where each offset differs from the last in one entry.
  template <class Offset, class Body>
  TESSERA_INLINE static void walk(Offset offset, const Vec<Offset, max_slots>& of_slot, const Body& body) {
    TESSERA_UNROLL
    for (int step = 0; step < size; ++step) {
      TESSERA_UNROLL
      for (int slot = 0; slot < max_slots; ++slot)
        if ((step & -step) == 1 << slot) offset ^= of_slot[slot];
      body(step ^ step >> 1, offset);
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

template <class Real>
struct TileTeams {
  using Block = RegisterBlock<Real>;
  using Line = Record<Vec<std::uint32_t, 4>>;
  /// As many teams on a multiprocessor as its registers hold.
  using Bounds = Kokkos::LaunchBounds<1 << max_block_bits, sizeof(Real) == 4 ? 4 : 3>;
  static constexpr int scratch_level = 0;
  static constexpr std::size_t tile_bytes = scratch_word << (max_slots + max_block_bits);

  PassShape shape;
  Complex<Real>* state;
  const std::byte* program;
  std::size_t program_bytes;

  int team_size() const { return 1 << shape.block_bits; }
  std::size_t scratch_bytes() const { return tile_bytes + page_bytes + sizeof(Line); }

  TESSERA_INLINE void operator()(const tessera::detail::Team& team) const {
#ifdef __CUDA_ARCH__
    __builtin_assume(blockDim.z == 1);  // which spares each barrier a branch
#endif
    auto* const scratch =
        static_cast<std::byte*>(team.team_shmem().get_shmem_aligned(tile_bytes + page_bytes, sizeof(Line), 0));
    std::byte* const page = scratch + tile_bytes;
    const std::uint32_t thread = team.team_rank();
    const auto tile_address = [&] { return insert_zeros(team.league_rank(), shape.same_in_all_tiles); };

    Block block;
    block.label = shape.rank_label | (std::uint64_t(team.league_rank()) << shape.block_bits | thread) << lane_label;
    const std::uint32_t written = block.where({shape.unwritten, 0, 0, false});
    Block::walk(tile_address() | shape.load.of_block(thread), shape.load.slot, [&](int i, std::uint64_t address) {
      block.x[i] = (written >> i & 1) != 0 ? load_aligned<Complex<Real>>(state + address) : Complex<Real>{};
    });

    ProgramReader reader{page};
    std::uint32_t page_start = 0;
    TESSERA_NO_UNROLL
    for (Operation request = Operation::next_page; request != Operation::end;
         request = interpret<Real>(reader, block)) {
      if (request == Operation::next_stage) {
        change_stage(team, reader, scratch, block);
        continue;
      }
      if (page_start > 0) team.team_barrier();
      const auto lines = static_cast<int>(Kokkos::min(program_bytes - page_start, +page_bytes) / sizeof(Line));
      tessera::detail::share_out(team, lines, [&](int i) {
        reinterpret_cast<Line*>(page)[i] = reinterpret_cast<const Line*>(program + page_start)[i];
      });
      team.team_barrier();
      page_start += page_bytes;
      reader.at = page;
    }

    Block::walk(tile_address() | shape.store.of_block(thread), shape.store.slot,
                [&](int i, std::uint64_t address) { store_aligned(state + address, block.x[i]); });
  }

 private:
  /// A thread writes where it read last, so it need not wait before it writes.
  TESSERA_INLINE static void change_stage(const tessera::detail::Team& team, ProgramReader& reader, std::byte* scratch,
                                          Block& block) {
    using Map = TileMap<std::uint32_t>;
    const ProgramReader maps = reader.skip<Map>(2);
    // Reading the maps after each barrier keeps the compiler from holding all the offsets in registers.
    const auto carry = [&](const auto& part) {
      using Word = std::remove_reference_t<decltype(part(0))>;
      const Map from = maps.peek<Map>(0);
      Block::walk(from.of_block(team.team_rank()), from.slot,
                  [&](int i, std::uint32_t offset) { store_aligned(scratch + offset, part(i)); });
      team.team_barrier();
      const Map to = maps.peek<Map>(1);
      Block::walk(to.of_block(team.team_rank()), to.slot,
                  [&](int i, std::uint32_t offset) { part(i) = load_aligned<Word>(scratch + offset); });
    };
    if constexpr (sizeof(Complex<Real>) == scratch_word) {
      carry([&](int i) -> Complex<Real>& { return block.x[i]; });
    } else {
      carry([&](int i) -> Real& { return block.x[i].re; });
      team.team_barrier();
      carry([&](int i) -> Real& { return block.x[i].im; });
    }
  }
};

}  // namespace tessera::quantum
