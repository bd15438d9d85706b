// A parsed program: a list of statements with jumps, over trees of expressions. Nothing is recursive, so each variable
// has a fixed place, and a running program is no more than its cells and a few counters.
#pragma once

#include <tessera/quantum/qasm/sources.hpp>
#include <tessera/quantum/qasm/standard_gates.hpp>
#include <tessera/quantum/qasm/value.hpp>

namespace tessera::quantum::qasm {

/// A part of an expression. `a` and `b` are the numbers of nodes, unless said otherwise.
struct Node {
  enum class Form : std::uint8_t {
    constant,    ///< `value`
    operation,   ///< `operation` on a, and on b if it has two operands
    cast,        ///< a in the type of `value`
    size,        ///< how many members a has
    range,       ///< the b cells or qubits from number a on
    alias,       ///< the cells or qubits that alias number a is bound to
    gate_qubit,  ///< the qubit whose number is in cell a
    index,       ///< the members or bits of a at the indices in list b
    slice,       ///< the same from the start, step and stop in list b, each of which may be -1 for none
    join,        ///< the members of the nodes in list b
    values       ///< the values of the nodes in list b, to be assigned to an array
  };
  /// Bits and arrays have a cell for each member.
  enum class Sort : std::uint8_t { number, variable, bits, array, qubits };

  Form form = Form::constant;
  Sort sort = Sort::number;
  Operator operation = {};
  bool single = true;  ///< Whether it is one member, as opposed to a register that may have one.
  bool writable = false;
  std::uint16_t depth = 0;
  Position position = 0;
  int a = -1, b = -1;
  Value value = {};

  bool has_members() const { return sort >= Sort::bits; }
};

struct Statement {
  enum class Kind : std::uint8_t {
    gate,         ///< gate a, on list b of angles and then qubits, with list c of modifiers
    measure,      ///< qubits a into bits b, which may be -1
    reset,        ///< qubits a
    assign,       ///< to node a from node b
    clear,        ///< the b cells from a on
    bind,         ///< alias a to node b, which must have c members unless c is -1
    jump,         ///< to statement a
    jump_unless,  ///< to statement a, unless node b is true
    iterate,      ///< gives cell c the next value of the range in the three cells from b on, or jumps to statement a
    call,         ///< the subroutine at statement a
    leave,        ///< the subroutine or gate. If a is 1, that should have returned a value.
    end
  };

  Kind kind;
  Position position;
  int a = -1, b = -1, c = -1;
};

/// In a list of modifiers, any other entry is the node of an exponent.
enum Modifier : int { control = -1, negative_control = -2 };

struct GateDefinition {
  std::string_view name;
  int angles = 0, qubits = 0;
  const StandardGate* standard = nullptr;
  int body = -1;        ///< Its first statement.
  int first_cell = -1;  ///< Of its angles, and then its qubits.
  int depth = 0;
  double least_calls = 1;  ///< Of standard gates, however it is called.
};

/// A run of cells or of qubits.
struct Declaration {
  std::string_view name;
  int first, size;
  Position position;
};

struct Program {
  Sources sources;
  int version = 3;
  int qubits = 0;
  bool measures = false;
  std::vector<Declaration> qubit_registers, bit_registers, inputs;
  /// What the author should know, though the program runs.
  std::vector<std::string> notes;

  std::vector<Statement> statements;
  std::vector<Node> nodes;
  std::vector<GateDefinition> gates;
  std::vector<Value> cells;  ///< As they are at the start.
  int aliases = 0;
  /// Each list is its length and then its entries, and list 0 is empty. In place of a node, the qubits of a gate may
  /// have the complement of a qubit's number.
  std::vector<int> lists = {0};

  std::span<const int> list(int number) const { return std::span(lists).subspan(number + 1, lists[number]); }
  /// Such as q[3] or $3.
  std::string qubit_name(int qubit) const;
};

/// These throw InputError, with the file, line, column and text of the first mistake.
Program parse_file(const std::string& path);
/// The text may include only the standard libraries, so it cannot make Tessera read a file.
Program parse_text(std::string text, std::string name = "text");
/// An expression such as pi / 4.
Value parse_constant(std::string text, std::string name);

}  // namespace tessera::quantum::qasm
