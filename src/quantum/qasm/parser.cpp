// Statements. One grammar serves both versions, since pytket writes much of OpenQASM 3 into files of version 2.
#include <tessera/quantum/qasm/expression_parser.hpp>
#include <tessera/quantum/qasm/limits.hpp>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace tessera::quantum::qasm {
namespace {

using Form = Node::Form;
using Sort = Node::Sort;
using Kind = Statement::Kind;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

class Parser : ExpressionParser {
 public:
  Parser(Program& program, const Source& file, bool may_read_files)
      : ExpressionParser(program, file), may_read_files_(may_read_files) {
    for (const StandardGate& gate : standard_gates())
      add_gate({gate.name, gate.angles, gate.controls + gate.targets, &gate});
    // Growing these would take longer than filling them. Pages that stay unused cost nothing.
    program.statements.reserve(file.text.size() / 8);
    program.nodes.reserve(file.text.size() / 16);
    program.lists.reserve(file.text.size() / 3);
  }

  void parse() {
    if (lexer_.peek().kind == Token::Kind::end) throw lexer_.unexpected("an OpenQASM program");
    file();
    emit({Kind::end, lexer_.peek().position});
  }

  Value parse_constant() {
    const Node result = node(angle());
    lexer_.expect(Token::Kind::end, "no more");
    if (result.form != Form::constant) fail(result.position, "this is not a constant");
    if (!program_.notes.empty()) throw InputError("{}", program_.notes[0]);
    return result.value;
  }

 private:
  /// The jumps that wait for the end of a loop to be known.
  struct Loop {
    int start;
    std::vector<int> exits;
  };

  void file() {
    if (lexer_.accept("OPENQASM")) version();
    while (lexer_.peek().kind != Token::Kind::end) statement();
  }

  void version() {
    const Token number = lexer_.expect(Token::Kind::number, "a version such as 3.0");
    const std::string_view major = number.text.substr(0, number.text.find('.'));
    if (major != "2" && major != "3")
      fail(number.position, "the version is {}; Tessera reads 2 and 3", quote(number.text));
    lexer_.expect(";");
    if (include_depth_ == 0) program_.version = major == "2" ? 2 : 3;
    has_version_ = true;
  }

  void statement() {
    const Nesting nesting(*this);
    if (lexer_.peek() == "{") return body();
    if (lexer_.accept(";")) return;
    if (lexer_.peek() == "@" || lexer_.peek() == "#" || (lexer_.peek() == "pragma" && !is_declared("pragma")))
      return directive();
    const Token word = lexer_.expect(Token::Kind::name, "a statement");
    if ((lexer_.peek() == "[" || lexer_.peek().text.ends_with('=')) && is_declared(word.text)) return assignment(word);
    if (lexer_.peek() == "(" && !subroutines_.empty() && subroutines_.contains(word.text)) {
      call(word);
      return lexer_.expect(";");
    }
    if (const auto gate = gates_.find(word.text); gate != gates_.end())
      return gate_call(word, word.position, gate->second, {});
    keyword_statement(word);
  }

  void directive() {
    const Token start = lexer_.peek();
    if (start == "#" && (lexer_.take(), lexer_.peek() != "pragma"))
      fail(start.position, "# can only start #pragma; a comment starts with //");
    note(start.position, "pragmas and annotations have no effect");
    lexer_.skip_line();
  }

  void keyword_statement(const Token& word) {
    if (is_one_of(word.text, {"ctrl", "negctrl", "inv", "pow"})) return modified_call(word);
    if (word == "barrier" || word == "delay" || word == "nop") return idle(word);
    if (word == "if") return branch(word);
    if (word == "for") return for_loop(word);
    if (word == "while") return while_loop(word);
    if (word == "switch") return cases(word);
    if (word == "break" || word == "continue") return leave_loop(word);
    if (word == "let") return alias(word);
    if (word == "const") return constant();
    if (word == "creg" || is_type(word.text)) return variable(word);
    if (word == "box") {
      duration();
      return body();
    }
    if (is_one_of(word.text, {"measure", "reset", "return", "end"})) {
      if (gate_ != nullptr) fail(word.position, "a gate cannot contain {}", quote(word.text));
      if (word == "measure")
        measurement(word);
      else if (word == "reset")
        emit({Kind::reset, word.position, qubits()});
      else if (word == "return")
        return_value(word);
      else
        emit({Kind::end, word.position});
      return lexer_.expect(";");
    }
    if (is_one_of(word.text, {"include", "qubit", "qreg", "input", "output", "gate", "opaque", "def"})) {
      if (!in_global_scope()) fail(word.position, "{} is allowed only outside all blocks", quote(word.text));
      if (word == "include") return include();
      if (word == "input") return input();
      if (word == "output") return variable(lexer_.take());
      if (word == "def") return subroutine();
      return word == "gate" || word == "opaque" ? gate_definition(word) : qubit_register(word);
    }
    refuse(word);
  }

