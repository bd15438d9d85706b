#pragma once

#include <tessera/quantum/qubits.hpp>

#include <numeric>
#include <vector>

namespace tessera::quantum {

/// Where amplitudes are kept. The bits of a basis state's number, reordered, are its address. The low `local_qubits`
/// bits of an address count amplitudes on a rank, and the others give the rank.
struct Layout {
  std::vector<int> position;  ///< The address bit of each qubit.
  int local_qubits;

  /// Addresses equal to the numbers of the basis states.
  static Layout in_order(int qubits, int local_qubits) {
    Layout layout{std::vector<int>(qubits), local_qubits};
    std::iota(layout.position.begin(), layout.position.end(), 0);
    return layout;
  }

  /// The address of a basis state, or the address bits of a set of qubits.
  std::uint64_t address(QubitSet ones) const {
    std::uint64_t bits = 0;
    for (const int qubit : Members(ones)) bits |= bit(position[qubit]);
    return bits;
  }
  /// The inverse of `address`.
  QubitSet qubits_at(std::uint64_t bits) const {
    QubitSet ones = 0;
    for (int qubit = 0; qubit < std::ssize(position); ++qubit) ones |= (bits >> position[qubit] & 1) << qubit;
    return ones;
  }
  bool operator==(const Layout&) const = default;
};

}  // namespace tessera::quantum
