#pragma once

#include <tessera/quantum/qasm/lexer.hpp>
#include <tessera/quantum/qasm/program.hpp>

#include <array>
#include <optional>
#include <unordered_map>

namespace tessera::quantum::qasm {

/// Reads types, names and expressions into a program. Constants are folded, and a call of a subroutine becomes
/// statements that come before the one it is in, so that evaluating a node changes nothing.
class ExpressionParser {
 protected:
  ExpressionParser(Program& program, const Source& file);

  struct Type {
    Node::Sort sort;
    Value zero;
    int size = 1;
    bool single = true;

    /// A register, or without a size one bit.
    static Type bits(std::optional<int> size) {
      return {Node::Sort::bits, Value::of(Value::Type::bits, 1, 0), size.value_or(1), !size};
    }
  };

  struct Subroutine {
    std::vector<int> arguments;  ///< Nodes. An alias of qubits has its size in `b`.
    std::optional<Type> result_type;
    int result = -1;
    int body = -1;
    bool measures = false;
  };

  /// Counts a level of recursion for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(ExpressionParser& parser);
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  template <class... Args>
  [[noreturn]] void fail(Position position, fmt::format_string<Args...> format, Args&&... args) const {
    throw program_.sources.error(position, fmt::format(format, std::forward<Args>(args)...));
  }
  /// Keeps the first note of each text.
  void note(Position position, const char* text);

  int add(const Node& node);
  int add_constant(Position position, const Value& value) { return add({.position = position, .value = value}); }
  int add_list(std::span<const int> entries);
  int add_operation(Position position, Operator operation, int left, int right = -1);
  int add_index(Position position, Node::Form form, int base, std::span<const int> indices, bool single);
  int add_cast(Position position, int source, const Value& model);
  int add_size(Position position, int members);
  /// Returns the statement's number.
  int emit(const Statement& statement);
  int next_statement() const { return static_cast<int>(program_.statements.size()); }
  const Node& node(int number) const { return program_.nodes[number]; }
  /// Frees a node that nothing refers to, if it is the last.
  void drop(int number);

  /// Makes room for a variable, and returns its node.
  int allocate(Position position, const Type& type);
  void declare(const Token& name, const Node& meaning);
  bool is_declared(std::string_view name) const { return symbols_.contains(name); }
  void open_scope() { scope_starts_.push_back(hidden_.size()); }
  void close_scope();
  int scope_depth() const { return static_cast<int>(scope_starts_.size()); }
  bool in_global_scope() const { return scope_starts_.empty(); }

  static bool is_type(std::string_view word);
  Type type(const Token& word);
  /// A constant from 0 to `most`.
  int count(int most);
  /// A count in square brackets, if there are any.
  std::optional<int> size(int most);

  /// Anything with a value or members.
  int expression();
  int number() { return as_number(expression()); }
  int as_number(int expression) const;
  /// In OpenQASM 2 an angle has no integers, and ^ is a power.
  int angle();
  int qubits();
  /// A name that has been taken, and its indices.
  int indexed(const Token& name);
  /// Reads "start:step:stop" after `start`, which may be -1.
  std::array<int, 3> range(int start);
  /// Reads what follows the name. Returns the node of the result, or -1.
  int call(const Token& name);
  void check_writable(Position position, int target) const;
  void assign(Position position, int target, int source);
  /// The operator of a symbol such as +=.
  static std::optional<Operator> compound_operator(std::string_view symbol);

  /// Calls `entry` for each in a list with commas, and takes the closing symbol.
  template <class Entry>
  void list_until(std::string_view closing, const Entry& entry) {
    while (!lexer_.accept(closing)) {
      entry();
      if (!lexer_.accept(",")) return lexer_.expect(closing);
    }
  }

  Program& program_;
  Lexer lexer_;
  std::unordered_map<std::string_view, Subroutine> subroutines_;
  /// What is being defined, if anything.
  Subroutine* subroutine_ = nullptr;
  GateDefinition* gate_ = nullptr;

  void record_measurement() { (subroutine_ != nullptr ? subroutine_->measures : program_.measures) = true; }

 private:
  struct Symbol {
    Node meaning;
    int scope;
  };

  int binary(int least_precedence);
  int unary();
  int primary();
  int named(const Token& name);
  int indices(int base);
  int cast(const Token& word);
  int function(const Token& name);
  int physical_qubit(const Token& token);

  std::unordered_map<std::string_view, Symbol> symbols_;
  /// What the declarations of open scopes have replaced.
  std::vector<std::pair<std::string_view, std::optional<Symbol>>> hidden_;
  std::vector<std::size_t> scope_starts_;
  std::vector<std::string_view> noted_;
  int depth_ = 0;
  bool in_angle_ = false;
};

}  // namespace tessera::quantum::qasm
