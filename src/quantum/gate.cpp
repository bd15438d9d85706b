#include <tessera/quantum/gate.hpp>

#include <algorithm>

namespace tessera::quantum {

Angle parameter(int number) {
  if (number < 0) throw InputError("parameters are numbered from 0, so there is none numbered {}", number);
  Angle angle;
  angle.slope = 1;
  angle.parameter = number;
  return angle;
}

QubitSet Gate::targets() const {
  if (const auto* single = std::get_if<Single>(&action)) return bit(single->qubit);
  if (const auto* swap = std::get_if<Swap>(&action)) return bit(swap->first) | bit(swap->second);
  if (const auto* rotation = std::get_if<Rotation>(&action)) return rotation->axis.qubits();
  QubitSet set = 0;
  for (const int qubit : std::get<SharedTable>(action)->targets) set |= bit(qubit);
  return set;
}

Gate Gate::controlled(int qubit, bool value) const {
  Gate gate = *this;
  gate.controls = with_qubit(qubits(), qubit) & ~targets();
  if (value) gate.control_values |= bit(qubit);
  return gate;
}

Gate Gate::adjoint() const {
  Gate gate = *this;
  if (auto* single = std::get_if<Single>(&gate.action)) {
    single->matrix = quantum::adjoint(single->matrix);
  } else if (auto* rotation = std::get_if<Rotation>(&gate.action)) {
    rotation->angle = -1 * rotation->angle;
  } else if (auto* shared = std::get_if<SharedTable>(&gate.action)) {
    Table table = **shared;
    const std::size_t size = bit(static_cast<int>(table.targets.size()));
    for (std::size_t i = 0; i < table.entries.size(); ++i)
      table.entries[i] = std::conj((*shared)->entries[table.diagonal ? i : i % size * size + i / size]);
    *shared = std::make_shared<const Table>(std::move(table));
  }
  return gate;
}

Gate Gate::conjugate(int offset) const {
  Gate gate{action, controls << offset, control_values << offset};
  if (auto* single = std::get_if<Single>(&gate.action)) {
    *single = {single->qubit + offset, Matrix2::from([&](int i, int j) { return std::conj(single->matrix[i][j]); })};
  } else if (auto* swap = std::get_if<Swap>(&gate.action)) {
    *swap = {swap->first + offset, swap->second + offset};
  } else if (auto* rotation = std::get_if<Rotation>(&gate.action)) {
    const auto [x, z] = rotation->axis;
    const bool imaginary_axis = count(x & z) % 2 != 0;
    *rotation = {{x << offset, z << offset}, (imaginary_axis ? 1 : -1) * rotation->angle};
  } else {
    Table table = *std::get<SharedTable>(action);
    for (int& qubit : table.targets) qubit += offset;
    for (Amplitude& entry : table.entries) entry = std::conj(entry);
    gate.action = std::make_shared<const Table>(std::move(table));
  }
  return gate;
}

Gate Gate::bound(std::span<const double> parameters) const {
  Gate gate = *this;
  if (!is_parametric()) return gate;
  Angle& angle = std::get<Rotation>(gate.action).angle;
  const auto [offset, slope, number] = angle;
  if (number >= std::ssize(parameters))
    throw InputError("a gate uses parameter {}, but {} values were given", number, parameters.size());
  angle = offset + slope * parameters[number];
  if (!std::isfinite(angle.offset))
    throw InputError("parameter {} is {}, which does not give a finite angle", number, parameters[number]);
  return gate;
}

}  // namespace tessera::quantum
