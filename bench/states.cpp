// Reading and preparing quantum states. The bytes are those of one pass over each state that takes part.
#include "harness.hpp"

#include <tessera/quantum/density_matrix.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/gradient.hpp>

#include <algorithm>
#include <random>

namespace tessera::bench {
namespace {

using namespace quantum;

PauliSum heisenberg_chain(int qubits) {
  PauliSum sum;
  for (int q = 1; q < qubits; ++q)
    for (const char letter : {'X', 'Y', 'Z'})
      sum.push_back({1, pauli_string(fmt::format("{0}{1} {0}{2}", letter, q - 1, q))});
  return sum;
}

/// 1000 terms like those of a molecule: 200 of ZZ, and 100 double excitations of 8 strings each.
PauliSum molecule(int qubits) {
  std::mt19937_64 random(1);
  const auto some = [&](int wanted) {
    QubitSet set = 0;
    while (count(set) < wanted) set |= bit(random() % qubits);
    return set;
  };
  PauliSum sum;
  while (sum.size() < 200) sum.push_back({0.01, {0, some(2)}});
  while (sum.size() < 1000) {
    const QubitSet x = some(4);
    QubitSet between = 0;
    for (const int qubit : Members(x)) between ^= first_qubits(qubit);
    for (QubitSet y = x, more = 1; more != 0; more = y, y = (y - 1) & x)
      if (count(y) % 2 == 0) sum.push_back({0.01, {x, (between & ~x) | y}});
  }
  return sum;
}

Circuit ansatz(int qubits, int layers) {
  Circuit circuit;
  for (int layer = 0, next = 0; layer < layers; ++layer) {
    for (int q = 0; q < qubits; ++q, next += 2)
      circuit.insert(circuit.end(), {gates::ry(q, parameter(next)), gates::rz(q, parameter(next + 1))});
    for (int q = 1; q < qubits; ++q) circuit.push_back(gates::cx(q - 1, q));
  }
  return circuit;
}

void add_size(Suite& suite, int qubits, Precision precision) {
  const bool fp64 = precision == Precision::fp64;
  const double bytes = (fp64 ? 16.0 : 8.0) * bit(qubits), slack = fp64 ? 1e-10 : 1e-4;
  const auto add = [&](const std::string& what, const std::function<void(Run&, StateVector&)>& body) {
    const auto on_random_state = [=, world = suite.world()](Run& run) {
      StateVector psi(Execution(), world, qubits, {.precision = precision});
      psi.set_random_state(1);
      // Circuits leave any layout.
      Layout layout = psi.storage().layout();
      std::ranges::shuffle(layout.position, std::mt19937_64(1));
      psi.storage().arrange(layout);
      body(run, psi);
    };
    suite.add(fmt::format("state/{}/{}/{}", what, qubits, fp64 ? "fp64" : "fp32"), on_random_state);
  };
  /// Times `read`, which should give `expected(psi)`.
  using Reader = std::function<double(const StateVector&)>;
  const auto add_reader = [&](const std::string& what, const Reader& read, const Reader& expected) {
    add(what, [=](Run& run, StateVector& psi) {
      double value = 0;
      run.time({bytes, 0}, [&] { value = read(psi); });
      run.check(std::abs(value - expected(psi)) <= slack * std::abs(value), what);
    });
  };
  const Reader one = [](auto& /*psi*/) { return 1; }, first_is_one = [](auto& psi) { return psi.probability({0}, 1); };

  add_reader("norm", [](auto& psi) { return psi.total_probability(); }, one);
  add_reader("p_one", [](auto& psi) { return psi.p_one()[0]; }, first_is_one);
  add_reader(
      "marginal", [](auto& psi) { return psi.probabilities({0, 2, 3, 5, 7, 8, 9, 11})[1]; },
      [](auto& psi) { return psi.probability({0, 2, 3, 5, 7, 8, 9, 11}, 1); });
  add_reader(
      "likeliest", [](auto& psi) { return psi.likeliest(psi.all_qubits(), 32)[0].probability; },
      [](auto& psi) { return std::norm(psi.amplitude(psi.likeliest(psi.all_qubits(), 1)[0].bits)); });
  add_reader(
      "trace",
      [](auto& psi) {
        const QubitList all = psi.all_qubits();
        return partial_trace(psi, {all.begin() + 2, all.end()}).p_one()[0];
      },
      first_is_one);
  for (const int shots : {1000, 1000000}) {
    const auto share_taken = [=](auto& psi) {
      double taken = 0;
      for (const Count& count : psi.sample(psi.all_qubits(), shots, 1)) taken += count.shots;
      return taken / shots;
    };
    add_reader(fmt::format("shots_{}", shots), share_taken, one);
  }
  for (const auto& [name, sum] : {std::pair("heisenberg", heisenberg_chain(qubits)), {"molecule", molecule(qubits)}}) {
    const auto by_terms = [terms = sum](auto& psi) {
      std::vector<PauliString> strings(terms.size());
      std::ranges::transform(terms, strings.begin(), &PauliTerm::string);
      const std::vector<double> values = psi.expectations(strings);
      return terms[0].coefficient * std::accumulate(values.begin(), values.end(), 0.0);
    };
    add_reader(name, [terms = sum](auto& psi) { return psi.expectation(terms); }, by_terms);
  }

  add("random", [=](Run& run, StateVector& psi) {
    run.time({bytes, 0}, [&] {
      psi.set_random_state(2);
      psi.finish();
    });
    run.check(std::abs(psi.total_probability() - 1) < slack, "norm");
  });
  add("inner_product", [=](Run& run, StateVector& psi) {
    const StateVector copy = psi.clone();
    Amplitude value;
    run.time({2 * bytes, 0}, [&] { value = inner_product(psi, copy); });
    run.check(std::abs(value - 1.0) < slack, "norm");
  });
  add("gradient", [=](Run& run, StateVector& psi) {
    constexpr int layers = 4;
    const Circuit circuit = ansatz(qubits, layers);
    const PauliSum hamiltonian = heisenberg_chain(qubits);
    const std::vector<double> parameters(2 * qubits * layers, 0.3);
    Gradient found{};
    run.time({2 * bytes, 0}, [&] {
      psi.set_basis_state(0);
      found = gradient(psi, circuit, parameters, hamiltonian);
    });
    psi.set_basis_state(0);
    psi.apply(circuit, parameters);
    run.check(std::abs(found.value / psi.expectation(hamiltonian) - 1) < slack, "value");
  });
}

}  // namespace

void add_states(Suite& suite) {
  for (const int qubits : {12, 20, on_gpu ? 30 : 26})
    for (const Precision precision : {Precision::fp64, Precision::fp32}) add_size(suite, qubits, precision);
}

}  // namespace tessera::bench
