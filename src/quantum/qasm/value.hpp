// Classical values and their arithmetic. What OpenQASM does not allow throws Fault.
#pragma once

#include <tessera/core/error.hpp>

#include <cstdint>
#include <string_view>

namespace tessera::quantum::qasm {

/// A mistake in a program. Whoever knows its place in the text catches it, and throws an InputError that says where.
class Fault : public InputError {
 public:
  using InputError::InputError;
};

struct Value {
  enum class Type : std::uint8_t {
    boolean,
    bits,
    signed_integer,
    unsigned_integer,
    angle,  ///< A fraction of a turn.
    real,
    oversized  ///< A register with a 1 beyond its 64th bit, which can only be compared.
  };

  Type type = Type::signed_integer;
  std::uint8_t width = 64;
  /// If not -1, the value is not known yet. For a bit, this is the qubit whose outcome it will be. For a real, it
  /// numbers the terms in the circuit's parameters that are to be added.
  int unknown = -1;
  std::uint64_t bits = 0;  ///< None are set beyond the width. A real has those of a double.

  /// Drops the bits beyond the width.
  static Value of(Type type, int width, std::uint64_t bits);
  static Value of_bool(bool truth) { return of(Type::boolean, 1, truth ? 1 : 0); }
  static Value of_integer(std::int64_t number) { return of(Type::signed_integer, 64, number); }
  static Value of_real(double number);

  bool is_real() const { return type == Type::real; }
  bool truth() const;
  double real() const;
  /// The value, which must be whole.
  std::int64_t integer() const;
  /// The value in the type and width of another.
  Value like(const Value& model) const;
};

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  modulo,
  power,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  rotate_left,
  rotate_right,
  equal,
  unequal,
  less,
  less_equal,
  greater,
  greater_equal,
  logical_and,
  logical_or,
  // These have one operand.
  negate,
  bit_not,
  logical_not,
  popcount,
  abs,
  sin,
  cos,
  tan,
  arcsin,
  arccos,
  arctan,
  exp,
  log,
  sqrt,
  floor,
  ceiling
};

constexpr bool is_unary(Operator operation) { return operation >= Operator::negate; }

/// An operator with one operand ignores `right`.
Value apply(Operator operation, const Value& left, const Value& right);

/// Reads 12, 0xff, 1_000, 1.5e-3, or a duration such as 20ns, which is a real in seconds.
Value parse_number(std::string_view text);
/// Reads 0s and 1s, the last of which is bit 0.
Value parse_bits(std::string_view text);

}  // namespace tessera::quantum::qasm
