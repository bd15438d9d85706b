// Runs a pass on a CPU. A tile lives in a core's second-level cache, and a block of it in the first-level cache.
#pragma once

#include <tessera/kernels/quantum/engine/interpreter.hpp>
#include <tessera/kernels/quantum/engine/vector_block.hpp>
#include <tessera/kernels/reduce/team.hpp>

namespace tessera::quantum {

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
