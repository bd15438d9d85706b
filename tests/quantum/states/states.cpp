#include "cases.hpp"

#include <tessera/quantum/circuits.hpp>

#include <unistd.h>

#include <fstream>
#include <numbers>

using namespace tessera;
using namespace tessera::quantum;
using namespace tessera::quantum::cases;

namespace {

/// The plain partial trace of a matrix.
plain::State reduced(const plain::State& rho, int qubits, const QubitList& traced) {
  QubitList kept;
  for (int qubit = 0; qubit < qubits; ++qubit)
    if (std::ranges::count(traced, qubit) == 0) kept.push_back(qubit);
  plain::State result(bit(2 * std::ssize(kept)));
  for (std::uint64_t i = 0; i < rho.size(); ++i)
    if (outcome_of(i, traced) == outcome_of(i >> qubits, traced))
      result[outcome_of(i, kept) | outcome_of(i >> qubits, kept) << kept.size()] += rho[i];
  return result;
}

}  // namespace

TEST_CASE("circuits act on both kinds of state as on the plain one", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const int qubits = GENERATE(1, 2, 5);
  Generator random(qubits);
  Mixture mixture(qubits, random);
  StateVector psi = state_vector(mixture.parts[0], random, precision);
  DensityMatrix rho = density_matrix(mixture.matrix(), random, precision);
  const Circuit circuit = plain::random_circuit(qubits, 40, random, 2);
  for (const Gate& gate : circuit) psi.apply(gate);
  rho.apply(circuit);
  for (plain::State& part : mixture.parts) part = plain::after(circuit, part);
  CHECK(plain::distance(contents(psi), mixture.parts[0]) < tolerance(precision));
  CHECK(plain::distance(contents(rho), mixture.matrix()) < tolerance(precision));
  CHECK_NEAR(rho.element(1, 0), mixture.matrix()[1], tolerance(precision));
}

TEST_CASE("initial states, clones and ranges of amplitudes", "[mpi]") {
  Generator random(1);
  StateVector psi(Execution(), world(), 6, spread());
  DensityMatrix rho(Execution(), world(), 3, spread());
  psi.set_basis_state(37);
  rho.set_basis_state(5);
  CHECK(contents(psi) == plain::basis_state(6, 37));
  CHECK(contents(rho) == plain::basis_state(6, 5 + 8 * 5));

  const StateVector copy = psi.clone();
  psi.set_plus_state();
  rho.set_plus_state();
  plain::State expected(64, 0.125);
  CHECK(plain::distance(contents(psi), expected) < tolerance());
  CHECK(plain::distance(contents(rho.clone()), expected) < tolerance());
  CHECK(copy.amplitude(37) == 1.0);

  scramble(psi, random);
  const plain::State patch = plain::random_state(5, random);
  psi.set_amplitudes(11, patch);
  std::ranges::copy(patch, expected.begin() + 11);
  CHECK(psi.amplitudes(11, 32) == patch);
  CHECK(plain::distance(contents(psi), expected) < tolerance());
  psi.copy_from(copy);
  CHECK(contents(psi) == contents(copy));
}

TEST_CASE("a random state depends on its seed alone, and is Haar distributed", "[mpi]") {
  const int qubits = GENERATE(1, 14);
  StateVector shared(Execution(), world(), qubits, spread()), alone(Execution(), Communicator(), qubits);
  Generator random(2);
  scramble(shared, random);
  shared.set_random_state(7);
  alone.set_random_state(7);
  const plain::State values = contents(shared);
  CHECK(plain::distance(values, contents(alone)) < 1e-14);
  CHECK_NEAR(plain::inner_product(values, values), 1.0, tolerance());
  alone.set_random_state(8);
  if (qubits == 1) return;
  CHECK(std::norm(plain::inner_product(values, contents(alone))) < 1e-3);
  double collisions = 0;
  for (const Amplitude& value : values) collisions += std::norm(value) * std::norm(value);
  CHECK_NEAR(collisions * bit(qubits), 2, 0.08);  // five standard deviations
}

