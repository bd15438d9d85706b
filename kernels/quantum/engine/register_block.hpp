// The block of a stage on a GPU.
#pragma once

#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/engine/program.hpp>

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

}  // namespace tessera::quantum