  [[noreturn]] void refuse(const Token& word) const {
    if (word == "extern") fail(word.position, "extern functions are not supported");
    if (is_one_of(word.text, {"cal", "defcal", "defcalgrammar"}))
      fail(word.position, "pulse calibrations ({}) are not supported", word.text);
    if (word == "OPENQASM") fail(word.position, "the version must come first in its file");
    if (gate_ != nullptr && word == gate_->name)
      fail(word.position, "{} calls itself; a gate cannot be recursive", quote(word.text));
    if (subroutines_.contains(word.text)) throw lexer_.unexpected("the subroutine's arguments in ( )");
    if (is_declared(word.text)) throw lexer_.unexpected("an assignment");
    if (lexer_.peek() == "[" || lexer_.peek() == "=") fail(word.position, "{} is not declared", quote(word.text));
    fail(word.position, "{} is not a gate that is standard or defined before here", quote(word.text));
  }

  /// A block or one statement, in a scope of its own.
  void body() {
    open_scope();
    lexer_.peek() == "{" ? block() : statement();
    close_scope();
  }

  void block() {
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (lexer_.peek().kind == Token::Kind::end) throw lexer_.unexpected("'}'");
      statement();
    }
  }

  void include() {
    const Token literal = lexer_.expect(Token::Kind::string, "a file's name in quotes");
    lexer_.expect(";");
    const std::string_view name = literal.text.substr(1, literal.text.size() - 2);
    if (name == "stdgates.inc") return;
    if (is_one_of(name, {"qelib1.inc", "hqslib1.inc", "hqslib1_dev.inc"})) {
      if (!has_version_) program_.version = 2;
      return;
    }
    if (!may_read_files_)
      fail(literal.position, "text that is not from a file can include only the standard libraries");
    if (++include_depth_ > limits::include_depth)
      fail(literal.position, "includes are nested over {} deep; does a file include itself?", limits::include_depth);
    const Lexer outer = std::exchange(lexer_, Lexer(program_.sources, read_included(literal.position, name)));
    file();
    lexer_ = outer;
    --include_depth_;
  }

  const Source& read_included(Position position, std::string_view name) {
    try {
      return program_.sources.read(std::filesystem::path(program_.sources.at(position).name).parent_path() / name);
    } catch (const InputError& error) {
      fail(position, "{}", error.what());
    }
  }

  // Declarations

  Token new_name() {
    const Token name = lexer_.expect(Token::Kind::name, "a name");
    // OpenQASM 2 reserves few words, and its files do use the others.
    if (is_one_of(name.text, {"measure", "reset", "barrier", "if", "gate", "opaque", "qreg", "creg", "include"}) ||
        (program_.version == 3 &&
         (is_type(name.text) ||
          is_one_of(name.text, {"else", "for", "while", "switch", "break", "continue", "return", "let", "const", "def",
                                "qubit", "ctrl", "negctrl", "inv", "true", "false"}))))
      fail(name.position, "{} is a reserved word", quote(name.text));
    return name;
  }

  /// Reads what follows `word` in "bit[2] c", "creg c[2]" and the like.
  std::pair<Type, Token> typed_name(const Token& word) {
    const bool size_last = word == "creg" || word == "qreg";
    if (!size_last && word != "qubit") {
      const Type declared = type(word);
      return {declared, new_name()};
    }
    const int most = word == "creg" ? limits::cells : limits::declared_qubits;
    const std::optional<int> size_first = size_last ? std::nullopt : size(most);
    const Token name = new_name();
    Type declared = Type::bits(size_last ? size(most) : size_first);
    if (word != "creg") declared.sort = Sort::qubits;
    return {declared, name};
  }

