#include <tessera/quantum/qasm/sources.hpp>
#include <tessera/quantum/qasm/value.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

namespace tessera::quantum::qasm {
namespace {

using Type = Value::Type;
/// Holds both signed and unsigned values.
using Whole = __int128;

constexpr double turn = 2 * std::numbers::pi;

[[noreturn]] void refuse_oversized() {
  throw Fault("a register with a 1 beyond its 64th bit can only be copied, or compared with a whole number");
}

Whole whole(const Value& value) {
  if (value.type == Type::oversized) refuse_oversized();
  if (value.is_real()) {
    const double number = value.real();
    if (number != std::trunc(number) || !(std::abs(number) < 0x1p64))
      throw Fault("{} is not a whole number of 64 bits", number);
    return static_cast<Whole>(number);
  }
  const bool negative = value.type == Type::signed_integer && (value.bits >> (value.width - 1) & 1) != 0;
  return negative ? value.bits - (Whole{1} << value.width) : value.bits;
}

bool fits_signed(Whole number) { return number == static_cast<std::int64_t>(number); }

/// Unsigned arithmetic wraps around.
Value integer_result(Whole number, bool is_unsigned) {
  if (fits_signed(number)) return Value::of_integer(static_cast<std::int64_t>(number));
  if (!is_unsigned && number >> 64 != 0) throw Fault("the result does not fit in an int of 64 bits; use a float");
  return Value::of(Type::unsigned_integer, 64, static_cast<std::uint64_t>(number));
}

Value real_arithmetic(Operator operation, double a, double b) {
  using enum Operator;
  switch (operation) {
    case add:
      return Value::of_real(a + b);
    case subtract:
      return Value::of_real(a - b);
    case multiply:
      return Value::of_real(a * b);
    case divide:
      return Value::of_real(a / b);
    case modulo:
      return Value::of_real(std::fmod(a, b));
    default:
      return Value::of_real(std::pow(a, b));
  }
}

Value integer_power(Whole base, Whole exponent) {
  const double estimate = std::pow(static_cast<double>(base), static_cast<double>(exponent));
  if (exponent < 0 || !(std::abs(estimate) < 0x1p63)) return Value::of_real(estimate);
  if (exponent > 64) exponent = 2 + exponent % 2;  // the base is -1, 0 or 1
  Whole result = 1;
  for (; exponent > 0; --exponent) result *= base;
  return integer_result(result, false);
}

Value arithmetic(Operator operation, const Value& left, const Value& right) {
  using enum Operator;
  if ((operation == divide || operation == modulo) && right.real() == 0) throw Fault("division by zero");
  const bool left_angle = left.type == Type::angle, right_angle = right.type == Type::angle;
  const bool stays_angle = left_angle && right_angle ? operation == add || operation == subtract
                                                     : operation == multiply || (operation == divide && left_angle);
  if (left_angle && right_angle && left.width != right.width)
    return left.width < right.width ? arithmetic(operation, left.like(right), right)
                                    : arithmetic(operation, left, right.like(left));
  const bool counts_angles = left_angle && right_angle && operation == divide;
  if (left.is_real() || right.is_real() || ((left_angle || right_angle) && !stays_angle && !counts_angles))
    return real_arithmetic(operation, left.real(), right.real());

  const Whole a = whole(left), b = whole(right);
  Whole result = 0;
  switch (operation) {
    case add:
      result = a + b;
      break;
    case subtract:
      result = a - b;
      break;
    case multiply:
      __builtin_mul_overflow(a, b, &result);
      break;
    case divide:
      result = a / b;
      break;
    case modulo:
      result = a % b;
      break;
    default:
      return integer_power(a, b);
  }
  if ((left_angle || right_angle) && stays_angle)
    return Value::of(Type::angle, (left_angle ? left : right).width, static_cast<std::uint64_t>(result));
  return integer_result(result, left.type != Type::signed_integer || right.type != Type::signed_integer);
}

Value bitwise(Operator operation, const Value& left, const Value& right) {
  using enum Operator;
  if (left.is_real() || right.is_real()) throw Fault("a float has no bits to operate on; a power is written **");
  const Whole a = whole(left), b = whole(right);
  const Value& model = operation <= bit_xor && right.width > left.width ? right : left;
  const auto result = [&](Whole bits) { return Value::of(model.type, model.width, static_cast<std::uint64_t>(bits)); };
  switch (operation) {
    case bit_and:
      return result(a & b);
    case bit_or:
      return result(a | b);
    case bit_xor:
      return result(a ^ b);
    case bit_not:
      return result(~a);
    case popcount:
      return Value::of_integer(std::popcount(left.bits));
    case shift_left:
    case shift_right:
      if (b < 0) throw Fault("cannot shift by {} bits", right.integer());
      return result(operation == shift_left ? a << std::min<Whole>(b, 64) : a >> std::min<Whole>(b, 64));
    default: {
      const Whole bits = left.bits, width = left.width;
      const Whole distance = ((operation == rotate_left ? b : -b) % width + width) % width;
      return result(bits << distance | bits >> (width - distance));
    }
  }
}

/// Below, at or above 0, as `left` is below, at or above `right`.
int order(const Value& left, const Value& right, bool for_equality) {
  const auto compare = [](auto a, auto b) { return a < b ? -1 : a > b ? 1 : 0; };
  if (left.type == Type::angle || right.type == Type::angle) {
    const Value& model = left.type == Type::angle ? left : right;
    return compare(left.like(model).bits, right.like(model).bits);
  }
  if (left.is_real() || right.is_real()) {
    if (std::isnan(left.real()) || std::isnan(right.real())) throw Fault("cannot compare what is not a number");
    return compare(left.real(), right.real());
  }
  if (left.type != right.type && left.type == Type::oversized) return 1;
  if (left.type != right.type && right.type == Type::oversized) return -1;
  // The specification's examples ask whether int[2](c) == 3, and mean the bits.
  if (for_equality && left.width < right.width && left.bits == whole(right)) return 0;
  return compare(whole(left), whole(right));
}

double function(Operator operation, double x) {
  using enum Operator;
  switch (operation) {
    case abs:
      return std::abs(x);
    case sin:
      return std::sin(x);
    case cos:
      return std::cos(x);
    case tan:
      return std::tan(x);
    case arcsin:
      return std::asin(x);
    case arccos:
      return std::acos(x);
    case arctan:
      return std::atan(x);
    case exp:
      return std::exp(x);
    case log:
      return std::log(x);
    case sqrt:
      return std::sqrt(x);
    case floor:
      return std::floor(x);
    default:
      return std::ceil(x);
  }
}

std::string without_separators(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

}  // namespace

Value Value::of(Type type, int width, std::uint64_t bits) {
  return {type, static_cast<std::uint8_t>(width), -1, bits & ~std::uint64_t{0} >> (64 - width)};
}

Value Value::of_real(double number) { return of(Type::real, 64, std::bit_cast<std::uint64_t>(number)); }

bool Value::truth() const { return is_real() ? real() != 0 : bits != 0 || type == Type::oversized; }

double Value::real() const {
  if (unknown >= 0) throw Fault("this needs the value of an input; only an angle that is linear in inputs does not");
  if (is_real()) return std::bit_cast<double>(bits);
  if (type == Type::angle) return std::ldexp(static_cast<double>(bits), -width) * turn;
  return static_cast<double>(whole(*this));
}

std::int64_t Value::integer() const {
  const Whole number = whole(*this);
  if (!fits_signed(number)) throw Fault("{} is too large here", real());
  return static_cast<std::int64_t>(number);
}

Value Value::like(const Value& model) const {
  if (model.is_real()) return is_real() ? *this : of_real(real());
  if (model.type == Type::boolean) return of_bool(truth());
  if (model.type == Type::angle && type == Type::angle)
    return of(type, model.width, bits << (64 - width) >> (64 - model.width));
  if (model.type == Type::angle && type != Type::bits) {
    const double turns = real() / turn;
    const Value steps = of_real(std::nearbyint(std::ldexp(turns - std::nearbyint(turns), model.width)));
    return of(Type::angle, model.width, static_cast<std::uint64_t>(whole(steps)));
  }
  return of(model.type, model.width,
            static_cast<std::uint64_t>(whole(is_real() ? of_real(std::trunc(real())) : *this)));
}

Value apply(Operator operation, const Value& left, const Value& right) {
  using enum Operator;
  if (operation <= power) return arithmetic(operation, left, right);
  if (operation <= rotate_right) return bitwise(operation, left, right);
  switch (operation) {
    case equal:
      return Value::of_bool(order(left, right, true) == 0);
    case unequal:
      return Value::of_bool(order(left, right, true) != 0);
    case less:
      return Value::of_bool(order(left, right, false) < 0);
    case less_equal:
      return Value::of_bool(order(left, right, false) <= 0);
    case greater:
      return Value::of_bool(order(left, right, false) > 0);
    case greater_equal:
      return Value::of_bool(order(left, right, false) >= 0);
    case logical_and:
      return Value::of_bool(left.truth() && right.truth());
    case logical_or:
      return Value::of_bool(left.truth() || right.truth());
    case logical_not:
      return Value::of_bool(!left.truth());
    case negate:
      return arithmetic(multiply, left, Value::of_integer(-1));
    case bit_not:
    case popcount:
      return bitwise(operation, left, left);
    default:
      return Value::of_real(function(operation, left.real()));
  }
}

Value parse_number(std::string_view text) {
  if (text.find('_') != std::string_view::npos) return parse_number(without_separators(text));
  const char letter = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  const int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
  std::uint64_t integer = 0;
  if (text.find('.') == std::string_view::npos) {
    const auto [end, error] = std::from_chars(text.begin() + (base == 10 ? 0 : 2), text.end(), integer, base);
    if (end == text.end() && error == std::errc()) return integer_result(integer, true);
  }

  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc()) throw Fault("{} is out of the range of a float", quote(text));
  const std::string_view unit(end, text.end());
  if (unit == "im") throw Fault("complex numbers are not supported");
  // Only a device knows how long dt is.
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1},      {"s", 1},          {"ms", 1e-3},
      {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6},
      {"ns", 1e-9}, {"ps", 1e-12},     {"dt", std::numeric_limits<double>::quiet_NaN()}};
  for (const auto& [name, seconds] : units)
    if (unit == name) return Value::of_real(number * seconds);
  throw Fault("{} is not a number", quote(text));
}

Value parse_bits(std::string_view text) {
  const std::string digits = without_separators(text);
  const char* last = digits.data() + digits.size();
  std::uint64_t bits = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, bits, 2);
  if (error != std::errc() || end != last)
    throw Fault("{} is not a string of 0s and 1s with its 1s in the last 64 places", quote(text));
  return digits.size() > 64 ? Value::of(Type::unsigned_integer, 64, bits) : Value::of(Type::bits, digits.size(), bits);
}

}  // namespace tessera::quantum::qasm
