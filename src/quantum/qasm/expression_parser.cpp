#include <tessera/quantum/qasm/evaluator.hpp>
#include <tessera/quantum/qasm/expression_parser.hpp>

#include <algorithm>
#include <numbers>

namespace tessera::quantum::qasm {
namespace {

using Form = Node::Form;
using Sort = Node::Sort;
using Kind = Statement::Kind;
using enum Operator;

struct Spelling {
  std::string_view name;
  Operator operation;
  int precedence = 0;
};

constexpr Spelling binary_operators[] = {
    {"*", multiply, 10},      {"/", divide, 10},      {"+", add, 9},        {"-", subtract, 9},    {"%", modulo, 10},
    {"<<", shift_left, 8},    {">>", shift_right, 8}, {"<", less, 7},       {"<=", less_equal, 7}, {">", greater, 7},
    {">=", greater_equal, 7}, {"==", equal, 6},       {"!=", unequal, 6},   {"&", bit_and, 5},     {"^", bit_xor, 4},
    {"|", bit_or, 3},         {"&&", logical_and, 2}, {"||", logical_or, 1}};

constexpr Spelling functions[] = {{"sin", Operator::sin},   {"cos", Operator::cos}, {"tan", Operator::tan},
                                  {"arcsin", arcsin},       {"asin", arcsin},       {"arccos", arccos},
                                  {"acos", arccos},         {"arctan", arctan},     {"atan", arctan},
                                  {"exp", Operator::exp},   {"log", Operator::log}, {"ln", Operator::log},
                                  {"sqrt", Operator::sqrt}, {"abs", Operator::abs}, {"floor", Operator::floor},
                                  {"ceiling", ceiling},     {"mod", modulo},        {"pow", power},
                                  {"popcount", popcount},   {"rotl", rotate_left},  {"rotr", rotate_right}};

const Spelling* find(std::span<const Spelling> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Spelling::name);
  return found == table.end() ? nullptr : &*found;
}

/// Gives a Fault its place.
template <class Work>
auto at(const Sources& sources, Position position, const Work& work) {
  try {
    return work();
  } catch (const Fault& fault) {
    throw sources.error(position, fault.what());
  }
}

}  // namespace

ExpressionParser::ExpressionParser(Program& program, const Source& file)
    : program_(program), lexer_(program.sources, file) {
  using std::numbers::e, std::numbers::pi;
  // Their scope is outside the file's, so a file may use the names for something else.
  for (const auto& [name, number] :
       {std::pair{"pi", pi}, {"π", pi}, {"tau", 2 * pi}, {"τ", 2 * pi}, {"euler", e}, {"ℇ", e}})
    symbols_[name] = {{.value = Value::of_real(number)}, -1};
  symbols_["true"] = {{.value = Value::of_bool(true)}, -1};
  symbols_["false"] = {{.value = Value::of_bool(false)}, -1};
}

ExpressionParser::Nesting::Nesting(ExpressionParser& parser) : depth_(parser.depth_) {
  if (++depth_ > limits::nesting)
    parser.fail(parser.lexer_.peek().position, "this is nested deeper than the limit of {}", limits::nesting);
}

void ExpressionParser::note(Position position, const char* text) {
  if (std::ranges::count(noted_, text) > 0) return;
  noted_.emplace_back(text);
  program_.notes.push_back(program_.sources.describe(position, text));
}

int ExpressionParser::add(const Node& node) {
  if (node.depth > limits::expression_depth)
    fail(node.position, "this expression has more operators in a row than the limit of {}", limits::expression_depth);
  program_.nodes.push_back(node);
  return static_cast<int>(program_.nodes.size()) - 1;
}

void ExpressionParser::drop(int number) {
  if (number + 1 == std::ssize(program_.nodes)) program_.nodes.pop_back();
}

int ExpressionParser::add_list(std::span<const int> entries) {
  if (entries.empty()) return 0;
  const int number = static_cast<int>(program_.lists.size());
  program_.lists.push_back(static_cast<int>(entries.size()));
  program_.lists.insert(program_.lists.end(), entries.begin(), entries.end());
  return number;
}