  void qubit_register(const Token& word) {
    const auto [declared, name] = typed_name(word);
    lexer_.expect(";");
    if (program_.qubit_registers.empty() && program_.qubits > 0)
      fail(word.position, "a program with physical qubits cannot declare any");
    if (declared.size > limits::declared_qubits - program_.qubits)
      fail(name.position, "the program declares more qubits than the limit of {}", limits::declared_qubits);
    declare(name, {.form = Form::range,
                   .sort = Sort::qubits,
                   .single = declared.single,
                   .a = program_.qubits,
                   .b = declared.size});
    program_.qubit_registers.push_back({name.text, program_.qubits, declared.size, name.position});
    program_.qubits += declared.size;
  }

  std::pair<Type, Token> classical_name(const Token& word) {
    if (word == "qubit" || word == "qreg") fail(word.position, "a classical type is needed here");
    return typed_name(word);
  }

  void variable(const Token& word) {
    const auto [declared, name] = classical_name(word);
    const int storage = allocate(name.position, declared);
    const Node meaning = node(storage);
    if (!in_global_scope()) emit({Kind::clear, name.position, meaning.a, meaning.b});
    if (lexer_.accept("=")) assigned_value(name.position, storage);
    lexer_.expect(";");
    declare(name, meaning);
    if (in_global_scope() && declared.sort == Sort::bits)
      program_.bit_registers.push_back({name.text, meaning.a, meaning.b, name.position});
  }

  void constant() {
    auto [declared, name] = classical_name(lexer_.take());
    lexer_.expect("=");
    Node meaning;
    if (declared.sort == Sort::array || declared.size > 64 || declared.size == 0) {
      const int storage = allocate(name.position, declared);
      assigned_value(name.position, storage);
      meaning = node(storage);
      meaning.writable = false;
    } else {
      if (declared.sort == Sort::bits) declared.zero.width = declared.size;
      meaning = node(add_cast(name.position, number(), declared.zero));
      if (meaning.form != Form::constant) fail(name.position, "the value of {} is not constant", quote(name.text));
    }
    lexer_.expect(";");
    declare(name, meaning);
  }

  void input() {
    const auto [declared, name] = classical_name(lexer_.take());
    lexer_.expect(";");
    if (declared.sort == Sort::array) fail(name.position, "arrays as inputs are not supported");
    Node meaning = node(allocate(name.position, declared));
    meaning.writable = false;
    declare(name, meaning);
    program_.inputs.push_back({name.text, meaning.a, meaning.b, name.position});
  }

  void alias(const Token& word) {
    const Token name = new_name();
    lexer_.expect("=");
    std::vector<int> parts;
    // Qiskit writes a register of loose bits as a set.
    const bool is_set = lexer_.accept("{");
    if (is_set) {
      list_until("}", [&] { parts.push_back(expression()); });
    } else {
      do parts.push_back(expression());
      while (lexer_.accept("++"));
    }
    lexer_.expect(";");
    if (parts.empty() || gate_ != nullptr) fail(word.position, "aliases that are empty or in a gate are not supported");
    Node whole = node(parts[0]);
    for (const int part : parts) {
      if (!node(part).has_members() || node(part).sort != whole.sort)
        fail(node(part).position, "an alias is made of qubits alone, of bits alone, or of arrays alone");
      whole.writable &= node(part).writable;
    }
    whole.single &= parts.size() == 1 && !is_set;
    whole.form = Form::join;
    whole.b = add_list(parts);
    emit({Kind::bind, name.position, program_.aliases, add(whole)});
    declare(name, {.form = Form::alias,
                   .sort = whole.sort,
                   .single = whole.single,
                   .writable = whole.writable,
                   .a = program_.aliases++});
  }

  // Assignments and measurements

  void assignment(const Token& name) {
    if (gate_ != nullptr) fail(name.position, "a gate cannot contain an assignment");
    const int target = indexed(name);
    check_writable(name.position, target);
    if (const std::optional<Operator> operation = compound_operator(lexer_.peek().text)) {
      const Position position = lexer_.take().position;
      const int operand = lexer_.accept("measure") ? measured(position, qubits()) : number();
      assign(name.position, target, add_operation(position, *operation, target, operand));
    } else {
      lexer_.expect("=");
      assigned_value(name.position, target);
    }
    lexer_.expect(";");
  }

