#pragma once

#include <tessera/quantum/gate.hpp>

#include <string>
#include <string_view>

namespace tessera::quantum {

struct PauliTerm {
  double coefficient;
  PauliString string;
  bool operator==(const PauliTerm&) const = default;
};

/// An observable: a real combination of Pauli strings.
using PauliSum = std::vector<PauliTerm>;

inline constexpr std::size_t max_pauli_text_bytes = std::size_t{1} << 28;

/// Reads "XIYZ", whose last letter is for qubit 0, or the same as "Z0 Y1 X3". Throws InputError.
PauliString pauli_string(std::string_view text);
/// Reads terms such as "0.5 XIYZ" or "-2 X0 Z3", one a line or joined by + and -. A missing coefficient is 1, a missing
/// string the identity, and # starts a comment. Errors are InputErrors that name `source` and the line.
PauliSum parse_pauli_sum(std::string_view text, const std::string& source = "observable");
/// The same from a file.
PauliSum read_pauli_sum(const std::string& path);

/// Such as "Z0 Y1 X3", or "I".
std::string to_string(const PauliString& string);

}  // namespace tessera::quantum