int ExpressionParser::add_operation(Position position, Operator operation, int left, int right) {
  const Node a = node(as_number(left)), b = right < 0 ? a : node(as_number(right));
  if (a.form != Form::constant || b.form != Form::constant)
    return add({.form = Form::operation,
                .operation = operation,
                .depth = static_cast<std::uint16_t>(std::max(a.depth, b.depth) + 1),
                .position = position,
                .a = left,
                .b = right});
  const Value value = at(program_.sources, position, [&] { return apply(operation, a.value, b.value); });
  if (in_angle_ && operation == divide && !value.is_real() && apply(modulo, a.value, b.value).truth())
    note(position, "OpenQASM 3 rounds a quotient of whole numbers towards 0; for a fraction write, say, 1.0 / 2");
  drop(right);
  drop(left);
  return add_constant(a.position, value);
}

int ExpressionParser::add_index(Position position, Form form, int base, std::span<const int> indices, bool single) {
  Node part = node(base);
  if (part.has_members() && part.single) fail(position, "this is a single bit or qubit, which has no index");
  if (part.sort == Sort::array && single)
    part.sort = Sort::variable;
  else if (!part.has_members())
    part.sort = Sort::number;
  part.single = single;
  if (single && part.form == Form::range && part.sort != Sort::number && node(indices[0]).form == Form::constant) {
    const Node index = node(indices[0]);
    part.a += at(program_.sources, index.position, [&] { return member_at(index.value.integer(), part.b); });
    part.b = 1;
    drop(indices[0]);
    drop(base);
    return add(part);
  }
  for (const int index : indices)
    if (index >= 0) part.depth = std::max(part.depth, node(index).depth);
  ++part.depth;
  part.form = form;
  part.a = base;
  part.b = add_list(indices);
  return add(part);
}

int ExpressionParser::emit(const Statement& statement) {
  program_.statements.push_back(statement);
  return next_statement() - 1;
}

int ExpressionParser::allocate(Position position, const Type& type) {
  const int first = static_cast<int>(program_.cells.size());
  if (type.size > limits::cells - first)
    fail(position, "the program has more bits and variables than the limit of {}", limits::cells);
  program_.cells.resize(first + type.size, type.zero);
  return add({.form = Form::range,
              .sort = type.sort,
              .single = type.single,
              .writable = true,
              .position = position,
              .a = first,
              .b = type.size});
}

void ExpressionParser::declare(const Token& name, const Node& meaning) {
  const int scope = scope_depth();
  std::optional<Symbol> previous;
  if (const auto found = symbols_.find(name.text); found != symbols_.end()) previous = found->second;
  if (previous && previous->scope == scope) fail(name.position, "{} is declared twice", quote(name.text));
  if (scope > 0) hidden_.emplace_back(name.text, previous);
  symbols_[name.text] = {meaning, scope};
}

void ExpressionParser::close_scope() {
  for (; hidden_.size() > scope_starts_.back(); hidden_.pop_back()) {
    if (const auto& [name, previous] = hidden_.back(); previous)
      symbols_[name] = *previous;
    else
      symbols_.erase(name);
  }
  scope_starts_.pop_back();
}

bool ExpressionParser::is_type(std::string_view word) {
  constexpr std::string_view types[] = {"bit",   "bool",     "int",     "uint",    "float",
                                        "angle", "duration", "stretch", "complex", "array"};
  return std::ranges::count(types, word) > 0;
}

std::optional<int> ExpressionParser::size(int most) {
  if (!lexer_.accept("[")) return {};
  const int result = count(most);
  lexer_.expect("]");
  return result;
}

int ExpressionParser::count(int most) {
  const Node given = node(number());
  if (given.form != Form::constant) fail(given.position, "a size must be a constant");
  const std::int64_t size = at(program_.sources, given.position, [&] { return given.value.integer(); });
  if (size < 0 || size > most) fail(given.position, "the size {} is negative or over the limit of {}", size, most);
  return static_cast<int>(size);
}

