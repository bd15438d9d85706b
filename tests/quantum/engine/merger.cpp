#include "registers.hpp"

#include <tessera/quantum/engine/merger.hpp>

#include <catch2/generators/catch_generators.hpp>

using namespace tessera;
using namespace tessera::quantum;

namespace {

/// How many nodes need a wire in the tile.
std::ptrdiff_t nodes_with_targets(int qubits, const Circuit& circuit) {
  engine::Merger merger(qubits);
  for (const Gate& gate : circuit) merger.add(gate);
  return std::ranges::count_if(merger.finish().footprints, [](const auto& node) { return node.targets != 0; });
}

/// The gates of `outer`, then `inner`, and then the inverse of `outer`.
Circuit around(const Circuit& outer, const Gate& inner) {
  Circuit circuit = outer;
  circuit.push_back(inner);
  for (auto gate = outer.rbegin(); gate != outer.rend(); ++gate) circuit.push_back(gate->adjoint());
  return circuit;
}

/// A Toffoli gate in CX and gates on one qubit, if the angle is pi / 4.
Circuit toffoli(int a, int b, int target, double angle) {
  using gates::cx, gates::h, gates::phase;
  return {h(target),
          cx(b, target),
          phase(target, -angle),
          cx(a, target),
          phase(target, angle),
          cx(b, target),
          phase(target, -angle),
          cx(a, target),
          phase(b, angle),
          phase(target, angle),
          h(target),
          cx(a, b),
          phase(a, angle),
          phase(b, -angle),
          cx(a, b)};
}

std::vector<int> shuffled(int qubits, plain::Generator& random) {
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

/// Checks circuits from `draw(qubits, random)` as they are, and with stray gates of every kind.
template <class Draw>
void check_with_strays(const Draw& draw) {
  const int qubits = GENERATE(3, 5, 10);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  plain::Generator random(qubits);
  Register state = make(qubits, precision, 7);
  for (int repeat = 0; repeat < 10 * plain::gate_kinds; ++repeat) {
    CAPTURE(qubits, precision, repeat);
    Circuit circuit;
    for (int part = 0; part < 3; ++part) std::ranges::copy(draw(qubits, random), std::back_inserter(circuit));
    for (int strays = repeat / plain::gate_kinds; strays > 0; --strays) {
      const Gate stray = plain::random_gate(qubits, repeat % plain::gate_kinds, random, 2, 2);
      circuit.insert(circuit.begin() + static_cast<int>(random() % circuit.size()), stray);
    }
    const plain::State start = plain::random_state(qubits, random);
    if (repeat % 3 != 0)
      upload(state, start);
    else
      state.set_basis_state(0);
    check_circuit(state, circuit, repeat % 3 != 0 ? start : plain::basis_state(qubits));
  }
}

}  // namespace

TEST_CASE("a ladder of CX around a phase needs no wire in the tile") {
  constexpr int qubits = 40;
  Circuit chain, fan, changed;
  for (int q = 1; q < qubits; ++q) {
    chain.push_back(gates::x(q).controlled(q - 1, q % 3 != 0));
    fan.push_back(gates::cx(q - 1, qubits - 1));
  }
  for (int q = 0; q < qubits; q += 4) changed.push_back(gates::h(q));
  changed.insert(changed.end(), chain.begin(), chain.end());
  const Gate phase = gates::rz(qubits - 1, 0.3);
  CHECK(nodes_with_targets(qubits, around(chain, phase)) == 0);
  CHECK(nodes_with_targets(qubits, around(fan, phase)) == 0);
  CHECK(nodes_with_targets(qubits, around(changed, phase)) == 2 * qubits / 4);
}

TEST_CASE("ladders agree with the plain reference", "[mpi]") {
  check_with_strays([](int qubits, plain::Generator& random) {
    const std::vector<int> order = shuffled(qubits, random);
    Circuit outer;
    for (int changes = static_cast<int>(random() % 4); changes > 0; --changes)
      outer.push_back(plain::random_gate(qubits, static_cast<int>(random() % 6), random, 0));
    for (int k = 1; k < qubits; ++k) {
      const int target = random() % 4 == 0 ? order.back() : order[k];
      outer.push_back((random() % 4 == 0 ? gates::y : gates::x)(target).controlled(order[k - 1], random() % 4 != 0));
    }
    const Gate shrinking{Gate::Single{order.back(), {{{1, 0}, {0, 0.5}}}}};
    return around(outer, random() % 8 == 0 ? shrinking : gates::phase(order.back(), 0.7));
  });
}

TEST_CASE("controlled rotations about one axis share a change of basis") {
  constexpr int qubits = 30;
  Circuit fan, chain;
  for (int q = 1; q < qubits; ++q) {
    fan.push_back(gates::rx(0, std::ldexp(1.0, -q)).controlled(q, q % 3 != 0));
    chain.push_back(gates::ry(q, 1).controlled(q - 1));
  }
  CHECK(nodes_with_targets(qubits, fan) == 3);
  CHECK(nodes_with_targets(qubits, chain) == qubits - 1);
}

TEST_CASE("controlled rotations in a row agree with the plain reference", "[mpi]") {
  check_with_strays([](int qubits, plain::Generator& random) {
    const int target = static_cast<int>(random() % qubits);
    const Matrix2 basis = std::get<Gate::Single>(plain::random_gate(1, 5, random, 0).action).matrix;
    Circuit circuit;
    for (int k = 0; k < 6; ++k) {
      const double angle = std::pow(random() % 2 == 0 ? 0.9 : 0.1, random() % 16);
      const Matrix2 phases{{{std::polar(1.0, angle), 0}, {0, std::polar(1.0, -angle * k)}}};
      const int control = static_cast<int>((target + 1 + random() % (qubits - 1)) % qubits);
      circuit.push_back(
          Gate{Gate::Single{target, basis * phases * adjoint(basis)}}.controlled(control, random() % 4 != 0));
    }
    return circuit;
  });
}

TEST_CASE("a Toffoli gate that is written in CX needs its target once") {
  CHECK(nodes_with_targets(3, toffoli(0, 1, 2, std::atan(1.0))) == 1);
}

TEST_CASE("Toffoli gates that are written in CX agree with the plain reference", "[mpi]") {
  check_with_strays([](int qubits, plain::Generator& random) {
    const std::vector<int> order = shuffled(qubits, random);
    Circuit circuit = toffoli(order[0], order[1], order[2], random() % 2 == 0 ? std::atan(1.0) : 0.4);
    for (const int control : {order[0], order[1]})
      if (random() % 2 == 0) circuit.insert(circuit.begin(), gates::x(control));
    return circuit;
  });
}
