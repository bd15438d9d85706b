// Pauli strings in the form that is easiest to multiply and to apply.
#pragma once

#include <tessera/quantum/pauli_sum.hpp>

namespace tessera::quantum::detail {

/// coefficient Z^z X^x
struct Word {
  QubitSet x, z;
  Amplitude coefficient;
  int sum = 0;  ///< Which of several sums it belongs to.

  friend Word operator*(const Word& a, const Word& b) {
    return {a.x ^ b.x, a.z ^ b.z, (count(a.x & b.z) % 2 == 0 ? 1.0 : -1.0) * a.coefficient * b.coefficient};
  }
};
using Words = std::vector<Word>;

/// Y = -i Z X
inline Word word(const PauliString& string, Amplitude coefficient = 1, int sum = 0) {
  constexpr Amplitude powers[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  return {string.x, string.z, powers[count(string.x & string.z) % 4] * coefficient, sum};
}

inline Word adjoint(const Word& a) { return Word{a.x, 0, std::conj(a.coefficient)} * Word{0, a.z, 1}; }

/// Like words are merged, in a time quadratic in their number.
Words operator*(const Words& a, const Words& b);
/// A matrix, row by row, as a sum of words.
Words expansion(std::span<const int> targets, std::span<const Amplitude> matrix);
/// values[z] becomes the sum over i of (-1)^(i . z) values[i].
void walsh_transform(std::span<Amplitude> values);

/// Throws InputError if a coefficient is not finite, or a string acts beyond so many qubits.
Words checked_words(const PauliSum& sum, int qubits);

}  // namespace tessera::quantum::detail
