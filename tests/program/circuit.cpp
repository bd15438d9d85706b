#include "program.hpp"

#include <catch2/catch_approx.hpp>

#include <cmath>

using namespace tessera::test;
using Catch::Approx, Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* pair_text = "input float a; input int n; qubit[2] q; ry(n * a) q[0]; cx q[0], q[1];";
constexpr const char* feedback_text =
    "qubit[2] q; bit[2] c; h q[0]; c[0] = measure q[0]; if (c[0]) h q[1]; c[1] = measure q[1];";
const std::string pair_job = "circuit pair.qasm --input a=pi/6,n=2 ";

struct Files : Folder {
  Files() {
    put(*this / "pair.qasm", pair_text);
    put(*this / "feedback.qasm", feedback_text);
  }
};

}  // namespace

TEST_CASE("circuit gives exact results, and draws them as bars") {
  const Files folder;
  std::filesystem::create_directory(folder / "0");
  put(folder / "0/h.txt", "2 XX\n-1 Z0\n");
  const Outcome outcome = run(folder, pair_job + "--observable 0/h.txt --observable 'Z0 Z1,-Z1' --shots 10 --json");
  CHECK(outcome.at("/qubits") == "2");
  CHECK(outcome.at("/exact") == "true");
  CHECK(outcome.number("/probabilities/11") == Approx(0.25));
  CHECK(outcome.number("/p_one/1") == Approx(0.25));
  CHECK(outcome.number("/expectations/0~1h.txt") == Approx(std::sqrt(3) - 0.5));
  CHECK(outcome.number("/expectations/Z0 Z1") == Approx(1));
  CHECK(outcome.number("/expectations/-Z1") == Approx(-0.5));
  CHECK(outcome.number("/counts/00") + outcome.number("/counts/11") == 10);
  CHECK_THAT(run(folder, pair_job).out, ContainsSubstring("00       0.75         " + std::string(40, '#') +
                                                          "\n11       0.25         " + std::string(13, '#') + '\n'));
  CHECK_THAT(run(folder, pair_job + "--top 1 --precision fp32 --json").at("/probabilities"),
             !ContainsSubstring("\"11\""));
}

TEST_CASE("circuit marks estimates, and repeats them on any ranks") {
  const Files folder;
  const std::string job = "circuit feedback.qasm --noise depolarising=0.1 --method trajectories --observable ZI --json";
  const Outcome outcome = run(folder, job);
  CHECK(outcome.at("/exact") == "false");
  CHECK(outcome.at("/method") == "\"trajectories\"");
  CHECK(outcome.at("/shots") == "1024");
  CHECK(outcome.number("/expectation_errors/ZI") > 0);
  CHECK_THAT(outcome.out, !ContainsSubstring("probabilities"));
  CHECK(Process(folder, launched(2, program(job))).wait().at("/counts") == outcome.at("/counts"));
  CHECK(run(folder, job + " --seed 2").at("/counts") != outcome.at("/counts"));
}

TEST_CASE("circuit takes a config file, and saves and loads states") {
  const Files folder;
  put(folder / "job.toml", "input = ['a = 0.5', 'n=1']\nsave_state = 'state.h5'\nnoise = 'dephasing=0'");
  CHECK(run(folder, "circuit pair.qasm --config job.toml --json").at("/method") == "\"density_matrix\"");
  check_failure(run(folder, "circuit pair.qasm --config job.toml"), 2, "exists");
  put(folder / "undo.qasm", "qubit[2] q; cx q[0], q[1]; ry(-0.5) q[0];");
  CHECK(run(folder, "circuit undo.qasm --load-state state.h5 --json").number("/probabilities/00") == Approx(1));
}

TEST_CASE("circuit refuses bad input") {
  const Files folder;
  put(folder / "bad.qasm", "qubit q;\nhadamard q;");
  put(folder / "wide.qasm", "qubit[50] q; h q;");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"circuit bad.qasm", "bad.qasm:2:1: 'hadamard' is not a gate"},
           {"circuit missing.qasm", "cannot read missing.qasm"},
           {"circuit wide.qasm", "18014398509481984 bytes"},
           {"circuit pair.qasm", "the input a has no value"},
           {"circuit pair.qasm --input a", "--input: 'a' is not of the form NAME=VALUE"},
           {pair_job + "--input a=1", "a is given twice"},
           {pair_job + "--noise leakage=0.1", "'leakage' is not one of"},
           {pair_job + "--noise dephasing=2", "from 0 to 1"},
           {pair_job + "--observable h.txt", "nor is 'h.txt' a file"},
           {pair_job + "--load-state pair.qasm", "not an HDF5 file"}}) {
    INFO(arguments);
    check_failure(run(folder, arguments), 2, cause);
  }
  check_failure(Process(folder, launched(2, program("circuit bad.qasm"))).wait(), 2, "bad.qasm:2:1");
}
