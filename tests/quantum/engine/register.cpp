#include "registers.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tessera;
using namespace tessera::quantum;

TEST_CASE("one pass a gate agrees with the plain reference", "[mpi]") {
  const int qubits = GENERATE(1, 2, 3, 6, 9);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  CAPTURE(qubits, precision);
  plain::Generator random(qubits);
  Register state = make(qubits, precision, 0, false);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  check_circuit(state, plain::random_circuit(qubits, 200, random), start);
}

TEST_CASE("amplitudes move into any layout", "[mpi]") {
  const int qubits = GENERATE(1, 3, 7, 12);
  plain::Generator random(qubits);
  Register state = make(qubits, Precision::fp64), copy = make(qubits, Precision::fp64);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  for (int repeat = 0; repeat < 12; ++repeat) {
    Layout layout = state.layout();
    std::shuffle(layout.position.begin() + repeat % 2 * qubits * 3 / 4, layout.position.end(), random);
    state.arrange(layout);
    CHECK(state.layout() == layout);
    copy.copy_from(state);
    CHECK(download(copy) == start);
  }
}

TEST_CASE("a state that cannot fit is refused with the remedy", "[mpi]") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THROWS_WITH(make(50, Precision::fp64), ContainsSubstring("bytes") && ContainsSubstring("in fp32"));
  CHECK_THROWS_AS(make(0, Precision::fp64), InputError);
  CHECK_THROWS_AS(make(max_qubits + 1, Precision::fp32), InputError);
}

TEST_CASE("random circuits agree with the plain reference for every tile size", "[mpi]") {
  const int qubits = GENERATE(1, 2, 3, 4, 5, 6, 7, 8, 10, 13);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  plain::Generator random(qubits);
  for (int tile = std::min(qubits, 3); tile <= qubits; ++tile) {
    CAPTURE(qubits, precision, tile);
    Register state = make(qubits, precision, tile);
    check_circuit(state, plain::random_circuit(qubits, 1 + tile, random), plain::basis_state(qubits));
    const std::uint64_t number = random() & first_qubits(qubits);
    state.set_basis_state(number);
    check_circuit(state, plain::random_circuit(qubits, 60, random), plain::basis_state(qubits, number));
    const plain::State start = plain::random_state(qubits, random);
    upload(state, start);
    check_circuit(state, plain::random_circuit(qubits, 300, random, 2), start);
  }
}

TEST_CASE("circuits of two or three kinds of gates agree with the plain reference", "[mpi]") {
  const int qubits = GENERATE(2, 3, 9);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  plain::Generator random(qubits);
  Register state = make(qubits, precision, 7);
  for (int first = 0; first < plain::gate_kinds; ++first) {
    for (int second = 11; second < plain::gate_kinds; ++second) {
      const int kinds[] = {first, second, static_cast<int>(random() % plain::gate_kinds)};
      CAPTURE(qubits, precision, first, second, kinds[2]);
      Circuit circuit;
      while (std::ssize(circuit) < 5 * qubits)
        circuit.push_back(plain::random_gate(qubits, kinds[random() % (2 + first % 2)], random, first % 3, 2));
      const plain::State start = plain::random_state(qubits, random);
      upload(state, start);
      check_circuit(state, circuit, start);
    }
  }
}

TEST_CASE("maps that are not unitary agree with the plain reference", "[mpi]") {
  const int qubits = GENERATE(2, 5, 9);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  plain::Generator random(qubits);
  Register state = make(qubits, precision, 7);
  for (int repeat = 0; repeat < 30; ++repeat) {
    Circuit circuit = plain::random_circuit(qubits, 30, random);
    for (Gate& gate : circuit) {
      const double shrink = random() % 8 == 0 ? 0 : 0.9;
      if (auto* single = std::get_if<Gate::Single>(&gate.action); single != nullptr && random() % 3 == 0) {
        single->matrix[random() % 2][random() % 2] *= shrink;
      } else if (auto* shared = std::get_if<Gate::SharedTable>(&gate.action)) {
        Gate::Table table = **shared;
        table.entries[random() % table.entries.size()] *= shrink;
        *shared = std::make_shared<const Gate::Table>(table);
      }
    }
    const plain::State start = plain::random_state(qubits, random);
    upload(state, start);
    check_circuit(state, circuit, start);
  }
}

TEST_CASE("deferred scales stay in range in deep circuits of extreme angles", "[mpi]") {
  constexpr int qubits = 10;
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const double angle = GENERATE(1.0, 0.1, 0.009, 1e-5, 1e-13, 3.13, 3.14159265);
  const int entangler = GENERATE(range(0, 5));
  CAPTURE(precision, angle, entangler);
  plain::Generator random(entangler);
  Circuit circuit;
  for (int layer = 0; layer < 50; ++layer) {
    for (int q = 0; q < qubits; ++q) circuit.push_back(gates::u(q, angle, layer, q));
    for (int q = 1; q < qubits; ++q) {
      if (entangler == 0) circuit.push_back(gates::cx(q - 1, q));
      if (entangler == 1) circuit.push_back(gates::cx(0, q));
      if (entangler == 2) circuit.push_back(gates::rzz(q - 1, q, angle));
      if (entangler == 3) circuit.insert(circuit.end(), {gates::rxx(q - 1, q, 1.5), gates::ryy(q - 1, q, angle)});
      if (entangler == 4)
        circuit.insert(circuit.end(), {gates::rxx(q - 1, q, angle), gates::rz(q, 1), gates::ry(q, angle),
                                       gates::rzz(q - 1, q, angle)});
    }
  }
  Register state = make(qubits, precision, 8);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  check_circuit(state, circuit, start);
}

TEST_CASE("programs longer than a page or a batch, and phases on all pairs", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  plain::Generator random(1);
  Register narrow = make(6, precision), wide = make(17, precision, 7);
  check_circuit(narrow, plain::random_circuit(6, 30'000, random, 2), plain::basis_state(6));
  Circuit circuit;
  for (int q = 0; q < wide.qubits(); ++q) circuit.push_back(gates::h(q));
  for (int q = 0; q < wide.qubits(); ++q)
    for (int other = 0; other < q; ++other) circuit.push_back(gates::rzz(q, other, q + 0.1 * other));
  check_circuit(wide, circuit, plain::basis_state(wide.qubits()));
}

TEST_CASE("a plan serves again with other angles", "[mpi]") {
  constexpr int qubits = 11;
  Register state = make(qubits, Precision::fp64, 8);
  for (const double angle : {0.3, 1.1, 0.0, 1e-3, 0.3}) {
    Circuit circuit;
    for (int k = 0; k < 6 * qubits; ++k)
      circuit.insert(circuit.end(), {gates::ry(k % qubits, angle * (k + 1)), gates::cx((k + 3) % qubits, k % qubits)});
    state.set_basis_state(0);
    check_circuit(state, circuit, plain::basis_state(qubits));
  }
}

TEST_CASE("dense matrices on many targets", "[mpi]") {
  const int targets = GENERATE(3, 5, 7);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  constexpr int qubits = 12;
  plain::Generator random(targets);
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  const Gate gate = gates::matrix({order.begin(), order.begin() + targets}, plain::random_unitary(targets, random));
  Register state = make(qubits, precision);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  check_circuit(state, {gate, gate.controlled(order.back(), false), gate.adjoint().controlled(order[targets])}, start);
}
