#include <tessera/quantum/qasm/evaluator.hpp>

#include <algorithm>
#include <numeric>

namespace tessera::quantum::qasm {
namespace {

using Form = Node::Form;
using Sort = Node::Sort;

Value bit_value(bool one) { return Value::of(Value::Type::bits, 1, one ? 1 : 0); }

void check_sizes(std::size_t given, std::size_t wanted) {
  if (given != wanted) throw Fault("the size is {} where it must be {}", given, wanted);
}

}  // namespace

int member_at(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size) throw Fault("the index {} is out of range for a size of {}", index, size);
  return static_cast<int>(index < 0 ? index + size : index);
}

Evaluator::Evaluator(const Program& program, std::int64_t steps)
    : program_(&program), cells_(program.cells), budget_(steps), aliases_(program.aliases) {}

Evaluator::Selection::Selection(Evaluator& evaluator, int node) : stack_(evaluator.stack_), first_(stack_.size()) {
  evaluator.push_members(node);
  size_ = static_cast<int>(stack_.size() - first_);
}

void Evaluator::resolve(QubitSet qubits, QubitSet ones) {
  budget_.spend(limits::steps_of_outcome + std::ssize(waiting_));
  std::erase_if(waiting_, [&](int cell) {
    if (const int qubit = cells_[cell].unknown; qubit >= 0 && contains(qubits, qubit))
      cells_[cell] = bit_value(contains(ones, qubit));
    return cells_[cell].unknown < 0;
  });
}

Value Evaluator::read(int cell) {
  const Value& value = cells_[cell];
  if (value.unknown < 0 || value.is_real()) return value;
  awaited_ |= bit(value.unknown);
  return bit_value(false);
}

void Evaluator::write(int cell, const Value& value) {
  if (awaited_ != 0) return;
  if (value.unknown >= 0 && !value.is_real() && cells_[cell].unknown < 0) waiting_.push_back(cell);
  cells_[cell] = value;
}

Value Evaluator::value(int number) {
  const Node& part = node(number);
  budget_.spend(1);
  if (part.form == Form::constant) return part.value;
  if (part.form == Form::operation) return operation(part);
  if (part.form == Form::size) return Value::of_integer(Selection(*this, part.a).size());
  if (part.form == Form::cast) {
    const Value source = value(part.a);
    position_ = part.position;
    return source.like(part.value);
  }
  if (part.form == Form::range && part.single) return read(part.a);
  if (part.sort == Sort::variable) return read(Selection(*this, number)[0]);
  if (part.sort == Sort::bits) return register_value(number);

  const std::size_t first = stack_.size();
  const Value whole = push_bit_indices(part);
  std::uint64_t bits = 0;
  const int width = static_cast<int>(stack_.size() - first);
  for (int k = 0; k < width; ++k) bits |= (whole.bits >> stack_[first + k] & 1) << k;
  stack_.resize(first);
  return Value::of(Value::Type::bits, width, bits);
}

Value Evaluator::register_value(int number) {
  const Selection cells(*this, number);
  // Registers of OpenQASM 2, as pytket computes with them, are numbers whatever their sizes.
  const bool sized = cells.size() > 0 && cells.size() <= 64 && program_->version == 3;
  Value result =
      sized ? Value::of(Value::Type::bits, cells.size(), 0) : Value::of(Value::Type::unsigned_integer, 64, 0);
  for (int k = 0; k < cells.size(); ++k) {
    if (read(cells[k]).bits == 0) continue;
    if (k < 64)
      result.bits |= std::uint64_t{1} << k;
    else
      result.type = Value::Type::oversized;
  }
  return result;
}

Value Evaluator::operation(const Node& node) {
  const Value left = value(node.a);
  position_ = node.position;
  if (node.operation == Operator::logical_and && !left.truth()) return Value::of_bool(false);
  if (node.operation == Operator::logical_or && left.truth()) return Value::of_bool(true);
  const Value right = is_unary(node.operation) ? Value::of_integer(0) : value(node.b);
  position_ = node.position;
  if (left.unknown >= 0 || right.unknown >= 0) return linear_operation(node.operation, left, right);
  return apply(node.operation, left, right);
}

LinearAngle Evaluator::angle(const Value& value) const {
  if (value.unknown < 0) return {value.real()};
  return {std::bit_cast<double>(value.bits), terms_[value.unknown]};
}

Value Evaluator::parameter_value(int parameter) {
  Value result = Value::of_real(0);
  result.unknown = static_cast<int>(terms_.size());
  terms_.push_back({{parameter, 1}});
  return result;
}

Value Evaluator::linear_operation(Operator operation, const Value& left, const Value& right) {
  const LinearAngle a = angle(left), b = angle(right);
  // The derivatives by each operand. Asking for the real of an unknown throws, as it should where they are not
  // constant.
  std::pair<double, double> slopes;
  switch (operation) {
    case Operator::add:
      slopes = {1, 1};
      break;
    case Operator::subtract:
      slopes = {1, -1};
      break;
    case Operator::negate:
      slopes = {-1, 0};
      break;
    case Operator::multiply:
      slopes = left.unknown >= 0 ? std::pair(right.real(), 0.0) : std::pair(0.0, left.real());
      break;
    case Operator::divide:
      slopes = {1 / right.real(), 0};
      break;
    default:
      return Value::of_real(left.real() + right.real());
  }
  std::vector<Term> sum;
  for (const Term& term : a.terms) sum.push_back({term.parameter, slopes.first * term.slope});
  for (const Term& term : b.terms) {
    budget_.spend(std::ssize(sum));
    const auto same = std::ranges::find(sum, term.parameter, &Term::parameter);
    (same != sum.end() ? *same : sum.emplace_back(Term{term.parameter, 0})).slope += slopes.second * term.slope;
  }
  // Terms are kept until the end, so their memory counts too.
  budget_.spend(10 + 2 * std::ssize(sum));
  Value result = apply(operation, Value::of_real(a.offset), Value::of_real(b.offset));
  result.unknown = static_cast<int>(terms_.size());
  terms_.push_back(std::move(sum));
  return result;
}

