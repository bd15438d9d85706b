#include "cases.hpp"

#include <tessera/quantum/gradient.hpp>

using namespace tessera;
using namespace tessera::quantum;
using namespace tessera::quantum::cases;

namespace {

/// Short and long strings, many of which share their X part.
PauliSum random_sum(int qubits, int terms, Generator& random) {
  const auto mask = [&] {
    const QubitSet any = random() & first_qubits(qubits), few = any & random() & random();
    return std::array<QubitSet, 5>{0, any, few, few, first_qubits(qubits)}[random() % 5];
  };
  PauliSum sum;
  for (QubitSet x = 0; std::ssize(sum) < terms; x = random() % 3 == 0 ? mask() : x)
    sum.push_back({std::normal_distribution(0.0, 1 / std::sqrt(terms))(random), {x, mask()}});
  return sum;
}

double plain_expectation(const PauliSum& sum, const plain::State& psi) {
  double total = 0;
  for (const auto& [coefficient, string] : sum) {
    double term = 0;
    for (std::size_t i = 0; i < psi.size(); ++i) term += (std::conj(psi[i]) * plain::pauli_row(string, psi, i)).real();
    total += coefficient * term;
  }
  return total;
}

/// Central differences of fourth order, on the plain state.
void check_gradient(const Circuit& circuit, int parameter_count, int qubits, Precision precision, Generator& random) {
  const plain::State start = plain::random_state(qubits, random);
  const PauliSum observable = random_sum(qubits, 12, random);
  std::vector<double> parameters(parameter_count);
  for (double& value : parameters) value = std::uniform_real_distribution(-3.0, 3.0)(random);
  const auto value = [&](int k, double shift) {
    std::vector<double> shifted = parameters;
    shifted[k] += shift;
    plain::State psi = start;
    for (const Gate& gate : circuit) plain::apply(psi, gate.bound(shifted));
    return plain_expectation(observable, psi);
  };

  StateVector psi = state_vector(start, random, precision);
  const Gradient found = gradient(psi, circuit, parameters, observable);
  CHECK_NEAR(found.value, value(0, 0), tolerance(precision));
  CHECK(plain::distance(contents(psi), start) < 2 * tolerance(precision));
  constexpr double h = 1e-4;
  for (int k = 0; k < parameter_count; ++k) {
    const double slope = (8 * (value(k, h) - value(k, -h)) - (value(k, 2 * h) - value(k, -2 * h))) / (12 * h);
    CHECK_NEAR(found.derivatives.at(k), slope, 1e-10 + tolerance(precision));
  }
}

}  // namespace

TEST_CASE("expectations of Pauli sums and of their strings", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const auto [qubits, terms] = GENERATE(table<int, int>({{1, 8}, {2, 20}, {4, 1100}, {9, 100}, {16, 80}}));
  Generator random(qubits);
  const StateVector psi = state_vector(plain::random_state(qubits, random), random, precision);
  const plain::State values = contents(psi);
  const PauliSum sum = random_sum(qubits, terms, random);
  std::vector<PauliString> strings;
  std::vector<double> expected;
  double total = 0;
  for (const auto& [coefficient, string] : sum) {
    strings.push_back(string);
    total += coefficient * expected.emplace_back(plain_expectation({{1, string}}, values));
  }
  CHECK_NEAR(psi.expectation(sum), total, tolerance());
  CHECK(difference(psi.expectations(strings), expected) < 10 * tolerance());
  CHECK(psi.expectation({}) == 0);
  CHECK(plain::distance(contents(psi), values) < tolerance());
  if (world().size() == 1) CHECK(psi.expectation(sum) == psi.expectation(sum));
}

TEST_CASE("expectations in a mixture are the mean of those in its parts", "[mpi]") {
  const int qubits = GENERATE(1, 5);
  Generator random(qubits);
  const Mixture mixture(qubits, random);
  const PauliSum sum = random_sum(qubits, 40, random);
  const double mean = (plain_expectation(sum, mixture.parts[0]) + plain_expectation(sum, mixture.parts[1])) / 2;
  CHECK_NEAR(density_matrix(mixture.matrix(), random).expectation(sum), mean, tolerance());
}

TEST_CASE("gradients of random circuits agree with finite differences", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const int qubits = GENERATE(1, 3, 6), seed = GENERATE(1, 2, 3);
  Generator random(10 * qubits + seed);
  Circuit circuit = plain::random_circuit(qubits, 60, random, 2);
  if (qubits == 6) {
    const Gate many_controls = gates::ry(0, 1).controlled(1).controlled(2, false).controlled(4);
    circuit.insert(circuit.begin() + 30, {gates::rx(3, 1).controlled(5, false).controlled(0), many_controls});
  }
  constexpr int parameters = 8;
  for (Gate& gate : circuit)
    if (auto* rotation = std::get_if<Gate::Rotation>(&gate.action))
      rotation->angle = (static_cast<double>(random() % 4) - 1.5) * parameter(random() % parameters) + 0.3;
  check_gradient(circuit, parameters, qubits, precision, random);
}