ExpressionParser::Type ExpressionParser::type(const Token& word) {
  using enum Value::Type;
  const Nesting nesting(*this);
  if (word == "complex") fail(word.position, "complex numbers are not supported");
  if (word == "readonly" || word == "mutable") fail(word.position, "arrays as arguments are not supported");
  if (!is_type(word.text)) fail(word.position, "{} is not a type such as int, float or bit", quote(word.text));
  if (word == "array") {
    lexer_.expect("[");
    const Type entry = type(lexer_.take());
    lexer_.expect(",");
    const int entries = count(limits::cells);
    if (lexer_.peek() == "," || !entry.single) fail(word.position, "arrays of several dimensions are not supported");
    lexer_.expect("]");
    return {Sort::array, entry.zero, entries, false};
  }
  if (word == "bool") return {Sort::variable, Value::of_bool(false)};
  if (word == "duration") return {Sort::variable, Value::of_real(0)};
  if (word == "stretch") return {Sort::variable, parse_number("1dt")};
  const std::optional<int> given = size(limits::cells);
  if (word == "bit") return Type::bits(given);
  const int width = given.value_or(64);
  if (word == "float") return {Sort::variable, Value::of_real(0)};
  if (width < 1 || width > 64) fail(word.position, "{} is supported with 1 to 64 bits, not {}", word.text, width);
  return {Sort::variable, Value::of(word == "int"    ? signed_integer
                                    : word == "uint" ? unsigned_integer
                                                     : Value::Type::angle,
                                    width, 0)};
}

int ExpressionParser::as_number(int expression) const {
  const Node& given = node(expression);
  if (given.sort == Sort::qubits) fail(given.position, "a qubit has no value; measure it into a bit");
  if (given.sort == Sort::array) fail(given.position, "an array has no single value; give an index");
  return expression;
}

int ExpressionParser::angle() {
  in_angle_ = true;
  const int result = number();
  in_angle_ = false;
  return result;
}

int ExpressionParser::qubits() {
  if (lexer_.peek().kind == Token::Kind::physical_qubit) return physical_qubit(lexer_.take());
  const Token name = lexer_.expect(Token::Kind::name, "a qubit");
  const int result = indexed(name);
  if (node(result).sort != Sort::qubits) fail(name.position, "{} is not a qubit", quote(name.text));
  return result;
}

int ExpressionParser::physical_qubit(const Token& token) {
  const std::string_view digits = token.text.substr(1);
  const bool valid = !digits.empty() && digits.size() < 9 && digits.find_first_not_of("0123456789") == digits.npos;
  const int qubit = valid ? static_cast<int>(parse_number(digits).integer()) : limits::declared_qubits;
  if (qubit >= limits::declared_qubits)
    fail(token.position, "{} is not a physical qubit from $0 to ${}", quote(token.text), limits::declared_qubits - 1);
  if (gate_ != nullptr) fail(token.position, "a gate can act only on its own qubits");
  if (!program_.qubit_registers.empty())
    fail(token.position, "a program with declared qubits cannot use physical ones");
  program_.qubits = std::max(program_.qubits, qubit + 1);
  return add({.form = Form::range, .sort = Sort::qubits, .position = token.position, .a = qubit, .b = 1});
}

int ExpressionParser::expression() { return binary(1); }

int ExpressionParser::binary(int least_precedence) {
  int left = unary();
  while (lexer_.peek() != "]" && lexer_.peek() != ")" && lexer_.peek() != ",") {
    const Spelling* symbol = find(binary_operators, lexer_.peek().text);
    if (symbol == nullptr || symbol->precedence < least_precedence) break;
    const Position position = lexer_.take().position;
    // Any calls on the right of && or || must be skipped with it.
    const bool logical = symbol->operation == logical_and || symbol->operation == logical_or;
    const int skip = logical ? emit({Kind::jump_unless, position}) : -1;
    const int right = binary(symbol->precedence + 1);
    if (logical && next_statement() == skip + 1) {
      program_.statements.pop_back();
    } else if (logical) {
      const int decided = add(node(as_number(left)));
      const int needed = symbol->operation == logical_and ? decided : add_operation(position, logical_not, decided);
      program_.statements[skip] = {Kind::jump_unless, position, next_statement(), needed};
    }
    left = add_operation(position, symbol->operation, left, right);
  }
  return left;
}

