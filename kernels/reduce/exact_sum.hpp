#pragma once

#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/reduce/access.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <cstdint>

namespace tessera {

/// A sum of doubles without rounding, and so independent of their order: a fixed-point number wide enough for 2^64
/// doubles of any size (a Kulisch accumulator). `ExactSum{}`, and all-zero bytes, are zero.
struct ExactSum {
  static constexpr int digit_bits = 32;
  static constexpr int digit_count = 68;
  enum Flag { saw_nan = digit_count, saw_plus_infinity, saw_minus_infinity };
  static constexpr int word_count = digit_count + 3;

  /// Word k < digit_count is a two's complement multiple of 2^(32 k - 1074); its upper half postpones carries.
  std::uint64_t words[word_count];

  template <class Access = Exclusive>
  TESSERA_INLINE void add(double term) {
    const auto bits = tessera::bit_cast<std::uint64_t>(term);
    const bool negative = (bits >> 63) != 0;
    const int exponent = static_cast<int>(bits >> fraction_bits) & special_exponent;
    const std::uint64_t fraction = bits & (implicit_bit - 1);
    if (exponent == special_exponent) {
      return add_word<Access>(fraction != 0 ? saw_nan : negative ? saw_minus_infinity : saw_plus_infinity, 1);
    }
    const std::uint64_t significand = exponent == 0 ? fraction : fraction | implicit_bit;
    const int position = exponent == 0 ? 0 : exponent - 1;
    const int digit = position / digit_bits, shift = position % digit_bits;
    const std::uint64_t low = (significand << shift) & digit_mask, high = significand >> (digit_bits - shift);
    add_word<Access>(digit, negative ? -low : low);
    add_word<Access>(digit + 1, negative ? -high : high);
  }
  TESSERA_INLINE void atomic_add(double term) { add<Atomic>(term); }

  /// Adds word `index` of another sum. The words of one sum can be added in any order, or by different threads.
  template <class Access = Exclusive>
  TESSERA_INLINE void add_word(int index, std::uint64_t word) {
    if (word == 0) return;
    if (index >= digit_count) return Access::set_bits(words[index], std::uint64_t{1});
    // A word that wraps around loses 2^64, which is one unit of the word two places up.
    TESSERA_NO_UNROLL
    for (; index < digit_count; index += 2) {
      const std::uint64_t before = Access::fetch_add(words[index], word), after = before + word;
      if (!is_negative((before ^ after) & (word ^ after))) return;
      word = is_negative(word) ? ~std::uint64_t{0} : 1;
    }
  }
  template <class Access = Exclusive>
  KOKKOS_FUNCTION void add(const ExactSum& other) {
    // Downwards, so that a sum added to itself does not count its carries twice.
    for (int index = word_count - 1; index >= 0; --index) add_word<Access>(index, other.words[index]);
  }
  KOKKOS_FUNCTION ExactSum& operator+=(const ExactSum& other) {
    add(other);
    return *this;
  }

  /// Propagates the carries. Afterwards equal sums have equal words, and 2^31 sums can be added word by word.
  KOKKOS_FUNCTION void normalize() {
    std::int64_t carry = 0;
    for (int digit = 0; digit < digit_count - 1; ++digit) {
      const std::int64_t low = static_cast<std::int64_t>(words[digit] & digit_mask) + carry;
      carry = (static_cast<std::int64_t>(words[digit]) >> digit_bits) + (low >> digit_bits);
      words[digit] = low & digit_mask;
    }
    words[digit_count - 1] += carry;
    for (int flag = digit_count; flag < word_count; ++flag) words[flag] = words[flag] != 0 ? 1 : 0;
  }

  /// The nearest double, ties to even; infinite if that overflows. NaN after a NaN or infinities of both signs.
  KOKKOS_FUNCTION double value() const {
    const bool plus = words[saw_plus_infinity] != 0, minus = words[saw_minus_infinity] != 0;
    if (words[saw_nan] != 0 || (plus && minus)) return tessera::bit_cast<double>(infinity_bits | implicit_bit >> 1);
    if (plus || minus) return with_sign(infinity_bits, minus);
    ExactSum magnitude = *this;
    magnitude.normalize();
    const bool negative = is_negative(magnitude.words[digit_count - 1]);
    if (negative) {
      for (int digit = 0; digit < digit_count; ++digit) magnitude.words[digit] = -magnitude.words[digit];
      magnitude.normalize();
    }
    return with_sign(magnitude.rounded_bits(), negative);
  }

 private:
  static constexpr int fraction_bits = 52;
  static constexpr int special_exponent = 0x7ff;
  static constexpr std::uint64_t implicit_bit = std::uint64_t{1} << fraction_bits;
  static constexpr std::uint64_t infinity_bits = special_exponent * implicit_bit;
  static constexpr std::uint64_t digit_mask = (std::uint64_t{1} << digit_bits) - 1;

  TESSERA_INLINE static bool is_negative(std::uint64_t word) { return (word >> 63) != 0; }
  TESSERA_INLINE static double with_sign(std::uint64_t bits, bool negative) {
    return tessera::bit_cast<double>(bits | static_cast<std::uint64_t>(negative) << 63);
  }

  /// The bits of the double nearest to a normalised sum that is not negative.
  KOKKOS_FUNCTION std::uint64_t rounded_bits() const {
    int top = digit_count - 1;
    while (top > 0 && words[top] == 0) --top;
    const int dropped = top * digit_bits + (64 - Kokkos::countl_zero(words[top])) - (fraction_bits + 1);
    if (dropped <= 0) return words[0] | words[1] << digit_bits;
    if (dropped + 1 >= special_exponent) return infinity_bits;

    // The significand followed by the first dropped bit.
    const int digit = (dropped - 1) / digit_bits, shift = (dropped - 1) % digit_bits;
    const std::uint64_t upper = words[digit + 1] | words[digit + 2] << digit_bits;
    const std::uint64_t kept = words[digit] >> shift | upper << (digit_bits - shift);
    bool beyond_tie = (words[digit] & ((std::uint64_t{1} << shift) - 1)) != 0;
    for (int lower = 0; lower < digit; ++lower) beyond_tie |= words[lower] != 0;
    const bool round_up = (kept & 1) != 0 && (beyond_tie || (kept & 2) != 0);
    // The implicit bit, and a carry out of the significand, each raise the exponent by one.
    return dropped * implicit_bit + (kept >> 1) + (round_up ? 1 : 0);
  }
};

}  // namespace tessera