  /// Reads what follows an equals sign.
  void assigned_value(Position position, int target) {
    if (lexer_.peek() == "measure") {
      const Position start = lexer_.take().position;
      measure_into(start, qubits(), target);
    } else if (node(target).sort == Sort::array && lexer_.peek() == "{") {
      assign(position, target, array_literal());
    } else {
      assign(position, target, expression());
    }
  }

  /// Its entries keep their own types.
  int array_literal() {
    const Position position = lexer_.take().position;
    std::vector<int> entries;
    list_until("}", [&] { entries.push_back(number()); });
    std::uint16_t depth = 0;
    for (const int entry : entries) depth = std::max(depth, node(entry).depth);
    return add({.form = Form::values,
                .sort = Sort::array,
                .single = false,
                .depth = depth,
                .position = position,
                .b = add_list(entries)});
  }

  void measurement(const Token& word) {
    const int source = qubits();
    measure_into(word.position, source, lexer_.accept("->") ? indexed(lexer_.expect(Token::Kind::name, "a bit")) : -1);
  }

  void measure_into(Position position, int source, int target) {
    if (gate_ != nullptr) fail(position, "a gate cannot contain 'measure'");
    if (target >= 0) check_writable(position, target);
    if (target >= 0 && node(target).sort != Sort::bits) return assign(position, target, measured(position, source));
    emit({Kind::measure, position, source, target});
    record_measurement();
  }

  /// New bits with the outcomes.
  int measured(Position position, int source) {
    const Node given = node(source);
    if (!given.single && (given.b < 0 || (given.form != Form::range && given.form != Form::alias)))
      fail(position, "measuring a slice into anything but bits is not supported");
    const int bits = allocate(position, Type::bits(given.single ? 1 : given.b));
    measure_into(position, source, bits);
    return bits;
  }

  // Gates

  void add_gate(const GateDefinition& gate) {
    gates_[gate.name] = static_cast<int>(program_.gates.size());
    program_.gates.push_back(gate);
  }

  void check_undefined(const Token& name) const {
    const auto found = gates_.find(name.text);
    if (subroutines_.contains(name.text) || (found != gates_.end() && program_.gates[found->second].body >= 0))
      fail(name.position, "{} is defined twice", quote(name.text));
  }

  void gate_definition(const Token& word) {
    const Token name = new_name();
    check_undefined(name);
    GateDefinition gate{.name = name.text, .first_cell = static_cast<int>(program_.cells.size())};
    open_scope();
    if (lexer_.accept("(")) {
      list_until(")", [&] {
        const Token angle = new_name();
        declare(angle, node(allocate(angle.position, {Sort::variable, Value::of_real(0)})));
        ++gate.angles;
      });
    }
    // Qiskit writes a global phase as a gate without qubits.
    while (lexer_.peek() != "{" && (gate.qubits == 0 || lexer_.accept(","))) {
      const Token qubit = new_name();
      const int cell = node(allocate(qubit.position, {Sort::variable, Value::of_integer(0)})).a;
      declare(qubit, {.form = Form::gate_qubit, .sort = Sort::qubits, .a = cell});
      ++gate.qubits;
    }

    if (word == "gate") {
      const int skip = emit({Kind::jump, word.position});
      gate.body = next_statement();
      gate.least_calls = 0;
      gate_ = &gate;
      block();
      gate_ = nullptr;
      emit({Kind::leave, name.position});
      land(skip);
      if (gate.depth > limits::nesting)
        fail(name.position, "gates are nested deeper than the limit of {}", limits::nesting);
      add_gate(gate);
    } else {
      lexer_.expect(";");
      // Libraries declare the standard gates so, and Qiskit its delay.
      if (!gates_.contains(name.text) && name != "delay") add_gate(gate);
    }
    close_scope();
  }

  void modified_call(Token word) {
    const Position position = word.position;
    std::vector<int> modifiers;
    for (; !gates_.contains(word.text); word = lexer_.expect(Token::Kind::name, "a gate")) {
      if (word == "inv") {
        modifiers.push_back(add_constant(word.position, Value::of_integer(-1)));
      } else if (word == "pow") {
        lexer_.expect("(");
        modifiers.push_back(angle());
        lexer_.expect(")");
      } else if (word == "ctrl" || word == "negctrl") {
        const bool counts = lexer_.accept("(");
        modifiers.insert(modifiers.end(), counts ? count(max_qubits) : 1, word == "ctrl" ? control : negative_control);
        if (counts) lexer_.expect(")");
      } else {
        refuse(word);
      }
      lexer_.expect("@");
    }
    gate_call(word, position, gates_.at(word.text), modifiers);
  }