int ExpressionParser::unary() {
  const Nesting nesting(*this);
  const Position position = lexer_.peek().position;
  if (lexer_.accept("-")) return add_operation(position, negate, unary());
  if (lexer_.accept("!")) return add_operation(position, logical_not, unary());
  if (lexer_.accept("~")) return add_operation(position, bit_not, unary());
  if (lexer_.accept("+")) return as_number(unary());
  const int base = indices(primary());
  if (lexer_.peek() != "**" && !(in_angle_ && program_.version == 2 && lexer_.peek() == "^")) return base;
  const Position operator_position = lexer_.take().position;
  return add_operation(operator_position, power, base, unary());
}

int ExpressionParser::primary() {
  if (lexer_.accept("(")) {
    const int inner = expression();
    lexer_.expect(")");
    return inner;
  }
  if (lexer_.peek().kind == Token::Kind::symbol || lexer_.peek().kind == Token::Kind::end)
    throw lexer_.unexpected("a value");
  const Token token = lexer_.take();
  if (token.kind == Token::Kind::physical_qubit) return physical_qubit(token);
  if (token.kind != Token::Kind::name) {
    return add_constant(token.position, at(program_.sources, token.position, [&] {
                          if (token.kind == Token::Kind::string)
                            return parse_bits(token.text.substr(1, token.text.size() - 2));
                          const Value value = parse_number(token.text);
                          return in_angle_ && program_.version == 2 ? Value::of_real(value.real()) : value;
                        }));
  }
  if (lexer_.peek() == "(" && subroutines_.contains(token.text)) {
    const int result = call(token);
    if (result < 0) fail(token.position, "{} returns no value", quote(token.text));
    return result;
  }
  if (lexer_.peek() != "(" && (lexer_.peek() != "[" || is_declared(token.text))) return named(token);
  if (is_type(token.text)) return cast(token);
  return lexer_.peek() == "(" ? function(token) : named(token);
}

int ExpressionParser::named(const Token& name) {
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end())
    fail(name.position, "{} {}", quote(name.text),
         name == "measure" ? "must be assigned to a bit first" : "is not declared");
  Node use = found->second.meaning;
  if (gate_ != nullptr && use.sort == Sort::qubits && use.form != Form::gate_qubit)
    fail(name.position, "a gate can act only on its own qubits, and {} is not one", quote(name.text));
  use.position = name.position;
  return add(use);
}

int ExpressionParser::indexed(const Token& name) { return indices(named(name)); }

int ExpressionParser::indices(int base) {
  while (lexer_.peek() == "[") {
    const Position position = lexer_.take().position;
    if (lexer_.accept("{")) {
      std::vector<int> set;
      list_until("}", [&] { set.push_back(number()); });
      base = add_index(position, Form::index, base, set, false);
    } else if (const int start = lexer_.peek() == ":" ? -1 : number(); lexer_.peek() == ":") {
      base = add_index(position, Form::slice, base, range(start), false);
    } else {
      base = add_index(position, Form::index, base, {&start, 1}, true);
    }
    if (lexer_.peek() == ",") fail(lexer_.peek().position, "arrays of several dimensions are not supported");
    lexer_.expect("]");
  }
  return base;
}

std::array<int, 3> ExpressionParser::range(int start) {
  const auto part = [&] { return lexer_.peek() == "]" || lexer_.peek() == ":" ? -1 : number(); };
  lexer_.expect(":");
  const int second = part();
  if (!lexer_.accept(":")) return {start, -1, second};
  return {start, second, part()};
}