TEST_CASE("the gradient of layers on a state of several tiles", "[mpi]") {
  constexpr int qubits = 14;
  Circuit circuit;
  for (int q = 0; q < qubits; ++q)
    circuit.insert(circuit.end(), {gates::ry(q, parameter(q % 2)), gates::rz(q, parameter(2))});
  for (int q = 1; q < qubits; ++q) circuit.push_back(gates::cx(q - 1, q));
  for (int q = 1; q < qubits; q += 3) circuit.push_back(gates::rxx(q - 1, q, parameter(1)));
  Generator random(1);
  check_gradient(circuit, 3, qubits, Precision::fp64, random);
}

TEST_CASE("a gradient in single precision does not depend on the units of the observable", "[mpi]") {
  constexpr int qubits = 10;
  Circuit circuit;
  for (int layer = 0; layer < 20; ++layer) {
    for (int q = 0; q < qubits; ++q) circuit.push_back(gates::rx(q, layer == 0 ? parameter(0) : 0.3 * q + layer));
    for (int q = 1; q < qubits; ++q) circuit.push_back(gates::cz(q - 1, q));
  }
  const auto in_units = [&](double unit, Precision precision) {
    StateVector psi(Execution(), world(), qubits, spread(precision));
    return gradient(psi, circuit, std::array{0.4}, {{unit, {0, 1}}, {unit, {6, 0}}});
  };
  const double unit = GENERATE(1e-30, 1e30);
  const Gradient expected = in_units(1, Precision::fp64), found = in_units(unit, Precision::fp32);
  CHECK_NEAR(found.value / unit, expected.value, tolerance(Precision::fp32));
  CHECK_NEAR(found.derivatives[0] / unit, expected.derivatives[0], tolerance(Precision::fp32));
}

TEST_CASE("Pauli sums are read in all their spellings") {
  const PauliSum expected{{0.5, {0b1010, 0b0011}}, {-2, {0b0001, 0b1000}}, {0.25, {}}};
  const std::string text =
      GENERATE("0.5 XIYZ\n-2 ZIIX\n0.25 IIII\n", "0.5 Z0 Y1 X3 - 2 X0 Z3 + 0.25", "+.5*x3*y1*z0-2e0*Z3*X0+0.25*I",
               "\xEF\xBB\xBF# H\r\n\r\n 5E-1\tX I Y Z # first\r\n-2,ZIIX\r0.25",
               "(0.5+0j) [Z0 Y1 X3] +\n(-2-0j) [X0 Z3] +\n0.25 []", "0.5+0i XIYZ + -2.0 X0Z3 + 0.25");
  CHECK(parse_pauli_sum(text) == expected);
  const test::Folder folder;
  test::put(folder / "h.txt", text);
  CHECK(read_pauli_sum(folder / "h.txt") == expected);
  CHECK(parse_pauli_sum("-Z55") == PauliSum{{-1, {0, bit(55)}}});
  CHECK(to_string(pauli_string("XIYZ")) == "Z0 Y1 X3");
}

TEST_CASE("a bad Pauli sum is refused with its place") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "h.txt:1: expected a term"},
      {"Z0 +", "h.txt:1: expected a term"},
      {"1 ZZ\r\n\r\n2 XQ", "h.txt:3: expected I, X, Y or Z, but found \"Q\""},
      {"1 ZZ\n2 XXX", "h.txt:2: a Pauli string has 3 letters, and those before it 2"},
      {"0,5 XZ", "found \"5 XZ\""},
      {"0.3 1 0 2", "found \"1 0 2\""},
      {"XZ 0.5", "found \"0.5\""},
      {"0.5+1i XZ", "imaginary"},
      {"2i XZ", "imaginary"},
      {"nan Z0", "found \"nan Z0\""},
      {"1e999 Z0", "within range"},
      {"X0 Z0", "qubit 0 is named twice"},
      {"X0 Z", "every letter"},
      {"X56", "0 to 55"},
      {std::string(57, 'Z'), "over 56 letters"},
      {"1 [X0", "']'"},
      {"\xFF\xFE", "UTF-16"},
  }));
  CHECK_REFUSED(parse_pauli_sum(text, "h.txt"), cause);
}
