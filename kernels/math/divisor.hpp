#pragma once

#include <tessera/kernels/backend.hpp>

#include <bit>
#include <cstdint>

namespace tessera {

/// Divides numbers below 2^31 by a fixed one, with a multiplication and a shift.
class Divisor {
 public:
  Divisor() : Divisor(1) {}
  explicit Divisor(std::uint32_t value)
      : value_(value),
        shift_(31 + std::bit_width(value - 1)),
        multiplier_(static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / value + 1)) {}

  TESSERA_INLINE int value() const { return static_cast<int>(value_); }

  /// Takes the lowest digit off a mixed-radix number: returns the remainder and leaves the quotient.
  TESSERA_INLINE int take_digit(std::uint32_t& number) const {
    const auto quotient = static_cast<std::uint32_t>((std::uint64_t{number} * multiplier_) >> shift_);
    const auto digit = static_cast<int>(number - quotient * value_);
    number = quotient;
    return digit;
  }

 private:
  std::uint32_t value_, shift_, multiplier_;
};

}  // namespace tessera