  void gate_call(const Token& name, Position position, int number, std::span<const int> modifiers) {
    const GateDefinition& gate = program_.gates[number];
    if (gate.standard == nullptr && gate.body < 0)
      fail(name.position, "{} is opaque, so there is no telling what it does; give it a body", quote(name.text));
    arguments_.clear();
    if (lexer_.accept("(")) list_until(")", [&] { arguments_.push_back(angle()); });
    if (std::ssize(arguments_) != gate.angles)
      fail(name.position, "{} takes {}, not {}", quote(name.text), counted(gate.angles, "angle"), arguments_.size());
    duration();
    list_until(";", [&] {
      const int operand = qubits();
      const bool fixed = node(operand).form == Form::range && node(operand).single;
      arguments_.push_back(fixed ? ~node(operand).a : operand);
      if (fixed) drop(operand);
    });
    const auto wanted = gate.qubits + std::ranges::count_if(modifiers, [](int modifier) { return modifier < 0; });
    const auto given = std::ssize(arguments_) - gate.angles;
    // A phase may name qubits, to no effect.
    if (given != wanted && !(gate.qubits == 0 && given > wanted))
      fail(position, "{} takes {} here, not {}", quote(name.text), counted(wanted, "qubit"), given);
    emit({Kind::gate, position, number, add_list(arguments_), add_list(modifiers)});
    if (gate_ == nullptr) return;
    gate_->depth = std::max(gate_->depth, gate.depth + 1);
    if (scope_depth() == 1) gate_->least_calls += gate.least_calls;
  }

  /// Time does nothing to a state.
  void duration() {
    if (!lexer_.accept("[")) return;
    number();
    lexer_.expect("]");
  }

  void idle(const Token& word) {
    if (word == "delay" && lexer_.accept("(")) list_until(")", [&] { number(); });
    duration();
    list_until(";", [&] { drop(qubits()); });
  }

  // Control flow

  /// Makes a jump lead to the next statement.
  void land(int jump) { program_.statements[jump].a = next_statement(); }

  int parenthesized() {
    lexer_.expect("(");
    const int value = number();
    lexer_.expect(")");
    return value;
  }

  void branch(const Token& word) {
    std::vector<int> exits;
    bool has_else = false;
    do {
      const int skip = emit({Kind::jump_unless, word.position, -1, parenthesized()});
      body();
      has_else = lexer_.accept("else");
      if (has_else) exits.push_back(emit({Kind::jump, word.position}));
      land(skip);
    } while (has_else && lexer_.accept("if"));
    if (has_else) body();
    for (const int exit : exits) land(exit);
  }

  void cases(const Token& word) {
    const int selector = allocate(word.position, {Sort::variable, Value::of_integer(0)});
    assign(word.position, selector, parenthesized());
    lexer_.expect("{");
    std::vector<int> exits;
    while (lexer_.accept("case")) {
      std::vector<int> matches;
      do {
        const int differs = add_operation(word.position, Operator::unequal, selector, number());
        matches.push_back(emit({Kind::jump_unless, word.position, -1, differs}));
      } while (lexer_.accept(",") && lexer_.peek() != "{");
      const int skip = emit({Kind::jump, word.position});
      for (const int match : matches) land(match);
      body();
      exits.push_back(emit({Kind::jump, word.position}));
      land(skip);
    }
    if (lexer_.accept("default")) body();
    lexer_.expect("}");
    for (const int exit : exits) land(exit);
  }

  void loop_body(Position position, int start, int test) {
    loops_.push_back({start, {test}});
    body();
    emit({Kind::jump, position, start});
    for (const int exit : loops_.back().exits) land(exit);
    loops_.pop_back();
  }

  void while_loop(const Token& word) {
    const int start = next_statement();
    loop_body(word.position, start, emit({Kind::jump_unless, word.position, -1, parenthesized()}));
  }

