#pragma once

#include <tessera/quantum/matrix.hpp>
#include <tessera/quantum/qubits.hpp>

#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace tessera::quantum {

/// The most targets of a dense matrix. A diagonal one may have any number.
inline constexpr int max_dense_targets = 11;

/// A product of Pauli matrices: X on the qubits only in `x`, Z on those only in `z`, and Y on those in both.
struct PauliString {
  QubitSet x = 0, z = 0;

  QubitSet qubits() const { return x | z; }
  bool operator==(const PauliString&) const = default;
};

/// In radians: `offset`, plus `slope` times a circuit's parameter if it names one.
struct Angle {
  double offset = 0;
  double slope = 0;
  int parameter = -1;

  constexpr Angle(double radians = 0) : offset(radians) {}
  friend constexpr Angle operator*(double factor, Angle angle) {
    angle.offset *= factor;
    angle.slope *= factor;
    return angle;
  }
  friend constexpr Angle operator+(Angle angle, double radians) {
    angle.offset += radians;
    return angle;
  }
};

/// The angle that is a circuit's parameter `number`, counted from 0.
Angle parameter(int number);

/// A linear map of a few qubits, with any controls. The functions in gates.hpp make valid, unitary ones.
struct Gate {
  struct Single {
    int qubit;
    Matrix2 matrix;
  };
  struct Swap {
    int first, second;
  };
  /// exp(-i angle P / 2). About the empty string it is a phase.
  struct Rotation {
    PauliString axis;
    Angle angle;
  };
  /// A matrix, row by row, or only its diagonal. Bit k of a row number is the value of targets[k].
  struct Table {
    std::vector<int> targets;
    std::vector<Amplitude> entries;
    bool diagonal;
  };
  using SharedTable = std::shared_ptr<const Table>;

  std::variant<Single, Swap, Rotation, SharedTable> action;
  /// The gate acts where each control has its bit of `control_values`.
  QubitSet controls = 0, control_values = 0;

  QubitSet targets() const;
  QubitSet qubits() const { return targets() | controls; }
  /// Whether its angle names a circuit's parameter.
  bool is_parametric() const {
    const auto* rotation = std::get_if<Rotation>(&action);
    return rotation != nullptr && rotation->angle.parameter >= 0;
  }

  /// The gate with one more control.
  Gate controlled(int qubit, bool value = true) const;
  /// The conjugate transpose, which is the inverse of a unitary gate.
  Gate adjoint() const;
  /// The complex conjugate, on the qubits `offset` higher: how the gate acts on the columns of a density matrix.
  Gate conjugate(int offset) const;
  /// The gate with a number in place of its parameter. Throws InputError if `parameters` has no finite one for it.
  Gate bound(std::span<const double> parameters) const;
};

/// Gates in the order in which they act.
using Circuit = std::vector<Gate>;

}  // namespace tessera::quantum
