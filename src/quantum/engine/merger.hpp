#pragma once

#include <tessera/quantum/engine/node.hpp>
#include <tessera/quantum/gate.hpp>

#include <utility>

namespace tessera::quantum::engine {

/// Merges gates, as they come, into fewer and cheaper nodes.
///
/// One-qubit gates wait on their wire for a node that can take them in. Gates in a row on the same two wires are
/// multiplied into one run, which becomes the cheapest node that its zeros allow. Ladders of CX around a phase
/// fold into one node without a target, and the CX of a Toffoli gate into one with two controls.
class Merger {
 public:
  explicit Merger(int qubits);

  /// Whether `add` takes the gate.
  static bool takes(const Gate& gate);
  void add(const Gate& gate);

  bool empty() const { return empty_; }
  std::size_t nodes() const { return batch_.nodes.size(); }
  /// Ends the batch. It is valid until `clear`, which must come before the next gate.
  const Batch& finish();
  void clear();

 private:
  struct Wire {
    Matrix2 waiting;     ///< Unitary, and after the run if there is one.
    bool is_waiting;     ///< False if that is the unit matrix.
    Matrix2 before_run;  ///< Likewise unitary.
    int partner;         ///< In the run, or -1.
    Matrix4 run;         ///< Kept by the lower wire, which is its first.
    bool run_is_unitary;
  };

  void add_single(int qubit, const Matrix2& matrix, bool unitary);
  void add_to_run(int first_qubit, int second_qubit, const Matrix4& matrix, bool unitary);
  void add_controlled(const Gate& gate, int qubit, const Matrix2& matrix, bool unitary);
  void add_pair(const Gate& gate, int first_qubit, int second_qubit, const Matrix4& matrix, bool unitary);
  void add_rotation(const Gate& gate, const Gate::Rotation& rotation);

  void end_runs(QubitSet qubits);
  void end_run(int wire);
  void emit_run(int first, int second, Matrix4 run, bool unitary);
  void emit_selected(int selector, int target, Matrix2 if_zero, Matrix2 if_one);
  /// Succeeds if both matrices are diagonal ahead of what waits on the target.
  bool emit_as_phases(int selector, int target, const Matrix2& if_zero, const Matrix2& if_one);
  void emit_either(int selector, int target, const Matrix2& if_zero, const Matrix2& if_one);
  void emit_keeping_parity(int first, int second, const Matrix4& run);
  void emit_dense(int first, int second, const Matrix4& u);
  void emit_controlled(Controls controls, int target, const Matrix2& matrix);
  void emit(Node node, Footprint footprint);
  /// Tries to move a unitary flip with one control into the last node on its target, past factors by parities.
  bool fold_back(const Single& flipping);
  /// Tries to turn it and the last three nodes on its target into one node with two controls.
  bool fold_toffoli(const Single& flipping);
  void erase(std::ptrdiff_t node);

  /// Emits what waits on a wire unless it is diagonal or antidiagonal, and returns whether a flip still waits.
  bool settle(int wire);
  Matrix2 take_waiting(int wire);
  /// Emits `into` after what waits on a wire, and lets its inverse wait.
  void change_basis(int wire, const Matrix2& into);
  /// The controls, on wires and ahead of what waits on them.
  Controls settled(QubitSet qubits, QubitSet values);
  void swap_wires(int first, int second);

  std::vector<Wire> wires_;
  Batch batch_;
  QubitSet just_rotated_ = 0;  ///< Wires whose last node is a controlled rotation of them.
  bool empty_ = true;
};

}  // namespace tessera::quantum::engine
