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

/// Some of a tile's amplitudes, as SIMD vectors of real and of imaginary parts.
template <class Real>
struct VectorBlock {
  using V = Wide<Real>;
  using X = Complex<V>;
  using Mask = decltype(V{} < V{});
  static constexpr int lanes = wide_lanes<Real>, lane_bits = std::countr_zero(unsigned{lanes});

  std::byte* tile;
  const std::uint32_t* offsets;  ///< In bytes, of each vector of the block, before the exclusive or with `origin`.
  std::uint32_t size, origin;
  std::uint64_t label;  ///< Of lane 0.

  TESSERA_INLINE X& at(std::uint32_t offset) const { return *reinterpret_cast<X*>(tile + offset); }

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
    for_quartets(first, second, [... bodies = steps()](auto&... amplitudes) { (bodies(amplitudes...), ...); });
  }

  /// Leaves the other three amplitudes of each quartet alone.
  template <class Body>
  TESSERA_INLINE void for_corners(int first, int second, const Body& body) {
    const std::uint32_t both = 1U << first | 1U << second;
    loop(both, both, [&](std::uint32_t, X& x) { body(x); }, 0);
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

  /// Calls `body(i, amplitudes...)` for each i that has the bits of `values` in `mask` and none of the `steps`.
  template <class Body, class... Steps>
  TESSERA_INLINE void loop(std::uint32_t mask, std::uint32_t values, const Body& body, Steps... steps) const {
    const VectorBlock block = *this;  // which the stores below cannot alias
    const std::uint32_t zeros = (mask | ... | steps);
    [&](auto... origins) {
      for (std::uint32_t free = 0; free < block.size; free = (free + zeros + 1) & ~zeros) {
        const std::uint32_t offset = block.offsets[free | values];
        body(free | values, block.at(offset ^ origins)...);
      }
    }((origin ^ offsets[steps])...);
  }
  template <class Body, class... Steps>
  TESSERA_INLINE void visit(const Body& body, Everywhere, Steps... steps) const {
    loop(
        0, 0,
        [&](std::uint32_t, auto&... amplitudes) {
          update(body, [](const X&, const X& now) { return now; }, amplitudes...);
        },
        steps...);
  }
  template <class Body, class... Steps>
  TESSERA_INLINE void visit(const Body& body, const Selection& where, Steps... steps) const {
    if (!any(bit_cast<Integers>(where.lanes_if[0] | where.lanes_if[1]))) return;
    const auto selected = [&](std::uint32_t i, auto&... amplitudes) {
      const Mask changes = where.lanes_if[odd(i & where.condition.parity) ? 1 : 0];
      update(
          body, [&](const X& old, const X& now) { return X{changes ? now.re : old.re, changes ? now.im : old.im}; },
          amplitudes...);
    };
    loop(where.condition.mask & (size - 1), where.condition.values & (size - 1), selected, steps...);
  }
  /// Works on copies, since the compiler must assume that the amplitudes overlap, and would load them again and again.
  template <class Body, class Blend, class... Amplitudes>
  TESSERA_INLINE static void update(const Body& body, const Blend& blend, Amplitudes&... amplitudes) {
    [&](auto... copies) {
      body(copies...);
      ((amplitudes = blend(amplitudes, copies)), ...);
    }(amplitudes...);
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

/// Stores a vector past the caches. Other threads see it after `finish_streaming`.
template <class V>
TESSERA_INLINE void stream(void* to, V values) {
#ifdef __AVX512F__
  if constexpr (sizeof(V) == 64) return _mm512_stream_pd(static_cast<double*>(to), bit_cast<__m512d>(values));
#endif
#ifdef __AVX__
  if constexpr (sizeof(V) == 32) return _mm256_stream_pd(static_cast<double*>(to), bit_cast<__m256d>(values));
#endif
  std::memcpy(to, &values, sizeof values);
}
inline void finish_streaming() {
#ifdef __AVX__
  _mm_sfence();
#endif
}

template <class Real>
struct TileCores {
  using Block = VectorBlock<Real>;
  using X = Block::X;
  using LaunchTrait = Kokkos::Schedule<Kokkos::Dynamic>;
  static constexpr int scratch_level = 1;

  PassShape shape;
  Complex<Real>* state;
  const std::byte* program;

  TileCores(const PassShape& pass, Complex<Real>* amplitudes, const std::byte* instructions, std::size_t /*bytes*/)
      : shape(pass), state(amplitudes), program(instructions) {}

  static int team_size() { return 1; }
  std::size_t scratch_bytes() const { return (sizeof(X) << (shape.slots + shape.block_bits)) + sizeof(X); }

  /// The first stage loads and the last one stores, in the order of the addresses.
  [[gnu::flatten]] void operator()(const tessera::detail::Team& team) const {
    [[maybe_unused]] const FlushSubnormals flush;
    Complex<Real>* const first = state + insert_zeros(team.league_rank(), shape.same_in_all_tiles);
    const std::uint64_t tile_label = shape.rank_label | std::uint64_t(team.league_rank())
                                                            << (lane_label + Block::lane_bits + shape.block_bits);
    const std::uint32_t blocks = 1U << shape.block_bits, size = 1U << shape.slots;
    const auto loads = slot_offsets(shape.load), stores = slot_offsets(shape.store);

    Block block{};
    block.tile =
        static_cast<std::byte*>(team.team_scratch(1).get_shmem_aligned(scratch_bytes() - sizeof(X), sizeof(X)));
    block.size = size;
    // The first stage has no instructions but the one that ends it.
    ProgramReader stage{program};
    const ProgramReader first_maps{program + sizeof(Record<Instruction>)};
    auto map = first_maps.peek<TileMap<std::uint32_t>>(0);
    for (bool loading = true;; loading = false) {
      const auto offsets = slot_offsets(map);
      block.offsets = offsets.values;
      ProgramReader reader{};
      bool storing = false;
      for (std::uint32_t number = 0; number < blocks; ++number) {
        block.origin = map.of_block(number);
        block.label = tile_label | std::uint64_t{number} << (lane_label + Block::lane_bits);
        if (loading)
          load(block, first + shape.load.of_block(number), first + shape.load.of_block((number + 1) & (blocks - 1)),
               loads);
        reader = stage;
        storing = interpret<Real>(reader, block) == Operation::end;
        if (storing) store(block, first + shape.store.of_block(number), stores);
      }
      if (storing) break;
      stage = reader;
      map = stage.skip<decltype(map)>(2).template peek<decltype(map)>(1);
    }
    finish_streaming();
  }

 private:
  using V = Block::V;
  using Addresses = Vec<std::uint64_t, 1 << max_slots>;
  static constexpr int lanes = Block::lanes;

  template <class Offset>
  Vec<Offset, 1 << max_slots> slot_offsets(const TileMap<Offset>& map) const {
    Vec<Offset, 1 << max_slots> offsets;
    offsets[0] = 0;
    for (int i = 1; i < 1 << shape.slots; ++i) offsets[i] = offsets[i & (i - 1)] ^ map.slot[__builtin_ctz(i)];
    return offsets;
  }

  /// The state has real and imaginary parts in turn. Meanwhile the `next` block comes into the second-level cache.
  void load(const Block block, const Complex<Real>* from, const Complex<Real>* next, const Addresses& addresses) const {
    const auto written = block.matches(shape.unwritten, 0);
    const bool any_written = any(bit_cast<Integers>(written));
    for (std::uint32_t i = 0; i < block.size; ++i) {
      V low{}, high{};
      if (any_written && (i & shape.unwritten) == 0) {
        __builtin_prefetch(next + addresses[i], 0, 2);
        __builtin_prefetch(next + addresses[i] + lanes / 2, 0, 2);
        std::memcpy(&low, from + addresses[i], sizeof(V));
        std::memcpy(&high, from + addresses[i] + lanes / 2, sizeof(V));
      }
      const V re = shuffled(low, high, [](int k) { return 2 * k; }),
              im = shuffled(low, high, [](int k) { return 2 * k + 1; });
      block.at(block.origin ^ block.offsets[i]) = X{written ? re : V{}, written ? im : V{}};
    }
  }

  void store(const Block block, Complex<Real>* to, const Addresses& addresses) const {
    // A state far larger than the caches bypasses them, which saves reading each line again before it is written.
    const bool large = sizeof(X) << (shape.slots + shape.block_bits + shape.tile_number_bits) >= std::size_t{1} << 27;
    const auto put = [&](Complex<Real>* address, V values) {
      large ? stream(address, values) : static_cast<void>(std::memcpy(address, &values, sizeof(V)));
    };
    for (std::uint32_t i = 0; i < block.size; ++i) {
      const auto [re, im] = block.at(block.origin ^ block.offsets[i]);
      put(to + addresses[i], shuffled(re, im, [](int k) { return k / 2 + k % 2 * lanes; }));
      put(to + addresses[i] + lanes / 2, shuffled(re, im, [](int k) { return (lanes + k) / 2 + k % 2 * lanes; }));
    }
  }
};

}  // namespace tessera::quantum
