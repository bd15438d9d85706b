// Probabilities of outcomes: sums of |psi|^2 over some bits of the address, in a fixed order.
#pragma once

#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/quantum/bit_map.hpp>
#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/strip.hpp>

#include <numbers>

namespace tessera::quantum::detail {

/// A warp or a core reads a block at a time: enough loads in flight, or a stretch that the prefetcher can follow.
inline constexpr int block_bits = on_gpu ? 8 : 9;
inline constexpr int block_strips = 1 << (block_bits - strip_bits);

/// Bits of local addresses. Those in none of the sets tell outcomes apart.
struct Tracing {
  std::uint64_t summed;
  std::uint64_t fixed, fixed_values;  ///< Only addresses with these values count.

  /// What the addresses of one outcome may differ in within a block, and between blocks.
  TESSERA_INLINE std::uint64_t within() const { return (summed | fixed) & ((1 << block_bits) - 1); }
  TESSERA_INLINE std::uint64_t between() const { return (summed | fixed) ^ within(); }
};

/// The k-th warp takes the block (first + k) * stride, modulo their number, which is a power of two.
struct BlockOrder {
  std::uint64_t blocks, first = 0, stride = 1;

  /// By the golden ratio, so that any stretch of the order is spread evenly.
  static BlockOrder scrambled(std::uint64_t blocks) {
    return {blocks, 0, static_cast<std::uint64_t>(static_cast<double>(blocks) / std::numbers::phi) | 1};
  }
  TESSERA_INLINE std::uint64_t operator[](std::uint64_t k) const { return (first + k) * stride & (blocks - 1); }
};

/// Calls `sink(address, probability)` once for each outcome whose probability is at least `sink.least()`.
template <class Real, class Sink>
struct Marginals {
  Amplitudes<Real> psi;
  Tracing tracing;
  BlockOrder order;
  Sink sink;

  TESSERA_INLINE void operator()(std::uint32_t thread) const {
    const std::uint64_t block = order[thread / warp_size];
    const std::uint64_t within = tracing.within(), between = tracing.between();
    const std::uint64_t first = insert_zeros(block << block_bits, between) + thread % warp_size;

    Doubles sums[block_strips];
    const std::uint64_t start = first | (tracing.fixed_values & between), summed = tracing.summed & between;
    const std::uint64_t next_start = insert_zeros(order[thread / warp_size + 1] << block_bits, between);
    std::uint64_t step = 0;
    do {
      const std::uint64_t next_step = (step - summed) & summed, next = next_step != 0 ? start + next_step : next_start;
      for (int j = 0; j < block_strips; ++j) {
        if constexpr (!on_gpu) psi.expect(next + j * strip_size);
        sums[j] = (step != 0 ? sums[j] : Doubles{}) + norm2(psi.load(start + step + j * strip_size));
      }
      step = next_step;
    } while (step != 0);

    if (const auto fixed = static_cast<std::int64_t>(tracing.fixed & within); fixed != 0) {
      const auto values = static_cast<std::int64_t>(tracing.fixed_values);
      for (int j = 0; j < block_strips; ++j)
        sums[j] = ((consecutive(first + j * strip_size) ^ values) & fixed) == 0 ? sums[j] : Doubles{};
    }
    TESSERA_UNROLL
    for (int k = 0; k < block_bits - strip_bits; ++k) {
      if ((within & strip_size << k) == 0) continue;
      for (int pair = 0; pair < block_strips / 2; ++pair) {
        const int j = pair + (pair >> k << k);
        sums[j] += sums[j + (1 << k)];
      }
    }
#ifdef __CUDA_ARCH__
    TESSERA_UNROLL
#endif
    for (int j = 0; j < block_strips; ++j)
      if ((j * strip_size & within) == 0) emit(first + j * strip_size, fold_strip(sums[j], within), within);
  }

 private:
  TESSERA_INLINE void emit(std::uint64_t first, Doubles probabilities, std::uint64_t within) const {
    if (!any(probabilities >= sink.least())) return;
    for (int i = 0; i < lane_count; ++i)
      if (((first + i) & within) == 0) sink(first + i, lane(probabilities, i));
  }
};

struct Tabulate {
  double* table;
  BitMap place;
  std::uint64_t first_address;

  TESSERA_INLINE static double least() { return -1; }
  TESSERA_INLINE void operator()(std::uint64_t address, double probability) const {
    table[place(first_address | address)] = probability;
  }
};

struct Candidate {
  std::uint64_t bits;
  double probability;
};

/// Orders outcomes by probability, and those whose probabilities differ only by rounding by their bits.
struct Ranking {
  int noisy_bits;

  TESSERA_INLINE std::int64_t level(double probability) const {
    return (bit_cast<std::int64_t>(probability) + (std::int64_t{1} << (noisy_bits - 1))) >> noisy_bits;
  }
  /// The least probability above 0 that is on the level of another.
  double start_of_level(double probability) const {
    const std::int64_t bits = (level(probability) << noisy_bits) - (std::int64_t{1} << (noisy_bits - 1));
    return bit_cast<double>(bits > 0 ? bits : 1);
  }
  TESSERA_INLINE bool operator()(const Candidate& a, const Candidate& b) const {
    const std::int64_t lead = level(a.probability) - level(b.probability);
    return lead > 0 || (lead == 0 && a.bits < b.bits);
  }
};

/// Counts the outcomes that do not rank behind `bar`, and lists as many as there is room for, in any order.
struct Shortlist {
  Candidate* list;
  std::uint64_t* found;
  std::uint64_t room;
  Ranking before;
  Candidate bar;
  double start_of_bar;
  BitMap outcome;
  std::uint64_t first_address;

  TESSERA_INLINE double least() const { return start_of_bar; }
  TESSERA_INLINE void operator()(std::uint64_t address, double probability) const {
    if (!(probability >= least())) return;
    const Candidate candidate{outcome(first_address | address), probability};
    if (before(bar, candidate)) return;
    if (const std::uint64_t place = Kokkos::atomic_fetch_inc(found); place < room) list[place] = candidate;
  }
};

/// A term of the sums of |psi|^2 over the addresses that have bit 0, 1, ..., 30 set, and over all addresses.
template <class Real>
struct BitProbabilities {
  static constexpr int bits = 31, levels = on_gpu ? 3 : 5, strips = 1 << levels;
  Amplitudes<Real> psi;

  TESSERA_INLINE Vec<Doubles, bits + 1> operator()(std::int64_t thread) const {
    const std::uint64_t first = first_of_thread(thread, strips);
    Vec<Doubles, bits + 1> sums;
    Doubles p[strips];
    for (int j = 0; j < strips; ++j) p[j] = norm2(psi.load(first + j * strip_size));
    TESSERA_UNROLL
    for (int level = 0; level < levels; ++level) {
      Doubles ones{};
      const int pairs = strips >> (level + 1);
      TESSERA_UNROLL
      for (int j = 0; j < pairs; ++j) {
        ones += p[2 * j + 1];
        p[j] = p[2 * j] + p[2 * j + 1];
      }
      sums[strip_bits + level] = ones;
    }
    const Integers addresses = consecutive(first);
    TESSERA_UNROLL
    for (int k = 0; k < strip_bits; ++k) sums[k] = (addresses & 1 << k) != 0 ? p[0] : Doubles{};
    TESSERA_UNROLL
    for (int k = strip_bits + levels; k < bits; ++k) sums[k] = (addresses & 1 << k) != 0 ? p[0] : Doubles{};
    sums[bits] = p[0];
    return sums;
  }
};

}  // namespace tessera::quantum::detail
