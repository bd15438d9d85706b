// What the planner tells the device to do in one pass over the state.
//
// A pass visits tiles, in which a few address bits take all their values. It works on a tile in stages. In each stage
// some of the tile's qubits are slots, which count the amplitudes of one block, and gates act on those. A block is the
// registers of a thread on a GPU, and SIMD vectors in the first-level cache on a CPU.
//
// Each amplitude has a label that holds the values of all qubits: the slots, from bit 0; then, from `lane_label`, the
// SIMD lanes, the blocks of a tile, the tiles and the ranks. Controls and diagonal gates test labels, so their qubits
// need not be in the tile.
#pragma once

#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/quantum/engine/wide.hpp>

#include <cstddef>
#include <cstdint>

namespace tessera::quantum {

inline constexpr int max_slots = on_gpu ? 5 : 7;
inline constexpr int max_block_bits = on_gpu ? 7 : 9;
inline constexpr int lane_label = 8;

/// A GPU keeps this much of the program in scratch memory at a time.
inline constexpr std::size_t page_bytes = 10 * 1024;
/// Bytes of each amplitude that go through a GPU's scratch memory at once.
inline constexpr int scratch_word = 8;

/// An offset is the exclusive or of the entries for the bits that are set in the slots and the block's number.
template <class Offset>
struct TileMap {
  Vec<Offset, max_slots> slot;
  Vec<Offset, max_block_bits> block;

  TESSERA_INLINE Offset of_block(std::uint32_t number) const {
    Offset offset = 0;
    TESSERA_UNROLL
    for (int k = 0; k < max_block_bits; ++k)
      if ((number >> k & 1) != 0) offset ^= block[k];
    return offset;
  }
};

struct PassShape {
  int slots, block_bits, tile_number_bits;
  std::uint64_t same_in_all_tiles;  ///< The address bits that the tile's number does not fill.
  std::uint64_t rank_label;
  std::uint64_t unwritten;  ///< Amplitudes with one of these labels in the first stage are zero, and not yet in memory.
  TileMap<std::uint64_t> load, store;
};

/// Each is followed in the program by the records in brackets. Of a pair of slots, the first is the lower, except in
/// `mix`, and a basis state's number is the first's value plus twice the second's.
enum class Operation : std::uint32_t {
  mix,           ///< [2 MixPair, `count` Term] A unitary on the first slot, which may depend on other qubits.
  entangle,      ///< [4 Mix, Complex] In the planes 03, 12, 31 and 32, and a factor on state 3.
  shear_odd,     ///< [Shears] In the plane 12.
  shear_even,    ///< [Shears] In the plane 03.
  scale_pair,    ///< [Complex] A factor on state 3.
  scale_slot,    ///< [Complex, `count` Term] A factor on the amplitudes in which the first slot is 1.
  scale_all,     ///< [Complex, `count` Term]
  scale_where,   ///< [Condition, Complex]
  flip_where,    ///< [Condition, 2 Complex] An antidiagonal matrix on the first slot.
  single_where,  ///< [Condition, 4 Complex] Any matrix on the first slot.
  pair_where,    ///< [Condition, 16 Complex] Any matrix. A GPU has this long code only for slots 0 and 1.
  swap_slots,
  swap_lane,   ///< Trades the first slot for the bit of the lane number that `second` gives.
  next_stage,  ///< [2 TileMap] Where in scratch memory this stage and the next have their amplitudes.
  next_page,   ///< The program goes on with the page whose number is `count`.
  end,
};

/// The fields share one word, so that they take one register while the instruction before runs.
struct Instruction {
  std::uint32_t word;
  std::uint64_t chooser = 0;  ///< In `mix`: the parity of these bits of the label picks one of the two records.

  static Instruction make(Operation operation, unsigned first = 0, unsigned second = 0, std::size_t count = 0) {
    return {static_cast<std::uint32_t>(static_cast<unsigned>(operation) | first << 8 | second << 12 | count << 16)};
  }
  TESSERA_INLINE Operation operation() const { return static_cast<Operation>(word & 255); }
  TESSERA_INLINE int first() const { return static_cast<int>(word >> 8 & 15); }
  TESSERA_INLINE int second() const { return static_cast<int>(word >> 12 & 15); }
  TESSERA_INLINE int count() const { return static_cast<int>(word >> 16); }
};

/// t = (1 + i tangent) y, and then (x, y) <- (x + to_first t, x + to_second t). Up to factors on the outputs, which the
/// planner keeps, that is any unitary, in three multiply-adds an amplitude instead of eight.
template <class T>
struct Mix {
  T tangent, to_first, to_second;

  /// The mix (x + z y, x + ratio z y). A real part of z far below the rounding error stands in for zero.
  template <class Real>
  TESSERA_INLINE static Mix of(const Complex<T>& z, const T& ratio) {
    const T least = z.im * Real(sizeof(Real) == 4 ? 0x1p-28 : 0x1p-60);
    const T re = magnitude(z.re) < magnitude(least) ? least : z.re;
    return {quotient(z.im, re), re, ratio * re};
  }
};

/// For the second slot at 0 and at 1. If terms are yet to multiply z, each holds Re z, Im z and the ratio instead.
template <class T>
struct MixPair {
  Mix<T> low, high;
};

/// x += up y, and then y += down x, and then a factor on state 3.
template <class Real>
struct Shears {
  Complex<Real> up, down, last;
};

/// A factor that counts if the label has all these bits.
template <class Real>
struct Term {
  std::uint64_t bits;
  Complex<Real> factor;
};

/// Labels whose bits in `mask` are `values`, and whose bits in `parity` add up to `odd`.
struct Condition {
  std::uint64_t mask, values, parity;
  bool odd;
};

template <class T>
struct alignas(16) Record {
  T value;
};

struct ProgramReader {
  const std::byte* at;

  template <class T>
  TESSERA_INLINE T peek(int ahead) const {
    const Record<T> record = reinterpret_cast<const Record<T>*>(at)[ahead];
    return record.value;
  }
  /// Skips records, and returns a reader at the first of them.
  template <class T>
  TESSERA_INLINE ProgramReader skip(int records) {
    const ProgramReader before = *this;
    at += records * sizeof(Record<T>);
    return before;
  }
  template <class T>
  TESSERA_INLINE T next() {
    return skip<T>(1).template peek<T>(0);
  }
};

}  // namespace tessera::quantum