TEST_CASE("inner products, fidelities, purity and mixing", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const int qubits = GENERATE(1, 3, 7);
  const double limit = tolerance(precision);
  Generator random(qubits);
  const Mixture mixture(qubits, random);
  const auto& [a, b] = mixture.parts;
  const StateVector bra = state_vector(a, random, precision), ket = state_vector(b, random, precision);
  const double overlap = std::norm(plain::inner_product(a, b));
  CHECK_NEAR(inner_product(bra, ket), plain::inner_product(a, b), limit);
  CHECK_NEAR(inner_product(ket, ket), 1.0, limit);
  CHECK_NEAR(fidelity(bra, ket), overlap, limit);

  DensityMatrix rho(Execution(), world(), qubits, spread(precision));
  DensityMatrix sigma = rho.clone();
  rho.set_pure_state(bra);
  sigma.set_pure_state(ket);
  scramble(sigma, random);
  CHECK_NEAR(inner_product(rho, sigma), overlap, limit);
  scramble(rho, random);
  rho.mix(sigma, 0.5);
  CHECK(plain::distance(contents(rho), mixture.matrix()) < limit);
  CHECK_NEAR(rho.purity(), (1 + overlap) / 2, limit);
  rho.mix(sigma, 0.6);
  CHECK_NEAR(fidelity(rho, bra), 0.2 + 0.8 * overlap, limit);
}

TEST_CASE("partial traces of both kinds of state", "[mpi]") {
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const auto [qubits, gone] = GENERATE(table<int, int>({{2, 1}, {4, 0}, {6, 1}, {6, 3}, {9, 2}, {9, 5}, {9, 8}}));
  Generator random(qubits + gone);
  const Mixture mixture(qubits, random);
  const QubitList traced = some_qubits(qubits, gone, random);
  plain::State pure;
  add_outer(pure, mixture.parts[0]);
  CHECK(plain::distance(contents(partial_trace(state_vector(mixture.parts[0], random, precision), traced)),
                        reduced(pure, qubits, traced)) < tolerance(precision));
  CHECK(plain::distance(contents(partial_trace(density_matrix(mixture.matrix(), random, precision), traced)),
                        reduced(mixture.matrix(), qubits, traced)) < tolerance(precision));
}

TEST_CASE("states larger than the buffers", "[mpi]") {
  Generator random(3);
  const StateVector psi = state_vector(plain::random_state(11, random), random);
  const DensityMatrix rho = partial_trace(psi, {});
  plain::State expected;
  add_outer(expected, contents(psi));
  CHECK(plain::distance(contents(rho), expected) < tolerance());

  const StateVector large = state_vector(expected, random);
  const QubitList all = some_qubits(22, 22, random);
  CHECK(difference(large.probabilities(all), marginal(expected, all)) < tolerance());
}

TEST_CASE("the Fourier transform, Pauli gates and inverses", "[mpi]") {
  StateVector psi(Execution(), world(), 5, spread());
  const QubitList qubits{3, 0, 4, 1};
  psi.set_basis_state(0b01110);
  psi.apply(circuits::qft(qubits));
  plain::State expected(32);
  for (int i = 0; i < 32; ++i)
    if (contains(i, 2)) expected[i] = std::polar(0.25, std::numbers::pi / 8 * 0b1001 * outcome_of(i, qubits));
  CHECK(plain::distance(contents(psi), expected) < tolerance());
  psi.apply(circuits::inverse(circuits::qft(qubits)));
  psi.apply(circuits::pauli(pauli_string("XIZIY")));
  CHECK_NEAR(psi.amplitude(0b11111), Amplitude(0, -1), tolerance());
}

TEST_CASE("Trotter formulas converge at their order") {
  const PauliSum hamiltonian = parse_pauli_sum("0.7 XXI - 0.4 IYZ + 0.9 ZIX + 0.3 IZI + 0.2");
  Generator random(4);
  const plain::State start = plain::random_state(3, random);
  plain::State exact = start, term = start;
  for (int n = 1; n < 30; ++n) {
    const plain::State last = std::exchange(term, plain::State(8));
    for (int row = 0; row < 8; ++row) {
      for (const auto& [coefficient, string] : hamiltonian)
        term[row] += Amplitude(0, -0.8 / n) * coefficient * plain::pauli_row(string, last, row);
      exact[row] += term[row];
    }
  }
  const int order = GENERATE(1, 2, 4, 6);
  const auto error = [&](int steps) {
    return plain::distance(plain::after(circuits::trotter(hamiltonian, 0.8, order, steps), start), exact);
  };
  CHECK_NEAR(std::log2(error(3) / error(6)), order, 0.1);
  CHECK_REFUSED(circuits::trotter(hamiltonian, 1, 3, 1), "order 3");
  CHECK_REFUSED(circuits::trotter(hamiltonian, 1, 2, 0), "at least one step");
  CHECK_REFUSED(circuits::trotter(hamiltonian, 1, 40, 1), "over the limit");
}

