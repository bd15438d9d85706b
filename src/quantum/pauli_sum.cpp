#include <tessera/io/file.hpp>
#include <tessera/quantum/pauli_sum.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

namespace tessera::quantum {
namespace {

constexpr std::string_view digits = "0123456789", letters = "IXYZixyz";

class Reader {
 public:
  Reader(std::string_view text, const std::string& source) : rest_(text), source_(source) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) refuse("the text is UTF-16; save it as UTF-8");
  }

  PauliSum sum() {
    PauliSum terms;
    std::optional<double> sign;
    for (bool separated = true; skip_blanks(), !rest_.empty();) {
      if (at("+-")) {
        sign = sign.value_or(1) * (take() == '-' ? -1 : 1);
        separated = true;
      } else if (at("\r\n")) {
        if (take() == '\r' && at("\n")) take();
        ++line_;
        separated = true;
      } else if (std::exchange(separated, false)) {
        terms.push_back(term(std::exchange(sign, std::nullopt).value_or(1)));
      } else {
        expected("+, - or the end of the line");
      }
    }
    if (sign || terms.empty()) expected("a term such as '0.5 XIYZ' or '0.5 X0 Z3'");
    return terms;
  }

  PauliString whole_string() {
    skip_blanks();
    const PauliString result = string();
    if (!rest_.empty()) expected("the end of the Pauli string");
    return result;
  }

 private:
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}:{}: {}", source_, line_, fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void expected(std::string_view what) const {
    const std::string_view found = rest_.substr(0, std::min<std::size_t>(rest_.find_first_of("\r\n"), 30));
    if (found.empty()) refuse("expected {}, but the line ends", what);
    refuse("expected {}, but found {:?}", what, found);
  }

  bool at(std::string_view any) const { return !rest_.empty() && any.find(rest_[0]) != std::string_view::npos; }
  char take() {
    const char first = rest_[0];
    rest_.remove_prefix(1);
    return first;
  }
  bool accept(std::string_view any) {
    if (!at(any)) return false;
    take();
    skip_blanks();
    return true;
  }
  void skip_blanks() {
    while (at(" \t")) take();
    if (at("#")) rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  }

  template <class Number>
  std::optional<Number> number() {
    if (!at(digits) && !at(".")) return std::nullopt;
    Number value{};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) expected("a number within range");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  /// Chemistry packages write real numbers as (0.5+0j).
  std::optional<double> coefficient() {
    const bool enclosed = accept("(");
    const double sign = enclosed && accept("-") ? -1 : 1;
    const std::optional<double> real = number<double>();
    if (!real && enclosed) expected("a number");
    if (!real) return std::nullopt;
    if (at("ij")) refuse("the coefficient {}i is imaginary; those of an observable are real", *real);
    const std::string_view after_real = rest_;
    if (const auto imaginary = accept("+-") ? number<double>() : std::nullopt; !imaginary || !accept("ij")) {
      rest_ = after_real;
    } else if (*imaginary != 0) {
      refuse("a coefficient has an imaginary part of size {}; those of an observable are real", *imaginary);
    }
    skip_blanks();
    if (enclosed && !accept(")")) expected("')'");
    return sign * *real;
  }

  PauliTerm term(double sign) {
    const std::optional<double> factor = coefficient();
    if (factor && !accept("*,;") && !at(letters) && !at("[")) return {sign * *factor, {}};
    if (!accept("[")) return {sign * factor.value_or(1), string()};
    const PauliString enclosed = at("]") ? PauliString{} : string();
    if (!accept("]")) expected("']'");
    return {sign * factor.value_or(1), enclosed};
  }

  PauliString string() {
    PauliString result;
    QubitSet named = 0;
    int length = 0;
    do {
      if (!at(letters)) expected("a Pauli string such as 'XIYZ' or 'X0 Z3'");
      const std::size_t letter = letters.find(take()) % 4;
      const QubitSet x = letter == 1 || letter == 2 ? 1 : 0, z = letter >= 2 ? 1 : 0;
      if (const std::optional<int> qubit = number<int>()) {
        if (*qubit >= max_qubits) refuse("qubit {} is not in the range 0 to {}", *qubit, max_qubits - 1);
        if (contains(named, *qubit)) refuse("qubit {} is named twice in one term", *qubit);
        named |= bit(*qubit);
        result = {result.x | x << *qubit, result.z | z << *qubit};
      } else {
        if (++length > max_qubits) refuse("a Pauli string has over {} letters", max_qubits);
        result = {result.x << 1 | x, result.z << 1 | z};
      }
      if (named != 0 && length > 0) refuse("either every letter of a term has the number of its qubit, or none has");
      skip_blanks();
    } while (accept("*") || at(letters));
    if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) expected("I, X, Y or Z");
    // A string that has lost a letter would otherwise act on the wrong qubits.
    if (const bool lone_identity = length == 1 && result.qubits() == 0; length > 0 && !lone_identity) {
      if (length_ > 0 && length != length_)
        refuse("a Pauli string has {} letters, and those before it {}; fill it up with I", length, length_);
      length_ = length;
    }
    return result;
  }

  std::string_view rest_;
  const std::string& source_;
  int line_ = 1, length_ = 0;
};

void require_small(std::uint64_t bytes, const std::string& source) {
  if (bytes > max_pauli_text_bytes)
    throw InputError("{}: a Pauli sum of {} bytes is over the limit of {}", source, bytes, max_pauli_text_bytes);
}

}  // namespace

PauliString pauli_string(std::string_view text) { return Reader(text, "Pauli string").whole_string(); }

PauliSum parse_pauli_sum(std::string_view text, const std::string& source) {
  require_small(text.size(), source);
  return Reader(text, source).sum();
}

PauliSum read_pauli_sum(const std::string& path) {
  const io::File file(path);
  require_small(file.size(), path);
  return parse_pauli_sum(file.read_text(0, file.size()), path);
}

std::string to_string(const PauliString& string) {
  std::string text;
  for (const int qubit : Members(string.qubits()))
    text += fmt::format(" {}{}", "IXZY"[(string.x >> qubit & 1) + 2 * (string.z >> qubit & 1)], qubit);
  return text.empty() ? "I" : text.substr(1);
}

}  // namespace tessera::quantum
