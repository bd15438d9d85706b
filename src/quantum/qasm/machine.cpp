#include <tessera/quantum/qasm/machine.hpp>
#include <tessera/quantum/qasm/power.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

namespace tessera::quantum::qasm {
namespace {

using Kind = Statement::Kind;

}  // namespace

Machine::Machine(const Program& program, const MachineOptions& options)
    : Evaluator(program, options.max_steps),
      qubits_(options.qubits),
      known_zero_(options.starts_at_zero ? ~QubitSet{0} : 0) {
  set_inputs(options);
}

void Machine::set_inputs(const MachineOptions& options) {
  std::vector<std::string_view> names;
  std::size_t given = 0;
  for (const Declaration& input : program_->inputs) {
    names.push_back(input.name);
    given += options.inputs.count(input.name);
  }
  if (given < options.inputs.size())
    for (const auto& [name, text] : options.inputs)
      if (std::ranges::count(names, name) == 0)
        throw InputError("{} has no input {}; it has {}", program_->sources.at(0).name, quote(name),
                         names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));

  for (const Declaration& input : program_->inputs) {
    position_ = input.position;
    const Value::Type type = input.size == 1 ? cells_[input.first].type : Value::Type::bits;
    if (const auto found = options.inputs.find(input.name); found != options.inputs.end()) {
      set_input(input, found->second);
    } else if (options.keep_parameters && (type == Value::Type::real || type == Value::Type::angle)) {
      cells_[input.first] = parameter_value(static_cast<int>(parameters_.size()));
      parameters_.push_back(input.name);
    } else {
      throw error(fmt::format("the input {0} has no value; give one as {0}=VALUE", input.name));
    }
  }
}

void Machine::set_input(const Declaration& input, const std::string& text) try {
  if (input.size == 0 || cells_[input.first].type == Value::Type::bits) {
    const Value bits = parse_bits(text);
    if (std::ssize(text) - std::ranges::count(text, '_') != input.size)
      throw Fault("it needs {}", counted(input.size, "bit"));
    for (int k = 0; k < std::min(input.size, 64); ++k) cells_[input.first + k].bits = bits.bits >> k & 1;
    return;
  }
  const Value given = parse_constant(text, fmt::format("input {}", input.name));
  Value& cell = cells_[input.first];
  cell = given.like(cell);
  if (!std::isfinite(given.real()) || (cell.type != Value::Type::angle && cell.real() != given.real()))
    throw Fault("its type has no such value");
} catch (const Fault& fault) {
  throw error(fmt::format("the input {} cannot be {}: {}", input.name, quote(text), fault.what()));
}

Operation Machine::next() {
  while (true) {
    const Statement& statement = program_->statements[next_statement_];
    position_ = statement.position;
    Operation operation{Operation::Kind::measure};
    int following = next_statement_ + 1;
    try {
      budget_.spend(1);
      switch (statement.kind) {
        case Kind::end:
          return {Operation::Kind::end};
        case Kind::gate:
          operation = instruction(statement);
          break;
        case Kind::measure:
          operation = measure(statement);
          break;
        case Kind::reset:
          operation = reset(statement);
          break;
        default:
          following = classical(next_statement_);
      }
    } catch (const InputError& fault) {
      // Until the outcome is known, the values that led here are made up.
      if (awaited_ == 0) throw error(fault.what());
      stack_.clear();
    }
    position_ = statement.position;
    if (awaited_ != 0) return {Operation::Kind::await, std::exchange(awaited_, 0)};
    if (broadcast_index_ == 0) next_statement_ = following;
    if (operation.qubits != 0 || operation.kind == Operation::Kind::gates) return operation;
  }
}

void Machine::resolve(QubitSet qubits, QubitSet ones) try {
  Evaluator::resolve(qubits, ones);
} catch (const Fault& fault) {
  throw error(fault.what());
}

int Machine::classical(int number) {
  const Statement& statement = program_->statements[number];
  switch (statement.kind) {
    case Kind::assign:
      assign(statement.a, statement.b);
      break;
    case Kind::bind:
      bind(statement.a, statement.b, statement.c);
      break;
    case Kind::clear:
      budget_.spend(statement.b);
      std::copy_n(program_->cells.begin() + statement.a, statement.b, cells_.begin() + statement.a);
      break;
    case Kind::jump:
      return statement.a;
    case Kind::jump_unless:
      return value(statement.b).truth() ? number + 1 : statement.a;
    case Kind::iterate:
      return iterate(statement, number + 1);
    case Kind::call:
      returns_.push_back(number + 1);
      return statement.a;
    default: {
      if (statement.a == 1) throw Fault("this subroutine ended without returning a value");
      const int caller = returns_.back();
      returns_.pop_back();
      return caller;
    }
  }
  return number + 1;
}

