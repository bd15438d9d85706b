#include "cases.hpp"

using namespace tessera;
using namespace tessera::quantum;
using namespace tessera::quantum::cases;

namespace {

/// The blocks of the first columns of a unitary. With `weakness`, it mostly does nothing.
Channel random_channel(const QubitList& targets, Generator& random, double weakness = 0) {
  const std::size_t size = bit(std::ssize(targets));
  const std::vector<Amplitude> unitary = plain::random_unitary(std::ssize(targets) + 1, random);
  std::vector<Channel::Matrix> kraus(3);
  for (std::size_t row = 0; row < 2 * size; ++row)
    for (std::size_t column = 0; column < size; ++column)
      kraus[row / size].push_back(std::sqrt(1 - weakness) * unitary[row * 2 * size + column]);
  for (std::size_t i = 0; i < size * size; ++i) kraus[2].emplace_back(i % (size + 1) == 0 ? std::sqrt(weakness) : 0);
  return {targets, kraus};
}

/// A Pauli channel whose errors all differ in probability.
Channel uneven_channel(int first, int second) {
  std::vector<Channel::Matrix> kraus = channels::depolarising(first, second, 15.0 / 16).kraus();
  for (int k = 0; k < 16; ++k)
    for (Amplitude& entry : kraus[k]) entry *= std::sqrt((k + 1) / 8.5);
  return {{first, second}, kraus};
}

std::vector<Channel> examples(Generator& random) {
  return {channels::dephasing(4, 0.2),
          channels::dephasing(3, 1, 0.4),
          channels::depolarising(0, 0.3),
          channels::depolarising(4, 2, 0.5),
          channels::depolarising(0, 1, 15.0 / 16),
          channels::pauli(1, 0.1, 0.2, 0.3),
          channels::damping(3, 0.3),
          channels::damping(4, 1),
          uneven_channel(2, 0),
          random_channel({2}, random),
          random_channel({4, 0}, random, 0.5),
          random_channel({1, 4, 3}, random)};
}

plain::State after_kraus(const Channel& channel, int k, plain::State psi) {
  plain::apply(psi, {std::make_shared<const Gate::Table>(Gate::Table{channel.targets(), channel.kraus()[k], false})});
  return psi;
}

}  // namespace

TEST_CASE("a channel takes a density matrix to the sum over its Kraus operators", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  Generator random(1);
  const Mixture mixture(5, random);
  for (const Channel& channel : examples(random)) {
    plain::State expected;
    for (int k = 0; k < std::ssize(channel.kraus()); ++k)
      for (const plain::State& psi : mixture.parts) add_outer(expected, after_kraus(channel, k, psi), 0.5);
    DensityMatrix rho = density_matrix(mixture.matrix(), random, precision);
    rho.apply(channel);
    CHECK(plain::distance(contents(rho), expected) < tolerance(precision));
  }
}

TEST_CASE("the named channels shrink Pauli expectations as their formulas say", "[mpi]") {
  Generator random(2);
  const DensityMatrix start = density_matrix(Mixture(2, random).matrix(), random);
  const auto check = [&](const Channel& channel, const char* string, double factor, double shift = 0) {
    DensityMatrix rho = start.clone();
    rho.apply(channel);
    const PauliSum observable = parse_pauli_sum(string);
    CHECK_NEAR(rho.expectation(observable), factor * start.expectation(observable) + shift, tolerance());
  };
  check(channels::dephasing(1, 0.2), "X1 + Y1", 0.6);
  check(channels::dephasing(1, 0.2), "Z1 + X0", 1);
  check(channels::dephasing(0, 1, 0.3), "XI + YX + ZY", 0.6);
  check(channels::dephasing(0, 1, 0.3), "ZZ + IZ", 1);
  check(channels::depolarising(0, 0.3), "X0 + Y0 + Z0", 0.6);
  check(channels::depolarising(0, 1, 0.3), "XI + YZ + IZ", 0.68);
  check(channels::pauli(0, 0.1, 0.05, 0.2), "X0", 0.5);
  check(channels::pauli(0, 0.1, 0.05, 0.2), "Y0", 0.4);
  check(channels::damping(1, 0.36), "X1", 0.8);
  check(channels::damping(1, 0.36), "Z1", 0.64, 0.36);

  DensityMatrix rho = start.clone();
  rho.reset(1);
  CHECK(difference(rho.p_one(), {start.p_one()[0], 0}) < tolerance());
}

TEST_CASE("a step of a trajectory takes each branch with its probability", "[mpi]") {
  Generator random(3);
  const plain::State values = plain::random_state(5, random);
  const StateVector start = state_vector(values, random);
  constexpr int steps = 100;
  for (const Channel& channel : examples(random)) {
    std::vector<int> taken(channel.kraus().size());
    for (int step = 0; step < steps; ++step) {
      StateVector psi = start.clone();
      const int k = psi.apply(channel, (step + 0.5) / steps);
      ++taken.at(k);
      if (step % 7 == 0)
        CHECK(plain::distance(contents(psi), plain::normalised(after_kraus(channel, k, values))) < tolerance());
    }
    // The numbers of a branch form two intervals at most.
    for (int k = 0; k < std::ssize(taken); ++k)
      CHECK_NEAR(taken[k], steps * marginal(after_kraus(channel, k, values), {})[0], 2);
  }
}

TEST_CASE("a long trajectory stays normalised", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  Generator random(4);
  plain::State expected = plain::random_state(4, random);
  StateVector psi = state_vector(expected, random, precision);
  // The first 600 steps never look at the state, and would take its norm beyond the range of a float.
  for (int step = 0; step < 640; ++step) {
    const Channel channel = channels::damping(step % 4, 0.5);
    psi.apply(gates::sx(step % 4));
    plain::apply(expected, gates::sx(step % 4));
    const int k = psi.apply(channel, step < 600 ? 0.1 : uniform(4, step));
    expected = plain::normalised(after_kraus(channel, k, expected));
  }
  CHECK(plain::distance(contents(psi.clone()), expected) < tolerance(precision));
}

TEST_CASE("bad channels are refused") {
  CHECK_REFUSED(Channel({0}, {{1, 0, 0, 0.5}}), "does not preserve the trace: entry (1, 1)");
  CHECK_REFUSED(Channel({0}, {{1, 0, 0, std::nan("")}}), "does not preserve the trace");
  CHECK_REFUSED(Channel({0}, {}), "does not preserve the trace");
  CHECK_REFUSED(Channel({0, 1}, {{1, 0, 0, 1}}), "it needs 16");
  CHECK_REFUSED(Channel({0, 1, 2, 3, 4, 5}, {}), "1 to 5");
  CHECK_REFUSED(channels::depolarising(1, 1, 0.1), "named twice");
  CHECK_REFUSED(channels::damping(0, 1.5), "is 1.5; it must be from 0 to 1");
  CHECK_REFUSED(channels::pauli(0, 0.5, 0.5, 0.5), "total probability 1.5");
  CHECK_REFUSED(DensityMatrix(Execution(), Communicator(), 2).apply(channels::damping(2, 0.1)), "qubit 2");
  CHECK_REFUSED(StateVector(Execution(), Communicator(), 2).apply(channels::damping(2, 0.1), 0), "qubit 2");
}
