// Runs a pass on a CPU. A tile lives in a core's second-level cache, and a block of it in the first-level cache.
#pragma once

#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/engine/interpreter.hpp>
#include <tessera/kernels/reduce/team.hpp>

#include <utility>

namespace tessera::quantum {

/// Lane i of the result is lane `from(i)` of the lanes of `a` followed by those of `b`.
template <class V, class From>
TESSERA_INLINE V shuffled(V a, V b, From /*from*/) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(a, b, From()(Lane)...);
  }(std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>());
}

/// Amplitudes as SIMD vectors of real and of imaginary parts.
template <class Real>
struct VectorBlock {
  using V = Wide<Real>;
  using X = Complex<V>;
  using Mask = decltype(V{} < V{});
  static constexpr int lanes = wide_lanes<Real>, lane_bits = std::countr_zero(unsigned{lanes});

  X x[1 << max_slots];
  std::uint32_t size;
  std::uint64_t label;  ///< Of lane 0.

  TESSERA_INLINE Mask has_all(std::uint64_t bits) const { return matches(bits, bits); }
  TESSERA_INLINE Mask has_odd(std::uint64_t bits) const {
    Mask ones = lane_numbers() & lane_part(bits);
    for (int shift = 2; shift > 0; shift /= 2) ones ^= ones >> shift;
    return (ones & 1) != (odd(label & bits) ? 1 : 0);
  }
  TESSERA_INLINE MixPair<V> choose(const ProgramReader& choices, std::uint64_t chooser) const {
    const auto pick = [second = has_odd(chooser)](const Mix<Real>& a, const Mix<Real>& b) {
      return Mix<V>{second ? b.tangent : a.tangent, second ? b.to_first : a.to_first,
                    second ? b.to_second : a.to_second};
    };
    const auto a = choices.peek<MixPair<Real>>(0), b = choices.peek<MixPair<Real>>(1);
    return {pick(a.low, b.low), pick(a.high, b.high)};
  }

  struct Everywhere {};
  struct Selection {
    Condition condition;
    Mask lanes_if[2];  ///< By the parity of the slots.
  };
  TESSERA_INLINE Selection where(const Condition& condition) const {
    const Mask matching = matches(condition.mask, condition.values);
    const Mask right_parity = condition.odd ? has_odd(condition.parity) : ~has_odd(condition.parity);
    return {condition, {matching & right_parity, matching & ~right_parity}};
  }

  template <class Body, class Where = Everywhere>
  TESSERA_INLINE void for_all(const Body& body, const Where& where = {}) {
    visit(body, where, 0);
  }
  template <class Body, class Where = Everywhere>
  TESSERA_INLINE void for_pairs(int slot, const Body& body, const Where& where = {}) {
    visit(body, where, 0, 1 << slot);
  }
  template <bool AnyOrder = false, class Body, class Where = Everywhere>
  TESSERA_INLINE void for_quartets(int first, int second, const Body& body, const Where& where = {}) {
    visit(body, where, 0, 1 << first, 1 << second, 1 << first | 1 << second);
  }
  /// Each step returns a body. A quartet stays in registers through all of them.
  template <class... Steps>
  TESSERA_INLINE void for_quartets_in_turn(int first, int second, const Steps&... steps) {
    for_quartets(first, second, [... bodies = steps()](X& x0, X& x1, X& x2, X& x3) {
      X y0 = x0, y1 = x1, y2 = x2, y3 = x3;
      (bodies(y0, y1, y2, y3), ...);
      x0 = y0, x1 = y1, x2 = y2, x3 = y3;
    });
  }

  TESSERA_INLINE void swap_lane(int slot, int lane_bit) {
    with_constant<0, lane_bits>(lane_bit, [&](auto constant) {
      static constexpr int bit = 1 << decltype(constant)::value;
      const auto trade = [](V& a, V& b) {
        const V old_a = a;
        a = shuffled(old_a, b, [](int i) { return (i & bit) != 0 ? lanes + i - bit : i; });
        b = shuffled(old_a, b, [](int i) { return (i & bit) != 0 ? lanes + i : i + bit; });
      };
      for_pairs(slot, [&](X& a, X& b) {
        trade(a.re, b.re);
        trade(a.im, b.im);
      });
    });
  }

  /// The state has real and imaginary parts in turn.
  TESSERA_INLINE static X load(const Complex<Real>* from) {
    V halves[2];
    std::memcpy(&halves[0], from, sizeof(V));
    std::memcpy(&halves[1], from + lanes / 2, sizeof(V));
    return {shuffled(halves[0], halves[1], [](int i) { return 2 * i; }),
            shuffled(halves[0], halves[1], [](int i) { return 2 * i + 1; })};
  }
  TESSERA_INLINE static void store(Complex<Real>* to, const X& value) {
    const V low = shuffled(value.re, value.im, [](int i) { return i / 2 + i % 2 * lanes; });
    const V high = shuffled(value.re, value.im, [](int i) { return (lanes + i) / 2 + i % 2 * lanes; });
    std::memcpy(to, &low, sizeof(V));
    std::memcpy(to + lanes / 2, &high, sizeof(V));
  }

  /// The lanes whose labels have these values, whatever the slots are.
  TESSERA_INLINE Mask matches(std::uint64_t mask, std::uint64_t values) const {
    if (((label ^ values) & mask) >> (lane_label + lane_bits) != 0) return Mask{};
    return (lane_numbers() & lane_part(mask)) == lane_part(values);
  }

 private:
  TESSERA_INLINE static int lane_part(std::uint64_t bits) { return static_cast<int>(bits >> lane_label & (lanes - 1)); }
  TESSERA_INLINE static Mask lane_numbers() {
    return []<int... Lane>(std::integer_sequence<int, Lane...>) {
      return Mask{Lane...};
    }(std::make_integer_sequence<int, lanes>());
  }