TEST_CASE("a new state takes its memory at once, so that the next is not promised the same") {
  const auto resident_bytes = [] {
    double pages = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  const double before = resident_bytes();
  const StateVector psi(Execution(), Communicator(), 24);
  if (!on_gpu) CHECK(resident_bytes() - before > 0.9 * sizeof(Amplitude) * 0x1p24);
}

TEST_CASE("bad gates and arguments are refused, and change nothing", "[mpi]") {
  Generator random(5);
  StateVector psi(Execution(), world(), 6, spread());
  const auto table = [](std::vector<int> targets, std::vector<Amplitude> entries, bool diagonal = false) {
    return Gate{std::make_shared<const Gate::Table>(Gate::Table{std::move(targets), std::move(entries), diagonal})};
  };
  CHECK_REFUSED(psi.apply(gates::h(6)), "qubit 6 is not in the state, whose qubits are 0 to 5");
  CHECK_REFUSED(psi.apply(gates::cx(9, 0)), "qubit 9");
  CHECK_REFUSED(psi.apply(gates::rx(0, parameter(0))), "parameter 0");
  CHECK_REFUSED(psi.apply(Gate{Gate::Single{0, {{{1, 1}, {0, 1}}}}}), "not unitary");
  CHECK_REFUSED(psi.apply(Gate{Gate::Single{-1, Matrix2::identity()}}), "qubit -1");
  CHECK_REFUSED(psi.apply(Gate{Gate::Swap{2, 2}}), "named twice");
  CHECK_REFUSED(psi.apply(Gate{Gate::Swap{1, 2}, 2, 2}), "named twice");
  CHECK_REFUSED(psi.apply(Gate{Gate::Swap{1, 2}, 0, 1}), "not one of its controls");
  CHECK_REFUSED(psi.apply(Gate{Gate::Rotation{{1, 0}, std::nan("")}}), "finite");
  CHECK_REFUSED(psi.apply(Gate{Gate::SharedTable()}), "null");
  CHECK_REFUSED(psi.apply(table({0, 1}, {1, 0, 0, 1})), "needs 16 entries");
  CHECK_REFUSED(psi.apply(table({0}, {1, 0.5}, true)), "not unitary");
  std::vector<Amplitude> entries = plain::random_unitary(4, random);
  entries[77] += 1e-8;
  CHECK_REFUSED(psi.apply(table({0, 1, 2, 3}, entries)), "not unitary");
  CHECK_REFUSED(psi.apply({gates::x(0), gates::ry(1, parameter(1))}, std::array{0.5}), "gate 1 of the circuit");

  CHECK_REFUSED(psi.set_basis_state(64), "the last is 63");
  CHECK_REFUSED(psi.amplitudes(60, 5), "64 in all");
  CHECK_REFUSED(psi.set_amplitudes(3, plain::State{1, std::nan("")}), "amplitude 4");
  CHECK_REFUSED(psi.probabilities({1, 1}), "named twice");
  CHECK_REFUSED(psi.probability({1}, 2), "no outcome 2");
  CHECK_REFUSED(psi.measure({0}, 1), "[0, 1)");
  CHECK_REFUSED(psi.force({0}, 1), "cannot be forced");
  CHECK_REFUSED(psi.sample({0}, -1, 0), "-1 shots");
  CHECK_REFUSED(psi.likeliest({0}, max_likeliest + 1), "cannot be listed");
  CHECK_REFUSED(psi.expectation(parse_pauli_sum("Z6")), "qubit 6");
  CHECK_REFUSED(partial_trace(psi, psi.all_qubits()), "must leave a qubit");
  CHECK_REFUSED(inner_product(psi, StateVector(Execution(), world(), 6, spread(Precision::fp32))), "fp32");
  CHECK_REFUSED(DensityMatrix(Execution(), world(), 29), "1 to 28");
  CHECK(contents(psi) == plain::basis_state(6));
}

TEST_CASE("a random density matrix is the random statevector of its seed", "[mpi]") {
  StateVector psi(Execution(), world(), 4, spread());
  DensityMatrix rho(Execution(), world(), 4, spread());
  psi.set_random_state(5);
  rho.set_random_state(5);
  plain::State wanted;
  add_outer(wanted, contents(psi));
  CHECK(plain::distance(contents(rho), wanted) < tolerance());
}
