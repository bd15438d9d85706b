#pragma once

#include <tessera/quantum/qasm/budget.hpp>
#include <tessera/quantum/qasm/program.hpp>

namespace tessera::quantum::qasm {

/// An index from 0, or from the end if it is negative. Throws Fault if there is no such member.
int member_at(std::int64_t index, std::int64_t size);

/// The classical memory of a running program, and the expressions that read it.
///
/// A bit may stand for an outcome that has not been drawn. Reading one gives 0, adds to `awaited_`, and blocks all
/// writes, so that the statement can start again when the outcome is known.
class Evaluator {
 protected:
  Evaluator(const Program& program, std::int64_t steps);

  /// The cells or qubits of a node, which stay on a stack for as long as this lives.
  class Selection {
   public:
    Selection(Evaluator& evaluator, int node);
    ~Selection() { stack_.resize(first_); }
    Selection(const Selection&) = delete;
    Selection& operator=(const Selection&) = delete;

    int size() const { return size_; }
    int operator[](int index) const { return stack_[first_ + index]; }

   private:
    std::vector<int>& stack_;
    std::size_t first_;
    int size_;
  };

  const Node& node(int number) const { return program_->nodes[number]; }
  Value value(int number);
  LinearAngle angle(const Value& value) const;
  /// A real that is the circuit's parameter of this number.
  Value parameter_value(int parameter);

  void resolve(QubitSet qubits, QubitSet ones);
  void write(int cell, const Value& value);
  void assign(int target, int source);
  void bind(int alias, int source, int size);

  const Program* program_;
  std::vector<Value> cells_;
  std::vector<int> stack_;
  Budget budget_;
  /// Where a Fault comes from.
  Position position_ = 0;
  /// The qubits whose outcomes the statement needs.
  QubitSet awaited_ = 0;

 private:
  Value read(int cell);
  Value operation(const Node& node);
  Value linear_operation(Operator operation, const Value& left, const Value& right);
  Value register_value(int number);
  void store(int target, const Value& given);
  void push_members(int number);
  /// For an index or a slice of something with `size` members.
  void push_indices(const Node& node, std::int64_t size);
  /// For an index or a slice of a number, and returns that number.
  Value push_bit_indices(const Node& node);

  std::vector<std::vector<int>> aliases_;
  std::vector<std::vector<Term>> terms_;
  /// Includes all cells that wait for an outcome.
  std::vector<int> waiting_;
};

}  // namespace tessera::quantum::qasm