void Evaluator::push_indices(const Node& node, std::int64_t size) {
  const std::span<const int> given = program_->list(node.b);
  const auto integer = [&](int number) {
    const Value index = value(number);
    position_ = this->node(number).position;
    return index.integer();
  };
  if (node.form == Form::index) {
    for (const int number : given) stack_.push_back(member_at(integer(number), size));
    return;
  }
  const std::int64_t step = given[1] < 0 ? 1 : std::clamp(integer(given[1]), -size - 1, size + 1);
  if (step == 0) throw Fault("the step of a slice cannot be 0");
  const auto end = [&](int number, bool low) {
    return number < 0 ? (low ? 0 : size - 1) : member_at(integer(number), size);
  };
  const std::int64_t start = end(given[0], step > 0), stop = end(given[2], step < 0);
  budget_.spend(std::abs((stop - start) / step));
  for (std::int64_t k = start; k >= 0 && k < size && (step > 0 ? k <= stop : k >= stop); k += step) stack_.push_back(k);
}

Value Evaluator::push_bit_indices(const Node& node) {
  const Value whole = value(node.a);
  position_ = node.position;
  if (whole.is_real()) throw Fault("a float has no bits to index");
  const std::size_t first = stack_.size();
  push_indices(node, whole.width);
  if (stack_.size() == first || stack_.size() > first + 64) throw Fault("a slice of a number must have 1 to 64 bits");
  return whole;
}

void Evaluator::push_members(int number) {
  const Node& part = node(number);
  const std::size_t first = stack_.size();
  if (part.form == Form::range) {
    stack_.resize(first + part.b);
    std::iota(stack_.begin() + first, stack_.end(), part.a);
  } else if (part.form == Form::alias) {
    stack_.insert(stack_.end(), aliases_[part.a].begin(), aliases_[part.a].end());
  } else if (part.form == Form::gate_qubit) {
    stack_.push_back(static_cast<int>(cells_[part.a].bits));
  } else if (part.form == Form::join) {
    for (const int piece : program_->list(part.b)) push_members(piece);
  } else if (const Node& base = node(part.a); base.form == Form::range) {
    push_indices(part, base.b);
    for (int& member : std::span(stack_).subspan(first)) member += base.a;
  } else if (base.form == Form::alias) {
    push_indices(part, std::ssize(aliases_[base.a]));
    for (int& member : std::span(stack_).subspan(first)) member = aliases_[base.a][member];
  } else {
    push_members(part.a);
    const std::size_t middle = stack_.size();
    push_indices(part, middle - first);
    for (int& member : std::span(stack_).subspan(middle)) member = stack_[first + member];
    stack_.erase(stack_.begin() + first, stack_.begin() + middle);
  }
  budget_.spend(stack_.size() - first);
  if (stack_.size() > 4 * limits::cells) throw Fault("this names more than {} bits or qubits", 4 * limits::cells);
}

void Evaluator::store(int target, const Value& given) {
  const Node& place = node(target);
  const Position position = position_;
  if (place.sort == Sort::variable) {
    const int cell = place.form == Form::range ? place.a : Selection(*this, target)[0];
    position_ = position;
    return write(cell, given.like(cells_[cell]));
  }
  const auto bits_for = [&](std::size_t size) {
    position_ = position;
    if (given.type == Value::Type::bits) check_sizes(given.width, size);
    return given.is_real() ? given.integer() : given.like(Value::of(Value::Type::bits, 64, 0)).bits;
  };
  if (place.sort == Sort::bits) {
    const Selection cells(*this, target);
    const std::uint64_t bits = bits_for(cells.size());
    for (int k = 0; k < cells.size(); ++k) write(cells[k], bit_value(k < 64 && (bits >> k & 1) != 0));
    return;
  }
  const std::size_t first = stack_.size();
  Value whole = push_bit_indices(place);
  std::uint64_t bits = bits_for(stack_.size() - first);
  for (const int index : std::span(stack_).subspan(first)) {
    whole.bits = (whole.bits & ~(std::uint64_t{1} << index)) | (bits & 1) << index;
    bits >>= 1;
  }
  stack_.resize(first);
  store(place.a, whole);
}

void Evaluator::assign(int target, int source) {
  const Position position = position_;
  const Sort sort = node(target).sort;
  if (node(target).has_members() && node(source).sort == sort) {
    // Bits are copied without reading them, so their outcomes can stay open.
    std::vector<Value> values;
    if (node(source).form == Form::values) {
      for (const int entry : program_->list(node(source).b)) values.push_back(value(entry));
    } else {
      const Selection from(*this, source);
      for (int k = 0; k < from.size(); ++k) values.push_back(cells_[from[k]]);
    }
    const Selection to(*this, target);
    position_ = position;
    if (sort == Sort::bits && program_->version == 2) values.resize(to.size(), bit_value(false));
    check_sizes(values.size(), to.size());
    for (int k = 0; k < to.size(); ++k) write(to[k], sort == Sort::bits ? values[k] : values[k].like(cells_[to[k]]));
    return;
  }
  const Value given = value(source);
  position_ = position;
  store(target, given);
}

void Evaluator::bind(int alias, int source, int size) {
  const Position position = position_;
  const Selection members(*this, source);
  position_ = position;
  if (size >= 0) check_sizes(members.size(), size);
  aliases_[alias].assign(stack_.end() - members.size(), stack_.end());
}

}  // namespace tessera::quantum::qasm