int ExpressionParser::cast(const Token& word) {
  Type target = type(word);
  if (target.sort == Sort::array || target.size < 1 || target.size > 64)
    fail(word.position, "casts to arrays, and to bits other than 1 to 64, are not supported");
  if (target.sort == Sort::bits) target.zero.width = target.size;
  lexer_.expect("(");
  const int source = number();
  lexer_.expect(")");
  return add_cast(word.position, source, target.zero);
}

int ExpressionParser::add_cast(Position position, int source, const Value& model) {
  const Node given = node(source);
  if (given.form == Form::constant)
    return add_constant(position, at(program_.sources, position, [&] { return given.value.like(model); }));
  return add({.form = Form::cast,
              .depth = static_cast<std::uint16_t>(given.depth + 1),
              .position = position,
              .a = source,
              .value = model});
}

int ExpressionParser::add_size(Position position, int members) {
  const Node given = node(members);
  if (!given.has_members()) fail(given.position, "this is not an array or a register");
  if (given.form == Form::range) return add_constant(position, Value::of_integer(given.b));
  return add(
      {.form = Form::size, .depth = static_cast<std::uint16_t>(given.depth + 1), .position = position, .a = members});
}

int ExpressionParser::function(const Token& name) {
  if (name == "durationof") fail(name.position, "durationof is not supported");
  const Spelling* known = find(functions, name.text);
  if (known == nullptr && name != "sizeof")
    fail(name.position, "{} is not a function or a subroutine that is defined before here", quote(name.text));
  std::vector<int> arguments;
  lexer_.expect("(");
  list_until(")", [&] { arguments.push_back(expression()); });
  const std::size_t wanted = known == nullptr || is_unary(known->operation) ? 1 : 2;
  if (arguments.size() != wanted)
    fail(name.position, "{} takes {}, not {}", name.text, counted(wanted, "argument"), arguments.size());
  if (known == nullptr) return add_size(name.position, arguments[0]);
  return add_operation(name.position, known->operation, arguments[0], wanted == 2 ? arguments[1] : -1);
}

int ExpressionParser::call(const Token& name) {
  const Subroutine& callee = subroutines_.at(name.text);
  if (&callee == subroutine_) fail(name.position, "{} calls itself; recursion is not supported", quote(name.text));
  if (gate_ != nullptr) fail(name.position, "calls of subroutines in a gate are not supported");
  std::vector<int> given;
  lexer_.expect("(");
  list_until(")", [&] { given.push_back(expression()); });
  if (given.size() != callee.arguments.size())
    fail(name.position, "{} takes {}, not {}", quote(name.text), counted(callee.arguments.size(), "argument"),
         given.size());
  for (std::size_t k = 0; k < given.size(); ++k) {
    const Node argument = node(callee.arguments[k]), value = node(given[k]);
    if (argument.sort != Sort::qubits)
      assign(value.position, callee.arguments[k], given[k]);
    else if (value.sort == Sort::qubits)
      emit({Kind::bind, value.position, argument.a, given[k], argument.b});
    else
      fail(value.position, "{} takes qubits here", quote(name.text));
  }
  emit({Kind::call, name.position, callee.body});
  if (callee.measures) record_measurement();
  if (!callee.result_type) return -1;
  // The expression may call the subroutine again.
  const int copy = allocate(name.position, *callee.result_type);
  assign(name.position, copy, callee.result);
  return add(node(copy));
}

void ExpressionParser::check_writable(Position position, int target) const {
  if (!node(target).writable) fail(position, "cannot assign to a constant, an input or a qubit");
}

void ExpressionParser::assign(Position position, int target, int source) {
  check_writable(position, target);
  if (node(target).sort != Sort::array)
    as_number(source);
  else if (node(source).sort != Sort::array)
    fail(position, "only an array can be assigned to an array");
  emit({Kind::assign, position, target, source});
}

std::optional<Operator> ExpressionParser::compound_operator(std::string_view symbol) {
  if (!symbol.ends_with('=')) return {};
  if (symbol == "**=") return power;
  const Spelling* found = find(binary_operators, symbol.substr(0, symbol.size() - 1));
  if (found == nullptr || found->operation >= equal) return {};
  return found->operation;
}

}  // namespace tessera::quantum::qasm
