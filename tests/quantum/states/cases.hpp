// States in scrambled layouts beside their plain twins.
#pragma once

#include "io/scratch.hpp"
#include "quantum/plain.hpp"
#include "support/world.hpp"

#include <tessera/quantum/density_matrix.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace tessera::quantum::cases {

using plain::Generator;
using test::world;

/// Even tiny states are distributed.
inline StateOptions spread(Precision precision = Precision::fp64) {
  return {.precision = precision, .min_local_qubits = 2};
}

/// For errors relative to the norm of the state, after a few dozen gates.
inline double tolerance(Precision precision = Precision::fp64) { return precision == Precision::fp64 ? 1e-13 : 5e-6; }

inline QubitList some_qubits(int qubits, int chosen, Generator& random) {
  QubitList list(qubits);
  std::iota(list.begin(), list.end(), 0);
  std::shuffle(list.begin(), list.end(), random);
  list.resize(chosen);
  return list;
}

inline void scramble(const State& state, Generator& random) {
  Register& amplitudes = state.storage();
  amplitudes.arrange({some_qubits(amplitudes.qubits(), amplitudes.qubits(), random), amplitudes.layout().local_qubits});
}

inline plain::State contents(const StateVector& psi) { return psi.amplitudes(0, bit(psi.qubits())); }
inline plain::State contents(const DensityMatrix& rho) { return rho.elements(0, bit(2 * rho.qubits())); }

inline StateVector state_vector(const plain::State& values, Generator& random, Precision precision = Precision::fp64) {
  StateVector psi(Execution(), world(), std::countr_zero(values.size()), spread(precision));
  psi.set_amplitudes(0, values);
  scramble(psi, random);
  return psi;
}

inline DensityMatrix density_matrix(const plain::State& values, Generator& random,
                                    Precision precision = Precision::fp64) {
  DensityMatrix rho(Execution(), world(), std::countr_zero(values.size()) / 2, spread(precision));
  rho.set_elements(0, values);
  scramble(rho, random);
  return rho;
}

/// Adds weight |psi><psi| to a matrix, column by column, that may still be empty.
inline void add_outer(plain::State& rho, const plain::State& psi, double weight = 1) {
  rho.resize(psi.size() * psi.size());
  for (std::size_t i = 0; i < rho.size(); ++i) rho[i] += weight * psi[i % psi.size()] * std::conj(psi[i / psi.size()]);
}

/// Two random pure states, and their even mixture.
struct Mixture {
  std::array<plain::State, 2> parts;

  Mixture(int qubits, Generator& random)
      : parts{plain::random_state(qubits, random), plain::random_state(qubits, random)} {}
  plain::State matrix() const {
    plain::State rho;
    for (const plain::State& psi : parts) add_outer(rho, psi, 0.5);
    return rho;
  }
};

inline std::uint64_t outcome_of(std::uint64_t number, const QubitList& qubits) {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < qubits.size(); ++k) bits |= (number >> qubits[k] & 1) << k;
  return bits;
}

inline std::vector<double> marginal(const plain::State& psi, const QubitList& qubits) {
  std::vector<double> table(bit(std::ssize(qubits)));
  for (std::uint64_t i = 0; i < psi.size(); ++i) table[outcome_of(i, qubits)] += std::norm(psi[i]);
  return table;
}

/// The sum of the absolute differences.
inline double difference(const std::vector<double>& a, const std::vector<double>& b) {
  REQUIRE(a.size() == b.size());
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

}  // namespace tessera::quantum::cases

#define CHECK_NEAR(a, b, limit) CHECK(std::abs((a) - (b)) <= (limit))