  template <class Body, class... Offsets>
  TESSERA_INLINE void visit(const Body& body, Everywhere, Offsets... offsets) {
    const std::uint32_t zeros = (offsets | ...), end = size;
    for (std::uint32_t i = 0; i < end; i = (i + zeros + 1) & ~zeros) body((x + i)[offsets]...);
  }
  template <class Body, class... Offsets>
  TESSERA_INLINE void visit(const Body& body, const Selection& where, Offsets... offsets) {
    if (!any(bit_cast<Integers>(where.lanes_if[0] | where.lanes_if[1]))) return;
    const std::uint32_t zeros = (offsets | ... | (where.condition.mask & (size - 1))), end = size;
    for (std::uint32_t free = 0; free < end; free = (free + zeros + 1) & ~zeros) {
      const std::uint32_t i = free | (where.condition.values & (end - 1));
      const Mask changes = where.lanes_if[odd(i & where.condition.parity) ? 1 : 0];
      [&](auto... copies) {
        body(copies...);
        ((x[i + offsets] = {changes ? copies.re : x[i + offsets].re, changes ? copies.im : x[i + offsets].im}), ...);
      }(x[i + offsets]...);
    }
  }
};

/// Rounding noise in amplitudes that should be zero decays into subnormal numbers, on which a CPU is very slow.
class FlushSubnormals {
 public:
#ifdef __SSE2__
  FlushSubnormals() : before_(_mm_getcsr()) { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(before_); }

 private:
  unsigned before_;
#endif
};

template <class Real>
struct TileCores {
  using Block = VectorBlock<Real>;
  using X = Block::X;
  using Bounds = Kokkos::LaunchBounds<>;
  static constexpr int scratch_level = 1;

  PassShape shape;
  Complex<Real>* state;
  const std::byte* program;
  std::size_t program_bytes;

  static int team_size() { return 1; }
  std::size_t scratch_bytes() const { return (sizeof(X) << (shape.slots + shape.block_bits)) + sizeof(X); }

  /// The first stage loads and the last one stores, in the order of the addresses.
  [[gnu::flatten]] void operator()(const tessera::detail::Team& team) const {
    [[maybe_unused]] const FlushSubnormals flush;
    auto* const tile = static_cast<X*>(team.team_scratch(1).get_shmem_aligned(scratch_bytes() - sizeof(X), sizeof(X)));
    Complex<Real>* const first = state + insert_zeros(team.league_rank(), shape.same_in_all_tiles);
    const std::uint64_t tile_label = shape.rank_label | std::uint64_t(team.league_rank())
                                                            << (lane_label + Block::lane_bits + shape.block_bits);
    const std::uint32_t blocks = 1U << shape.block_bits, size = 1U << shape.slots;
    const Offsets loads(shape.load, size), stores(shape.store, size);

    Block block;
    block.size = size;
    ProgramReader stage{program};
    TileMap<std::uint32_t> map{};
    for (bool loading = true, storing = false; !storing; loading = false) {
      const Offsets reads(map, size);
      ProgramReader reader{};
      for (std::uint32_t number = 0; number < blocks; ++number) {
        block.label = tile_label | std::uint64_t{number} << (lane_label + Block::lane_bits);
        if (loading) {
          load(block, first + shape.load.of_block(number), loads);
        } else {
          const X* const from = tile + map.of_block(number);
          for (std::uint32_t i = 0; i < size; ++i) block.x[i] = from[reads.of[i]];
        }
        reader = stage;
        storing = interpret<Real>(reader, block) == Operation::end;
        if (storing) {
          Complex<Real>* const to = first + shape.store.of_block(number);
          for (std::uint32_t i = 0; i < size; ++i) {
            prefetch_vector(to + stores.of[(i + prefetch_distance) & (size - 1)]);
            Block::store(to + stores.of[i], block.x[i]);
          }
        } else if (loading) {
          std::copy_n(block.x, size, tile + number * size);
        } else {
          X* const to = tile + map.of_block(number);
          for (std::uint32_t i = 0; i < size; ++i) to[reads.of[i]] = block.x[i];
        }
      }
      if (storing) break;
      stage = reader;
      map = stage.skip<decltype(map)>(2).template peek<decltype(map)>(1);
    }
  }

 private:
  static constexpr std::uint32_t prefetch_distance = 16;

  /// Of each vector of a block from the first.
  struct Offsets {
    std::uint64_t of[1 << max_slots];

    template <class Map>
    Offsets(const Map& map, std::uint32_t size) {
      of[0] = 0;
      for (std::uint32_t i = 1; i < size; ++i) of[i] = of[i & (i - 1)] | map.slot[std::countr_zero(i)];
    }
  };

  static void prefetch_vector(const Complex<Real>* address) {
    prefetch(address);
    prefetch(address + Block::lanes / 2);
  }

  void load(Block& block, const Complex<Real>* from, const Offsets& offsets) const {
    const auto written = block.matches(shape.unwritten, 0);
    const bool any_written = any(bit_cast<Integers>(written));
    for (std::uint32_t i = 0; i < block.size; ++i) {
      if (!any_written || (i & shape.unwritten) != 0) {
        block.x[i] = X{};
        continue;
      }
      prefetch_vector(from + offsets.of[(i + prefetch_distance) & (block.size - 1)]);
      const X value = Block::load(from + offsets.of[i]);
      block.x[i] = X{written ? value.re : Wide<Real>{}, written ? value.im : Wide<Real>{}};
    }
  }
};

}  // namespace tessera::quantum