  void for_loop(const Token& word) {
    const Position position = word.position;
    const Type integer{Sort::variable, Value::of_integer(0)};
    Token name = lexer_.expect(Token::Kind::name, "a type and a name");
    // Earlier versions of Qiskit wrote no type.
    const Type declared = lexer_.peek() == "in" ? integer : type(name);
    if (lexer_.peek() != "in") name = new_name();
    lexer_.expect("in");
    const int variable = allocate(name.position, declared);

    const auto whole = [&](int number) { return add_constant(position, Value::of_integer(number)); };
    int members = -1;
    std::array<int, 3> bounds{};
    if (lexer_.accept("[")) {
      bounds = range(number());
      if (bounds[2] < 0) throw lexer_.unexpected("the end of the range");
      lexer_.expect("]");
    } else {
      members = lexer_.peek() == "{" ? array_literal() : expression();
      if (node(members).sort == Sort::qubits) fail(node(members).position, "a loop runs over indices, not qubits");
      if (node(members).form == Form::values) members = stored(members, declared.zero);
      bounds = {whole(0), -1, add_operation(position, Operator::subtract, add_size(position, members), whole(1))};
    }
    if (bounds[1] < 0) bounds[1] = whole(1);
    const int counter = static_cast<int>(program_.cells.size());
    for (const int bound : bounds) assign(position, allocate(position, integer), bound);
    const int index = allocate(position, integer);

    const int start = emit({Kind::iterate, position, -1, counter, node(index).a});
    assign(position, variable, members < 0 ? index : add_index(position, Form::index, members, {&index, 1}, true));
    open_scope();
    declare(name, node(variable));
    loop_body(position, start, start);
    close_scope();
  }

  /// A new array with the values of a literal.
  int stored(int literal, const Value& model) {
    const Position position = node(literal).position;
    const int array = allocate(position, {Sort::array, model, program_.lists[node(literal).b], false});
    assign(position, array, literal);
    return array;
  }

  void leave_loop(const Token& word) {
    if (loops_.empty()) fail(word.position, "{} is not in a loop", quote(word.text));
    const int jump = emit({Kind::jump, word.position, loops_.back().start});
    if (word == "break") loops_.back().exits.push_back(jump);
    lexer_.expect(";");
  }

  void subroutine() {
    const Token name = new_name();
    check_undefined(name);
    gates_.erase(name.text);
    Subroutine& defined = subroutines_[name.text];
    const int skip = emit({Kind::jump, name.position});
    subroutine_ = &defined;
    open_scope();
    lexer_.expect("(");
    list_until(")", [&] {
      const auto [declared, argument] = typed_name(lexer_.take());
      defined.arguments.push_back(declared.sort != Sort::qubits ? allocate(argument.position, declared)
                                                                : add({.form = Form::alias,
                                                                       .sort = Sort::qubits,
                                                                       .single = declared.single,
                                                                       .a = program_.aliases++,
                                                                       .b = declared.size}));
      declare(argument, node(defined.arguments.back()));
    });
    if (lexer_.accept("->")) defined.result = allocate(name.position, defined.result_type.emplace(type(lexer_.take())));
    defined.body = next_statement();
    block();
    emit({Kind::leave, name.position, defined.result_type ? 1 : 0});
    close_scope();
    subroutine_ = nullptr;
    land(skip);
  }

  void return_value(const Token& word) {
    if (subroutine_ == nullptr) fail(word.position, "'return' is not in a subroutine");
    if (subroutine_->result_type) assigned_value(word.position, subroutine_->result);
    emit({Kind::leave, word.position});
  }

  bool may_read_files_, has_version_ = false;
  int include_depth_ = 0;
  std::unordered_map<std::string_view, int> gates_;
  std::vector<Loop> loops_;
  std::vector<int> arguments_;
};

}  // namespace

std::string Program::qubit_name(int qubit) const {
  for (const Declaration& declared : qubit_registers)
    if (qubit < declared.first + declared.size) return fmt::format("{}[{}]", declared.name, qubit - declared.first);
  return fmt::format("${}", qubit);
}

Value parse_constant(std::string text, std::string name) {
  Program program;
  Parser parser(program, program.sources.add(std::move(name), std::move(text)), false);
  return parser.parse_constant();
}

Program parse_file(const std::string& path) {
  Program program;
  Parser(program, program.sources.read(path), true).parse();
  return program;
}

Program parse_text(std::string text, std::string name) {
  Program program;
  Parser(program, program.sources.add(std::move(name), std::move(text)), false).parse();
  return program;
}

}  // namespace tessera::quantum::qasm