int Machine::iterate(const Statement& statement, int next) {
  const Value counter = cells_[statement.b], step = cells_[statement.b + 1], stop = cells_[statement.b + 2];
  if (step.bits == 0) throw Fault("the step of a loop cannot be 0");
  if (step.integer() > 0 ? counter.integer() > stop.integer() : counter.integer() < stop.integer()) return statement.a;
  cells_[statement.c] = counter;
  cells_[statement.b] = apply(Operator::add, counter, step);
  return next;
}

int Machine::find_qubit(int qubit) const {
  const int found = static_cast<int>(std::ranges::find(qubits_, qubit) - qubits_.begin());
  return found == std::ssize(qubits_) || contains(known_zero_, found) ? -1 : found;
}

int Machine::use_qubit(int qubit) {
  if (qubit < std::ssize(qubits_) && qubits_[qubit] == qubit) return qubit;
  const int found = static_cast<int>(std::ranges::find(qubits_, qubit) - qubits_.begin());
  if (found == max_qubits) throw Fault("gates act on more than {} qubits, which no state can hold", max_qubits);
  if (found == std::ssize(qubits_)) qubits_.push_back(qubit);
  return found;
}

QubitSet Machine::check_distinct(std::size_t first) const {
  QubitSet set = 0;
  for (const int qubit : std::span(operands_).subspan(first)) {
    if (contains(set, qubit)) throw Fault("this gate has {} twice", program_->qubit_name(qubits_[qubit]));
    set |= bit(qubit);
  }
  return set;
}

Operation Machine::instruction(const Statement& statement) {
  gates_.clear();
  operands_.clear();
  int broadcast_size = -1;
  for (const int operand : program_->list(statement.b).subspan(program_->gates[statement.a].angles)) {
    if (operand < 0) {
      operands_.push_back(~operand);
      continue;
    }
    const Selection members(*this, operand);
    position_ = node(operand).position;
    if (!node(operand).single) {
      if (broadcast_size >= 0 && broadcast_size != members.size())
        throw Fault("this has {}, but an earlier register of the gate has {}", counted(members.size(), "qubit"),
                    broadcast_size);
      broadcast_size = members.size();
    }
    if (members.size() > 0) operands_.push_back(members[node(operand).single ? 0 : broadcast_index_]);
  }
  position_ = statement.position;
  if (broadcast_size == 0 || awaited_ != 0) return {Operation::Kind::gates};
  for (int& qubit : operands_) qubit = use_qubit(qubit);
  const QubitSet qubits = check_distinct(0);
  check_expansion(program_->gates[statement.a].least_calls);
  expand(statement, 0);
  if (awaited_ != 0) return {Operation::Kind::gates};
  known_zero_ &= ~qubits;
  if (broadcast_size > 0) broadcast_index_ = (broadcast_index_ + 1) % broadcast_size;
  return {Operation::Kind::gates, qubits};
}

void Machine::add_control(std::size_t first_gate, int qubit, bool value) {
  budget_.spend(gates_.size() - first_gate);
  for (Gate& gate : std::span(gates_).subspan(first_gate)) {
    gate.controls |= bit(qubit);
    if (value) gate.control_values |= bit(qubit);
  }
}

void Machine::expand(const Statement& call, std::size_t first) {
  const GateDefinition& gate = program_->gates[call.a];
  const std::span<const int> angles = program_->list(call.b).first(gate.angles), modifiers = program_->list(call.c);
  std::size_t own = first + std::ranges::count_if(modifiers, [](int modifier) { return modifier < 0; });
  const std::size_t first_gate = gates_.size();
  budget_.spend(limits::steps_of_gate + std::ssize(modifiers));
  if (gate.standard != nullptr) {
    std::array<LinearAngle, 4> values{};
    for (int k = 0; k < gate.angles; ++k) values[k] = angle(value(angles[k]));
    position_ = call.position;
    const int controls = gate.standard->controls;
    gate.standard->expand({std::span(values).first(gate.angles), std::span(operands_).subspan(own + controls), gates_});
    for (int k = 0; k < controls; ++k) add_control(first_gate, operands_[own + k], true);
    check_expansion(gates_.size());
  } else {
    expand_body(gate, angles, own);
  }
  for (auto modifier = modifiers.rbegin(); modifier != modifiers.rend() && awaited_ == 0; ++modifier) {
    if (*modifier < 0) {
      add_control(first_gate, operands_[--own], *modifier == control);
    } else {
      const Value exponent = value(*modifier);
      position_ = call.position;
      raise(gates_, first_gate, exponent.real(), budget_);
    }
  }
}

