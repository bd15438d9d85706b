#include "io/scratch.hpp"
#include "quantum/plain.hpp"
#include "support/world.hpp"

#include <tessera/io/output.hpp>
#include <tessera/quantum/qasm/read_circuit.hpp>
#include <tessera/quantum/run/binomial.hpp>
#include <tessera/quantum/run/run.hpp>

#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace tessera::quantum {
namespace {

using Distribution = std::map<std::string, double>;
using enum Noise::Kind;

auto near(double value) { return Catch::Approx(value).epsilon(0).margin(1e-12); }

/// Shares out even small states.
RunResult run_text(const std::string& text, RunOptions options = {}, const Communicator& world = test::world()) {
  options.state.min_local_qubits = 3;
  return run(Execution(), world, qasm::parse_text(text), options);
}

void check_exact(const RunResult& result, const Distribution& wanted) {
  CHECK(result.exact);
  CHECK(result.probabilities.size() == wanted.size());
  for (const auto& [key, p] : result.probabilities) CHECK(p == near(wanted.at(key)));
}

/// To five standard deviations.
void check_counts(const RunResult& result, const Distribution& wanted) {
  Distribution found(result.counts.begin(), result.counts.end());
  const auto shots = static_cast<double>(result.shots);
  double total = 0;
  for (const auto& [key, p] : wanted) {
    INFO(key);
    CHECK(std::abs(found[key] - shots * p) <= 5 * std::sqrt(shots * p * (1 - p)));
    total += found[key];
  }
  CHECK(total == shots);
  CHECK(std::ranges::is_sorted(result.counts, {},
                               [](const auto& count) { return std::pair(-count.second, count.first); }));
}

/// Outcomes steer gates, and qubits are used again.
const std::string feedback = R"(
  qubit[5] q; bit[5] c;
  for int round in [1:3] {
    for int k in [0:4] { ry(0.3 * round + k) q[k]; cx q[k], q[(k + 1) % 5]; }
    c[round] = measure q[round];
    if (c[round]) h q[0]; else reset q[4];
  }
  c[0] = measure q[0];)";

