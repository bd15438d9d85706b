#include <tessera/quantum/checks.hpp>

namespace tessera::quantum::detail {
namespace {

bool negligible(Amplitude error) { return std::norm(error) <= unitarity_tolerance * unitarity_tolerance; }

/// `entry(row, column)` gives the matrix.
template <class Entry>
void require_orthonormal_rows(std::size_t size, const Entry& entry) {
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t other = 0; other <= row; ++other) {
      Amplitude error = row == other ? -1 : 0;
      for (std::size_t k = 0; k < size; ++k) error += entry(row, k) * std::conj(entry(other, k));
      if (!negligible(error))
        throw InputError("the matrix is not unitary: entry ({}, {}) of U U^dagger is off by {:.3g}, over {}", row,
                         other, std::abs(error), unitarity_tolerance);
    }
  }
}

/// Returns the number of basis states of the targets.
std::size_t checked_size(const Gate::Table& table) {
  const auto& [targets, entries, diagonal] = table;
  if (targets.empty()) throw InputError("a matrix needs at least one target");
  const std::size_t size = bit(count(checked_set(targets)));
  if (!diagonal && std::ssize(targets) > max_dense_targets)
    throw InputError("a dense matrix has {} targets, over the limit of {}", targets.size(), max_dense_targets);
  if (const std::size_t needed = diagonal ? size : size * size; entries.size() != needed)
    throw InputError("a {} on {} targets needs {} entries, not {}", diagonal ? "diagonal" : "matrix", targets.size(),
                     needed, entries.size());
  return size;
}

/// Freivalds' test: whether U^dagger U leaves one vector without any pattern as it is.
bool passes_probe(std::span<const Amplitude> entries, std::size_t size) {
  std::vector<Amplitude> probe(size), back(size);
  for (std::size_t k = 0; k < size; ++k) probe[k] = std::polar(1.0, static_cast<double>(k * k));
  for (std::size_t row = 0; row < size; ++row) {
    Amplitude image = 0;
    for (std::size_t k = 0; k < size; ++k) image += entries[row * size + k] * probe[k];
    for (std::size_t k = 0; k < size; ++k) back[k] += std::conj(entries[row * size + k]) * image;
  }
  for (std::size_t k = 0; k < size; ++k)
    if (!negligible(back[k] - probe[k])) return false;
  return true;
}

}  // namespace

QubitSet checked_set(std::span<const int> qubits) {
  QubitSet set = 0;
  for (const int qubit : qubits) set = with_qubit(set, qubit);
  return set;
}

void require_within(QubitSet set, int qubits) {
  if (set >> qubits != 0)
    throw InputError("qubit {} is not in the state, whose qubits are 0 to {}", std::bit_width(set) - 1, qubits - 1);
}

void require_finite(double angle) {
  if (!std::isfinite(angle)) throw InputError("a gate has the angle {}; angles must be finite", angle);
}

void require_probability(double value, const char* what) {
  if (!(value >= 0 && value <= 1)) throw InputError("{} is {}; it must be from 0 to 1", what, value);
}

void require_uniform(double value) {
  if (!(value >= 0 && value < 1)) throw InputError("the random number is {}; it must be in [0, 1)", value);
}

void require_unitary(const Gate::Table& table) {
  const std::size_t size = checked_size(table);
  const Amplitude* const entries = table.entries.data();
  if (!table.diagonal)
    return require_orthonormal_rows(size, [&](std::size_t row, std::size_t k) { return entries[row * size + k]; });
  for (std::size_t k = 0; k < size; ++k)
    if (!negligible(std::norm(entries[k]) - 1))
      throw InputError("the diagonal is not unitary: entry {} has the modulus {}", k, std::abs(entries[k]));
}

void require_valid(const Gate& gate, int qubits) {
  QubitSet targets = 0;
  if (const auto* single = std::get_if<Gate::Single>(&gate.action)) {
    targets = with_qubit(0, single->qubit);
    require_orthonormal_rows(2, [&](std::size_t row, std::size_t k) { return single->matrix.rows[row][k]; });
  } else if (const auto* swap = std::get_if<Gate::Swap>(&gate.action)) {
    targets = with_qubit(with_qubit(0, swap->first), swap->second);
  } else if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) {
    targets = rotation->axis.qubits();
    require_finite(rotation->angle.offset);
  } else if (const auto& table = std::get<Gate::SharedTable>(gate.action)) {
    constexpr std::size_t largest_quick = 8;
    const std::size_t size = checked_size(*table);
    if (table->diagonal || size <= largest_quick || !passes_probe(table->entries, size)) require_unitary(*table);
    targets = gate.targets();
  } else {
    throw InputError("a gate has a null pointer in place of its matrix");
  }
  for (const int qubit : Members(targets & gate.controls)) with_qubit(targets, qubit);
  for (const int qubit : Members(gate.control_values & ~gate.controls))
    throw InputError("a gate has a control value for qubit {}, which is not one of its controls", qubit);
  require_within(targets | gate.controls, qubits);
}

void require_valid(const Circuit& circuit, std::span<const double> parameters, int qubits) {
  for (const Gate& gate : circuit) {
    try {
      require_valid(gate, qubits);
      if (gate.is_parametric()) gate.bound(parameters);
    } catch (const InputError& error) {
      throw InputError("gate {} of the circuit: {}", &gate - circuit.data(), error.what());
    }
  }
}

}  // namespace tessera::quantum::detail
