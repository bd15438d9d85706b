#include "cases.hpp"

#include <tessera/kernels/quantum/marginals.hpp>

using namespace tessera;
using namespace tessera::quantum;
using namespace tessera::quantum::cases;

namespace {

std::vector<std::uint64_t> bits_of(const std::vector<Outcome>& outcomes) {
  std::vector<std::uint64_t> bits(outcomes.size());
  std::ranges::transform(outcomes, bits.begin(), &Outcome::bits);
  return bits;
}

std::vector<std::uint64_t> plain_likeliest(const std::vector<double>& table, std::size_t most) {
  std::vector<std::uint64_t> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint64_t bits) { return std::pair(-table[bits], bits); });
  order.resize(std::min(most, order.size()));
  return order;
}

/// How many standard deviations Pearson's statistic is off, with outcomes merged modulo 64.
double deviation(const std::vector<Count>& counts, const std::vector<double>& table, std::int64_t shots) {
  const std::size_t bins = std::min<std::size_t>(table.size(), 64);
  std::vector<double> seen(bins), expected(bins);
  for (const Count& count : counts) seen[count.bits % bins] += count.shots;
  for (std::size_t i = 0; i < table.size(); ++i) expected[i % bins] += table[i] * shots;
  double chi2 = 0;
  for (std::size_t i = 0; i < bins; ++i) chi2 += std::pow(seen[i] - expected[i], 2) / expected[i];
  REQUIRE(std::accumulate(seen.begin(), seen.end(), 0.0) == shots);
  return std::abs(chi2 - (bins - 1)) / std::sqrt(2 * (bins - 1));
}

}  // namespace

TEST_CASE("probabilities of any qubits in any layout", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const int qubits = GENERATE(1, 2, 4, 9, 17);
  Generator random(qubits);
  const StateVector psi = state_vector(plain::random_state(qubits, random), random, precision);
  // Sums are in double, so they must fit the stored amplitudes closely in either precision.
  const plain::State values = contents(psi);
  for (const int measured : {0, 1, qubits / 3, qubits / 2, qubits - 1, qubits}) {
    const QubitList list = some_qubits(qubits, measured, random);
    const std::vector<double> expected = marginal(values, list), found = psi.probabilities(list);
    CHECK(difference(found, expected) < tolerance());
    CHECK(found == psi.probabilities(list));
    const std::uint64_t outcome = random() % expected.size();
    CHECK_NEAR(psi.probability(list, outcome), expected[outcome], tolerance());
  }
  const std::vector<double> ones = psi.p_one();
  for (int qubit = 0; qubit < qubits; ++qubit) CHECK_NEAR(ones.at(qubit), marginal(values, {qubit})[1], tolerance());
}

TEST_CASE("a table of probabilities that is made in parts", "[mpi]") {
  Generator random(1);
  StateVector psi(Execution(), world(), 23, spread(Precision::fp32));
  const QubitList list = some_qubits(23, 23, random);
  psi.set_basis_state(bit(list[3]));
  psi.apply(gates::ry(list[22], 2 * std::asin(0.6)));
  std::vector<double> expected(bit(23));
  expected[8] = 0.64;
  expected[bit(22) + 8] = 0.36;
  CHECK(difference(psi.probabilities(list), expected) < tolerance(Precision::fp32));
}

TEST_CASE("the likeliest outcomes", "[mpi]") {
  const auto [qubits, measured] = GENERATE(table<int, int>({{1, 1}, {5, 3}, {13, 13}, {18, 6}, {18, 14}, {18, 18}}));
  Generator random(qubits + measured);
  const QubitList list = some_qubits(qubits, measured, random);
  plain::State values = plain::random_state(qubits, random);
  const bool rising = GENERATE(false, true);
  for (std::size_t i = 0; i < values.size() && rising; ++i) values[i] = (i + 1.0) / values.size();
  const StateVector psi = state_vector(values, random);
  const std::vector<double> table = marginal(values, list);
  for (const int most : {1, 20, 9000}) {
    const std::vector<Outcome> found = psi.likeliest(list, most);
    CHECK((bits_of(found) == plain_likeliest(table, most)));
    CHECK_NEAR(found.back().probability / table[found.back().bits], 1, tolerance());
  }
}

TEST_CASE("equally likely outcomes come lowest first, and impossible ones not at all", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const int qubits = GENERATE(4, 18);
  Generator random(qubits);
  const QubitList list = some_qubits(qubits, qubits, random);
  StateVector psi(Execution(), world(), qubits, spread(precision));
  psi.set_plus_state();
  for (const int qubit : list) psi.apply(gates::rz(qubit, 1.0 + qubit));
  scramble(psi, random);
  CHECK(bits_of(psi.likeliest(list, 5)) == std::vector<std::uint64_t>{0, 1, 2, 3, 4});

  psi.set_basis_state(bit(list[1]));
  psi.apply(gates::h(list.back()));
  CHECK(bits_of(psi.likeliest(list, 5)) == std::vector<std::uint64_t>{2, bit(qubits - 1) + 2});
}

