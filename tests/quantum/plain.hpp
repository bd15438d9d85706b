// The reference for quantum states: a vector on the host, one gate at a time, and random circuits to try it on.
#pragma once

#include <tessera/quantum/gates.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace tessera::quantum::plain {

/// Amplitudes in the order of the basis states.
using State = std::vector<Amplitude>;
using Generator = std::mt19937_64;

inline State basis_state(int qubits, std::uint64_t number = 0) {
  State state(bit(qubits));
  state[number] = 1;
  return state;
}

inline Amplitude random_amplitude(Generator& random) {
  std::normal_distribution<double> normal;
  return {normal(random), normal(random)};
}

inline Amplitude inner_product(const State& bra, const State& ket) {
  Amplitude sum = 0;
  for (std::size_t i = 0; i < bra.size(); ++i) sum += std::conj(bra[i]) * ket[i];
  return sum;
}

inline State normalised(State state) {
  const double norm = std::sqrt(inner_product(state, state).real());
  for (Amplitude& amplitude : state) amplitude /= norm;
  return state;
}

inline State random_state(int qubits, Generator& random) {
  State state(bit(qubits));
  for (Amplitude& amplitude : state) amplitude = random_amplitude(random);
  return normalised(state);
}

/// The length of a - b.
inline double distance(const State& a, const State& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::norm(a[i] - b.at(i));
  return std::sqrt(sum);
}

/// Entry `row` of P psi.
inline Amplitude pauli_row(const PauliString& pauli, const State& psi, std::uint64_t row) {
  Amplitude value = psi[row ^ pauli.x];
  for (const int qubit : Members(pauli.z)) {
    const double sign = contains(row, qubit) ? -1 : 1;
    value *= contains(pauli.x, qubit) ? Amplitude(0, -sign) : sign;
  }
  return value;
}

/// Entry `row` of the product of a gate, less its controls, and psi.
inline Amplitude gate_row(const Gate& gate, const State& psi, std::uint64_t row) {
  if (const auto* single = std::get_if<Gate::Single>(&gate.action)) {
    const Amplitude* const entries = single->matrix[contains(row, single->qubit) ? 1 : 0];
    return entries[0] * psi[row & ~bit(single->qubit)] + entries[1] * psi[row | bit(single->qubit)];
  }
  if (const auto* swap = std::get_if<Gate::Swap>(&gate.action))
    return psi[contains(row, swap->first) == contains(row, swap->second) ? row : row ^ gate.targets()];
  if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) {
    const double half = rotation->angle.offset / 2;
    return std::cos(half) * psi[row] - Amplitude(0, std::sin(half)) * pauli_row(rotation->axis, psi, row);
  }
  const Gate::Table& table = *std::get<Gate::SharedTable>(gate.action);
  const std::size_t size = bit(static_cast<int>(table.targets.size()));
  std::size_t own = 0;
  for (std::size_t k = 0; k < table.targets.size(); ++k) own |= (row >> table.targets[k] & 1) << k;
  if (table.diagonal) return table.entries[own] * psi[row];
  Amplitude sum = 0;
  for (std::size_t column = 0; column < size; ++column) {
    std::uint64_t source = row;
    for (const int k : Members(column ^ own)) source ^= bit(table.targets[k]);
    sum += table.entries[own * size + column] * psi[source];
  }
  return sum;
}

inline void apply(State& psi, const Gate& gate) {
  const State before = psi;
  for (std::uint64_t row = 0; row < psi.size(); ++row)
    if ((row & gate.controls) == gate.control_values) psi[row] = gate_row(gate, before, row);
}

inline State after(const Circuit& circuit, State psi) {
  for (const Gate& gate : circuit) apply(psi, gate);
  return psi;
}

/// The entries of a Haar-random unitary matrix.
inline std::vector<Amplitude> random_unitary(int targets, Generator& random) {
  std::vector<State> rows;
  std::vector<Amplitude> entries;
  while (rows.size() < bit(targets)) {
    State row = random_state(targets, random);
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (const State& earlier : rows) {
        const Amplitude overlap = inner_product(earlier, row);
        for (std::size_t i = 0; i < row.size(); ++i) row[i] -= overlap * earlier[i];
      }
    }
    rows.push_back(normalised(row));
    entries.insert(entries.end(), rows.back().begin(), rows.back().end());
  }
  return entries;
}

/// The number of kinds that `random_gate` knows.
inline constexpr int gate_kinds = 20;

/// A unitary gate of one kind, on random qubits. Its angles are often tiny, or at or near multiples of pi / 2.
inline Gate random_gate(int qubits, int kind, Generator& random, int most_controls = 3, int most_targets = 4) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto angle = [&] {
    const double any = std::uniform_real_distribution<double>(-7, 7)(random), special = below(8) * std::acos(0.0);
    return std::array{any, any, any, special, special + any * std::pow(10.0, -below(16))}[below(5)];
  };
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  const auto any_set = [&] { return random() & first_qubits(qubits); };
  const auto first = [&](int count) { return std::vector<int>(order.begin(), order.begin() + count); };
  const int a = order[0], b = order[1 % qubits], some = 1 + below(std::min(qubits, most_targets));
  Gate gate = [&] {
    switch (qubits == 1 ? kind % 11 : kind) {
      case 0:
        return gates::h(a);
      case 1:
        return gates::x(a);
      case 2:
        return std::array{gates::y, gates::z, gates::s, gates::t, gates::sx}[below(5)](a);
      case 3:
        return std::array{gates::rx, gates::ry}[below(2)](a, angle());
      case 4:
        return std::array{gates::rz, gates::phase}[below(2)](a, angle());
      case 5:
        return gates::u(a, angle(), angle(), angle());
      case 6:
        return gates::global_phase(angle());
      case 7:
        return gates::rotation({any_set() & ~any_set(), any_set()}, angle());
      case 8:
        return gates::rotation({0, any_set()}, angle());
      case 9:
        return gates::matrix(first(some), random_unitary(some, random));
      case 10: {
        std::vector<Amplitude> phases(bit(some));
        for (Amplitude& phase : phases) phase = std::polar(1.0, angle());
        return gates::diagonal(first(some), phases);
      }
      case 11:
        return gates::cx(a, b);
      case 12:
        return gates::cz(a, b);
      case 13:
        return gates::swap(a, b);
      case 14:
        return gates::phase(a, angle()).controlled(b, below(2) == 0);
      case 15:
        return gates::rzz(a, b, angle());
      case 16:
        return std::array{gates::rxx, gates::ryy}[below(2)](a, b, angle());
      case 17:
        return gates::sqrt_swap(a, b);
      case 18:
        return gates::u(a, angle(), angle(), angle()).controlled(b, below(2) == 0);
      default:
        return gates::matrix(first(2), random_unitary(2, random));
    }
  }();
  for (int controls = below(4) == 0 ? below(most_controls + 1) : 0; const int qubit : order)
    if (!contains(gate.qubits(), qubit) && controls-- > 0) gate = gate.controlled(qubit, below(3) != 0);
  return gate;
}

/// Gates of every kind. Dense matrices have up to `most_targets` targets.
inline Circuit random_circuit(int qubits, int length, Generator& random, int most_targets = 4) {
  Circuit circuit;
  while (std::ssize(circuit) < length)
    circuit.push_back(random_gate(qubits, static_cast<int>(random() % gate_kinds), random, 3, most_targets));
  return circuit;
}

}  // namespace tessera::quantum::plain