TEST_CASE("final measurements give exact results", "[mpi]") {
  const std::string gates = "qubit[6] q; for int k in [0:5] { u3(k + 1, 2, 3) q[k]; crx(k) q[k], q[(k + 2) % 6]; }";
  const plain::State psi = plain::after(qasm::to_circuit(qasm::parse_text(gates)).gates, plain::basis_state(6));
  Distribution wanted;
  double p_one = 0;
  for (unsigned k = 0; k < psi.size(); ++k) {
    wanted[fmt::format("{}{}10{}", k >> 1 & 1, k >> 4 & 1, k >> 1 & 1)] += std::norm(psi[k]);
    p_one += (k >> 4 & 1) * std::norm(psi[k]);
  }
  const PauliString string = pauli_string("X0 Y3 Z5");
  Amplitude expectation = 0;
  for (unsigned k = 0; k < psi.size(); ++k) expectation += std::conj(psi[k]) * plain::pauli_row(string, psi, k);

  const RunResult result = run_text(gates + "bit[3] a = \"100\"; bit[2] b; a[0] = measure q[1]; b = measure q[{4, 1}];",
                                    {.shots = 10'000, .observables = {{{2, string}, {1, {}}}}});
  check_exact(result, wanted);
  check_counts(result, wanted);
  CHECK(std::ranges::is_sorted(result.probabilities, std::greater(), [](const auto& entry) { return entry.second; }));
  CHECK(result.p_one.at(2) == 1);
  CHECK(result.p_one.at(3) == near(p_one));
  CHECK(result.expectations.at(0) == near(1 + 2 * expectation.real()));
}

TEST_CASE("measurements and resets that change nothing keep a run exact") {
  const Distribution bell = {{"00", 0.5}, {"11", 0.5}};
  check_exact(run_text("qubit[2] q; reset q; h q[0]; cx q[0], q[1];"), bell);
  check_exact(
      run_text(
          "qubit[2] q; bit[2] c; h q[0]; c[0] = measure q[0]; t q[0]; cx q[0], q[1]; c[1] = measure q[1]; reset q;"),
      bell);
  check_exact(run_text("qubit q; bit[2] c; def f(qubit r) -> bit { return measure r; } h q; c[0] = f(q); c[1] = c[0];"),
              bell);
  check_exact(run_text("qubit q; bit[2] c; x q; c[0] = measure q; reset q; if (c[0]) h q; c[1] = measure q;"),
              {{"01", 0.5}, {"11", 0.5}});
  check_exact(run_text("qubit q; bit[2] c; h q; c[0] = measure q; reset q; c[1] = measure q;"),
              {{"00", 0.5}, {"01", 0.5}});
  check_exact(run_text("qubit[2] q;"), {{"00", 1}});
  CHECK(run_text("qubit q; h q;").counts.empty());
}

TEST_CASE("observables see a measurement that a gate follows, even as a control") {
  const std::string text = "qubit[2] q; bit[2] c; h q[0]; c[0] = measure q[0]; cx q[0], q[1]; c[1] = measure q[1];";
  RunOptions options{.observables = {parse_pauli_sum("X0 X1"), parse_pauli_sum("Z0 Z1")}};
  const RunResult result = run_text(text, options);
  CHECK(result.expectations.at(0) == near(0));
  CHECK(result.expectations.at(1) == near(1));
  options.shots = 1;
  CHECK(run_text(text, options).expectation_errors.empty());
}

TEST_CASE("idle qubits cost nothing") {
  const RunResult result = run_text("qubit[127] q; bit[127] c; reset q; x q[126]; h q[3]; barrier q; c = measure q;",
                                    {.observables = {parse_pauli_sum("X3 Z9 + 2 X3 X9")}});
  CHECK(result.simulated_qubits == 2);
  const std::string high = '1' + std::string(122, '0');
  check_exact(result, {{high + "0000", 0.5}, {high + "1000", 0.5}});
  CHECK(result.expectations.at(0) == near(1));
}

TEST_CASE("a rare branch may reach a new qubit") {
  const RunResult result = run_text(
      "qubit[100] q; bit[8] c; bit d; x q[0:7]; c = measure q[0:7]; if (c == 255) x q[99]; d = measure q[99];");
  check_exact(result, {{"111111111", 1}});
}

TEST_CASE("teleportation", "[mpi]") {
  const RunResult result = run_text(
      "qubit[3] q; bit[3] c; ry(1) q[0]; h q[1]; cx q[1], q[2]; cx q[0], q[1]; h q[0]; c[0:1] = measure q[0:1];"
      "if (c[1]) x q[2]; if (c[0]) z q[2]; c[2] = measure q[2];",
      {.shots = 100'000,
       .observables = {parse_pauli_sum("X2"), parse_pauli_sum("Z0")},
       .method = GENERATE(Method::statevector, Method::density_matrix)});
  Distribution wanted;
  for (int k = 0; k < 8; ++k) wanted[fmt::format("{:03b}", k)] = (1 + (k < 4 ? 1 : -1) * std::cos(1)) / 8;
  check_counts(result, wanted);
  CHECK(!result.exact);
  CHECK(result.probabilities.empty());
  CHECK(result.expectations[0] == near(std::sin(1)));
  CHECK(result.expectation_errors[0] == near(0));
  CHECK(result.expectations[1] == near(1 - 2 * result.p_one[0]));
  CHECK(result.expectation_errors[1] == Catch::Approx(std::sqrt(1e-5)).epsilon(1e-3));
}

TEST_CASE("many outcomes are drawn at once", "[mpi]") {
  const RunResult result = run_text(
      "qubit[10] q; bit[10] c; bit odd; ry(1) q[0]; x q[3]; h q[8]; cx q[0], q[9]; c = measure q; reset q[3:9];"
      "if (popcount(c) % 2 == 1) x q[3]; cx q[9], q[3]; odd = measure q[3];");
  const double one = std::pow(std::sin(0.5), 2) / 2;
  check_counts(result,
               {{"10000001000", 0.5 - one}, {"00100001000", 0.5 - one}, {"11000001001", one}, {"01100001001", one}});
}

TEST_CASE("repeat until success") {
  const RunResult result = run_text(
      "qubit q; bit[2] tries; bit done; while (!done) { reset q; h q; done = measure q; if (tries < 3) tries += 1; }",
      {.shots = 1'000'000});
  check_counts(result, {{"101", 0.5}, {"110", 0.25}, {"111", 0.25}});
  CHECK_REFUSED(run_text("qubit q; bit c; while (!c) { z q; c = measure q; }", {.max_steps = 100'000}),
                "still running");
}

TEST_CASE("an outcome that cannot occur is no mistake") {
  check_exact(run_text("qubit[2] q; bit c; x q[0]; c = measure q[0]; x q[1 / int(c)];"), {{"1", 1}});
  CHECK_REFUSED(run_text("qubit[2] q; bit c; h q[0]; c = measure q[0]; x q[1 / int(c)];"), "division by zero");
}

TEST_CASE("a reset breaks entanglement") {
  const std::string text = "qubit[2] q; h q[0]; cx q[0], q[1]; reset q[0]; x q[0]; h q[1];";
  check_counts(run_text(text), {{"01", 0.5}, {"11", 0.5}});
  check_exact(run_text(text, {.method = Method::density_matrix}), {{"01", 0.5}, {"11", 0.5}});
}

TEST_CASE("counts depend on the seed alone", "[mpi]") {
  RunOptions options{.shots = 200, .seed = 7};
  if (GENERATE(false, true)) {
    options.noise = {{amplitude_damping, 0.01}, {depolarising, 0.01}};
    options.method = Method::trajectories;
  }
  const auto counts = run_text(feedback, options, Communicator()).counts;
  for (const int copies : {64, 1, 0}) {
    options.max_copies = copies;
    CHECK(run_text(feedback, options).counts == counts);
  }
  options.seed = 8;
  CHECK(run_text(feedback, options).counts != counts);
}

TEST_CASE("noise follows each instruction once") {
  const std::string text = "qubit[3] q; gate g a, b { x a; z a; z a; } g q[0], q[1]; barrier q;";
  const auto p_one = [&](const std::vector<Noise>& noise) { return run_text(text, {.noise = noise}).p_one; };
  CHECK(p_one({{amplitude_damping, 0.1}})[0] == near(0.9));
  CHECK(p_one({{depolarising, 0.3}})[1] == near(0.2));
  CHECK(p_one({{depolarising, 0.3}})[2] == 0);
  CHECK(p_one({{depolarising, 0.3}, {amplitude_damping, 0.5}})[1] == near(0.1));
  const RunResult result =
      run_text("qubit q; h q;", {.observables = {parse_pauli_sum("X0")}, .noise = {{dephasing, 0.1}}});
  CHECK(result.method == Method::density_matrix);
  CHECK(result.expectations[0] == near(0.8));
}

TEST_CASE("trajectories agree with the density matrix", "[mpi]") {
  const std::string text = "qubit[2] q; ry(2) q; cx q[0], q[1]; rx(1) q[0]; h q[1];";
  RunOptions options{.observables = {parse_pauli_sum("X0 Z1 + Y0")},
                     .noise = {GENERATE(Noise{depolarising, 0.1}, Noise{amplitude_damping, 0.3}, Noise{dephasing, 0.2},
                                        Noise{amplitude_damping, 1})}};
  const RunResult exact = run_text(text, options);
  options.method = Method::trajectories;
  options.shots = 100'000;
  const RunResult sampled = run_text(text, options);
  CHECK(!sampled.exact);
  check_counts(sampled, {exact.probabilities.begin(), exact.probabilities.end()});
  CHECK(std::abs(sampled.expectations[0] - exact.expectations[0]) <= 5 * sampled.expectation_errors[0] + 1e-12);
}

TEST_CASE("noise too large for a density matrix runs by trajectories") {
  RunOptions options{.shots = 2, .noise = {{dephasing, 0.1}}};
  const RunResult result = run_text("qubit[20] q; x q;", options);
  CHECK(result.method == Method::trajectories);
  check_counts(result, {{std::string(20, '1'), 1}});
  options.method = Method::density_matrix;
  CHECK_REFUSED(run_text("qubit[20] q; x q;", options), "bytes");
}

TEST_CASE("a run goes on from a saved state", "[mpi]") {
  const test::Folder folder;
  const std::string path = test::shared_path(test::world(), folder, "state.h5");
  const Method method = GENERATE(Method::statevector, Method::density_matrix);
  io::Output output(test::world(), path, false);
  CHECK_REFUSED(run_text(feedback, {.save_state = &output}), "no one state to save");
  run_text("qubit[5] q; bit c; h q[1]; cx q[1], q[4]; c = measure q[1];", {.method = method, .save_state = &output});
  check_exact(run_text("qubit[5] q; cx q[1], q[4]; h q[1];", {.load_state = path}), {{"00000", 1}});
  check_counts(run_text("qubit[5] q; bit[2] c; c[0] = measure q[1]; if (c[0]) x q[4]; c[1] = measure q[4];",
                        {.load_state = path, .max_copies = 0}),
               {{"00", 0.5}, {"01", 0.5}});
  CHECK_REFUSED(run_text("qubit[4] q;", {.load_state = path}), "has 5 qubits, but the program declares 4");
}

TEST_CASE("bad options are refused") {
  CHECK_REFUSED(run_text("qubit q;", {.shots = 0}), "shots is 0");
  CHECK_REFUSED(run_text("qubit q;", {.top = -1}), "top is -1");
  CHECK_REFUSED(run_text("qubit q;", {.noise = {{dephasing, 1.5}}}), "the probability 1.5");
  CHECK_REFUSED(run_text("qubit q;", {.noise = {{dephasing, 0.5}}, .method = Method::statevector}),
                "cannot have noise");
  CHECK_REFUSED(run_text("qubit q;", {.observables = {parse_pauli_sum("Z1")}}), "acts on qubit 1");
  CHECK_REFUSED(run_text("bit c;"), "has no qubits");
}

TEST_CASE("binomial draws have their mean and variance, and ignore rounding") {
  std::mt19937_64 random(1), twin(1);
  constexpr int draws = 4000;
  const auto [trials, p] = GENERATE(std::pair{10, 0.3}, std::pair{100, 0.5}, std::pair{1'000'000, 1e-4});
  double sum = 0, squares = 0;
  int changed = 0;
  for (int k = 0; k < draws; ++k) {
    const std::int64_t draw = binomial(trials, p, random);
    changed += draw != binomial(trials, p + 1e-15, twin) ? 1 : 0;
    const double deviation = (static_cast<double>(draw) - trials * p) / std::sqrt(trials * p * (1 - p));
    sum += deviation;
    squares += deviation * deviation;
  }
  CHECK(changed == 0);
  CHECK(std::abs(sum) < 5 * std::sqrt(draws));
  CHECK(std::abs(squares - draws) < 5 * std::sqrt(2 * draws));
}

}  // namespace
}  // namespace tessera::quantum