TEST_CASE("the likeliest outcomes are found even if each block beats all before it") {
  using quantum::detail::block_bits;
  constexpr int qubits = 18;
  const auto order = quantum::detail::BlockOrder::scrambled(bit(qubits - block_bits));
  plain::State values(bit(qubits));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[order[i >> block_bits] << block_bits | (i & first_qubits(block_bits))] = static_cast<double>(i);
  StateVector psi(Execution(), Communicator(), qubits);
  psi.set_amplitudes(0, values);
  const QubitList all = psi.all_qubits();
  CHECK(bits_of(psi.likeliest(all, 10)) == plain_likeliest(marginal(values, all), 10));
}

TEST_CASE("shots follow the probabilities, whatever the ranks and the layout", "[mpi]") {
  const auto [qubits, measured, shots] =
      GENERATE(table<int, int, int>({{1, 1, 1001}, {6, 4, 2500000}, {18, 5, 20000}, {18, 17, 50000}, {18, 18, 50000}}));
  Generator random(qubits + measured);
  const QubitList list = some_qubits(qubits, measured, random);
  plain::State values = plain::random_state(qubits, random);
  for (std::uint64_t i = 0; i < values.size(); ++i) values[i] *= i % 7 == 3 ? 0 : 1 + outcome_of(i, list) % 4;
  const std::vector<double> table = marginal(plain::normalised(values), list);

  const std::vector<Count> counts = state_vector(values, random).sample(list, shots, 11);
  CHECK(deviation(counts, table, shots) < 4);
  CHECK(std::ranges::all_of(counts, [&](const Count& count) { return table.at(count.bits) > 0; }));
  CHECK(std::ranges::adjacent_find(counts, std::greater_equal(), &Count::bits) == counts.end());
  StateVector alone(Execution(), Communicator(), qubits);
  alone.set_amplitudes(0, values);
  CHECK((alone.sample(list, shots, 11) == counts));
  CHECK((alone.sample(list, shots, 12) != counts));
}

TEST_CASE("counts scatter between seeds as binomial ones do") {
  StateVector psi(Execution(), Communicator(), 1);
  psi.apply(gates::ry(0, 2 * std::asin(std::sqrt(0.3))));
  constexpr int seeds = 2000;
  const int shots = GENERATE(1, 20);
  double sum = 0, squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Count last = psi.sample({0}, shots, seed).back();
    const double excess = (static_cast<double>(last.bits * last.shots) - 0.3 * shots) / std::sqrt(0.21 * shots);
    sum += excess;
    squares += excess * excess;
  }
  CHECK_NEAR(sum / seeds, 0, 4 / std::sqrt(seeds));
  CHECK_NEAR(squares / seeds, 1, 4 * std::sqrt(2.0 / seeds));
}

TEST_CASE("measurement selects by the cumulative probability and collapses", "[mpi]") {
  const auto [qubits, measured] = GENERATE(table<int, int>({{1, 1}, {5, 2}, {15, 14}}));
  Generator random(qubits);
  const plain::State values = plain::random_state(qubits, random);
  const QubitList list = some_qubits(qubits, measured, random);
  const std::vector<double> table = marginal(values, list);
  for (const double u : {0.0, uniform(1, 0), uniform(1, 1), 1 - 0x1p-53}) {
    std::uint64_t bits = 0;
    for (double sum = table[0]; sum <= u && bits + 1 < table.size();) sum += table[++bits];
    plain::State expected = values;
    for (std::uint64_t i = 0; i < values.size(); ++i) expected[i] *= outcome_of(i, list) == bits ? 1 : 0;

    StateVector psi = state_vector(values, random), forced = psi.clone(), projected = psi.clone();
    const Outcome outcome = psi.measure(list, u);
    CHECK(outcome.bits == bits);
    CHECK_NEAR(outcome.probability, table[bits], tolerance());
    CHECK_NEAR(forced.force(list, bits), table[bits], tolerance());
    projected.project(list, bits);
    CHECK(plain::distance(contents(psi), plain::normalised(expected)) < tolerance());
    CHECK(plain::distance(contents(forced), plain::normalised(expected)) < tolerance());
    CHECK(plain::distance(contents(projected), expected) < tolerance());
    psi.reset(list[0], u);
    CHECK_NEAR(psi.probability({list[0]}, 0), 1, tolerance());
  }
}

TEST_CASE("a pure density matrix has the outcomes of its statevector", "[mpi]") {
  Generator random(3);
  StateVector psi = state_vector(plain::random_state(5, random), random);
  DensityMatrix rho = partial_trace(psi, {});
  scramble(rho, random);
  const QubitList list{4, 0, 2};
  CHECK_NEAR(rho.total_probability(), 1, tolerance());
  CHECK(difference(rho.probabilities(list), psi.probabilities(list)) < tolerance());
  CHECK(difference(rho.p_one(), psi.p_one()) < tolerance());
  CHECK(bits_of(rho.likeliest(list, 4)) == bits_of(psi.likeliest(list, 4)));
  CHECK(rho.sample(list, 500, 1) == psi.sample(list, 500, 1));
  CHECK(rho.measure({3, 1}, 0.6).bits == psi.measure({3, 1}, 0.6).bits);
  CHECK(plain::distance(contents(rho), contents(partial_trace(psi, {}))) < tolerance());

  rho.project({0}, 0);
  rho.project({0}, 1);
  CHECK_THROWS_AS(rho.sample(list, 1, 1), Error);
  CHECK_THROWS_AS(rho.measure(list, 0.5), Error);
}
