// Sets of qubits, as the bits of an integer.
#pragma once

#include <tessera/core/error.hpp>

#include <bit>
#include <cstdint>

namespace tessera::quantum {

/// The most qubits of a statevector. A density matrix may have half as many.
inline constexpr int max_qubits = 56;

/// Bit q is set if qubit q is a member.
using QubitSet = std::uint64_t;

constexpr QubitSet bit(int qubit) { return QubitSet{1} << qubit; }
/// The qubits from 0 to count - 1.
constexpr QubitSet first_qubits(int count) { return bit(count) - 1; }
constexpr bool contains(QubitSet set, int qubit) { return (set >> qubit & 1) != 0; }
constexpr int count(QubitSet set) { return std::popcount(set); }

/// `set` and one more qubit. Throws InputError if no state can have that qubit, or if it is a member already.
inline QubitSet with_qubit(QubitSet set, int qubit) {
  if (qubit < 0 || qubit >= max_qubits) throw InputError("qubit {} is not in the range 0 to {}", qubit, max_qubits - 1);
  if (contains(set, qubit)) throw InputError("qubit {} is named twice in one operation", qubit);
  return set | bit(qubit);
}

/// The members in ascending order: `for (const int qubit : Members(set))`.
class Members {
 public:
  constexpr explicit Members(QubitSet set) : left_(set) {}

  constexpr Members begin() const { return *this; }
  constexpr Members end() const { return Members(0); }
  constexpr int operator*() const { return std::countr_zero(left_); }
  constexpr void operator++() { left_ &= left_ - 1; }
  constexpr bool operator==(const Members&) const = default;

 private:
  QubitSet left_;
};

}  // namespace tessera::quantum
