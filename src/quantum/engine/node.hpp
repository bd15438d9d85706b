// What gates are merged into. Nodes act on wires: a swap of two qubits only changes which wire each is on.
#pragma once

#include <tessera/quantum/matrix.hpp>
#include <tessera/quantum/qubits.hpp>

#include <variant>
#include <vector>

namespace tessera::quantum::engine {

struct Controls {
  QubitSet wires = 0, values = 0;
};

/// Phases by the value of one wire.
struct Phases {
  int wire;
  Amplitude zero, one;
};

/// Phases by the values of two wires: table[first][second].
struct JointPhases {
  int first, second;
  Matrix2 table;
};

/// Any two factors, by whether an even or odd number of the wires in `parity` is 1.
struct Factors {
  Controls controls;
  QubitSet parity;
  Amplitude even, odd;
};

/// A unitary with no zero entry. If there is a `selector` wire, its value picks one of two.
struct Mixing {
  int target, selector;
  Matrix2 matrices[2];
};

/// Any matrix on one wire.
struct Single {
  Controls controls;
  int target;
  Matrix2 matrix;
};

/// A matrix on two wires.
struct Pair {
  enum class Form {
    any,
    keeps_parity,  ///< A unitary that mixes 00 with 11 and 01 with 10, each by at most 45 degrees.
    reduced,       ///< A unitary whose entries 01 and 02 are zero.
  };
  Controls controls;
  int first, second;
  Form form;
  Matrix4 matrix;
};

using Node = std::variant<Phases, JointPhases, Factors, Mixing, Single, Pair>;

/// All that a schedule depends on. Nodes commute unless one's target is the other's target or is read by it.
struct Footprint {
  QubitSet targets;  ///< Wires that must be slots.
  QubitSet reads;    ///< Wires whose values only pick what happens.

  bool operator==(const Footprint&) const = default;
};

/// Nodes in the order in which they act.
struct Batch {
  std::vector<Node> nodes;
  std::vector<Footprint> footprints;
  std::vector<int> wire_of_qubit;  ///< At the end. Each qubit starts on the wire of its own number.
};

/// Zero but for rounding errors.
inline bool negligible(Amplitude value) { return std::norm(value) < 4e-30; }

inline bool is_diagonal(const Matrix2& u) { return negligible(u[0][1]) && negligible(u[1][0]); }
inline bool is_antidiagonal(const Matrix2& u) { return negligible(u[0][0]) && negligible(u[1][1]); }

/// The number of a basis state of two wires, were they in the other order.
constexpr int exchanged(int state) { return state >> 1 | (state & 1) << 1; }

/// The same map, with its wires named in the other order.
inline Matrix4 exchanged(const Matrix4& matrix) {
  return Matrix4::from([&](int i, int j) { return matrix[exchanged(i)][exchanged(j)]; });
}

}  // namespace tessera::quantum::engine
