// The block of a stage on a CPU.
#pragma once

#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/engine/program.hpp>

#include <bit>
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

}  // namespace tessera::quantum