void Machine::expand_body(const GateDefinition& gate, std::span<const int> angles, std::size_t first) {
  budget_.spend(gate.qubits);
  for (int k = 0; k < gate.angles; ++k) write(gate.first_cell + k, value(angles[k]).like(Value::of_real(0)));
  for (int k = 0; k < gate.qubits; ++k) cells_[gate.first_cell + gate.angles + k].bits = operands_[first + k];
  const std::size_t inner = operands_.size();
  for (int number = gate.body; awaited_ == 0 && program_->statements[number].kind != Kind::leave;) {
    const Statement& statement = program_->statements[number];
    position_ = statement.position;
    budget_.spend(1);
    if (statement.kind != Kind::gate) {
      number = classical(number);
      continue;
    }
    for (const int operand : program_->list(statement.b).subspan(program_->gates[statement.a].angles))
      operands_.push_back(static_cast<int>(cells_[node(operand).a].bits));
    check_distinct(inner);
    expand(statement, inner);
    operands_.resize(inner);
    ++number;
  }
}

Operation Machine::measure(const Statement& statement) {
  const Selection qubits(*this, statement.a);
  std::optional<Selection> bits;
  if (statement.b >= 0) bits.emplace(static_cast<Evaluator&>(*this), statement.b);
  position_ = statement.position;
  if (bits && bits->size() != qubits.size())
    throw Fault("cannot measure {} into {}", counted(qubits.size(), "qubit"), counted(bits->size(), "bit"));
  QubitSet measured = 0;
  for (int k = 0; k < qubits.size(); ++k) {
    const int qubit = find_qubit(qubits[k]);
    if (qubit >= 0) measured |= bit(qubit);
    if (bits) write((*bits)[k], {Value::Type::bits, 1, qubit});
  }
  return {Operation::Kind::measure, measured};
}

Operation Machine::reset(const Statement& statement) {
  const Selection qubits(*this, statement.a);
  QubitSet changed = 0;
  for (int k = 0; k < qubits.size() && awaited_ == 0; ++k)
    if (const int qubit = find_qubit(qubits[k]); qubit >= 0) changed |= bit(qubit);
  known_zero_ |= changed;
  return {Operation::Kind::reset, changed};
}

std::vector<ResultBit> Machine::result() const {
  std::vector<ResultBit> bits;
  if (program_->measures)
    for (const Declaration& declared : program_->bit_registers)
      for (const Value& cell : std::span(cells_).subspan(declared.first, declared.size))
        bits.push_back({cell.unknown, cell.bits != 0});
  if (bits.empty())
    for (int qubit = 0; qubit < program_->qubits; ++qubit) bits.push_back({find_qubit(qubit), false});
  return bits;
}

std::vector<int> all_qubits(const Program& program) {
  if (program.qubits > max_qubits)
    throw InputError("{} declares {} qubits, and a state with all of them can have at most {}",
                     program.sources.at(0).name, program.qubits, max_qubits);
  std::vector<int> qubits(program.qubits);
  std::iota(qubits.begin(), qubits.end(), 0);
  return qubits;
}

Survey survey(const Program& program, const MachineOptions& options) {
  constexpr int attempts = 4;
  Survey found{options.qubits};
  std::mt19937_64 coins;
  bool depends_on_outcomes = true;
  for (int attempt = 0; attempt < attempts && std::exchange(depends_on_outcomes, false); ++attempt) {
    MachineOptions known = options;
    known.qubits = found.qubits;
    Machine machine(program, known);
    try {
      for (Operation next = machine.next(); next.kind != Operation::Kind::end; next = machine.next()) {
        if (next.kind == Operation::Kind::gates) found.gates += machine.gates().size();
        if (next.kind != Operation::Kind::await) continue;
        depends_on_outcomes = true;
        machine.resolve(next.qubits, coins());
      }
    } catch (const InputError&) {
      // The state may never give these outcomes.
      if (!std::exchange(depends_on_outcomes, false) && attempt == 0) throw;
    }
    found.qubits = machine.qubits();
  }
  std::ranges::sort(found.qubits);
  return found;
}

}  // namespace tessera::quantum::qasm
