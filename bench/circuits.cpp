#include "circuit_files.hpp"
#include "harness.hpp"

#include <tessera/quantum/circuits.hpp>
#include <tessera/quantum/qasm/read_circuit.hpp>
#include <tessera/quantum/state_vector.hpp>

#include <cstdlib>

namespace tessera::bench {
namespace {

using namespace quantum;

/// `again` starts from zero, and may use the plan of the call before. `unfused` makes a pass for each gate.
enum class Start { zero, random, again, unfused };

void time_circuit(Run& run, const Communicator& world, const CircuitFile& file, Precision precision, Start start) {
  const qasm::FileCircuit circuit = qasm::read_circuit(file.path);
  StateOptions options{.precision = precision, .fuse = start != Start::unfused};
  if (start != Start::again) options.plans_kept = 0;
  StateVector state(Execution(), world, circuit.qubits, options);
  const bool single = precision == Precision::fp32;

  if (start == Start::random) state.set_random_state(1);
  // The floor is to write the state, and to read it unless it starts as zero.
  const auto bytes = static_cast<double>(Register::bytes(world, circuit.qubits, options));
  run.time({start == Start::random ? 2 * bytes : bytes, 0}, [&] {
    if (start != Start::random) state.set_basis_state(0);
    state.apply(circuit.gates);
    state.finish();
  });
  run.report("gates", static_cast<double>(circuit.gates.size()));

  if (start == Start::random) {
    state.set_random_state(1);
    const std::vector<Amplitude> before = state.amplitudes(0, 64);
    state.apply(circuit.gates);
    state.finish();
    state.apply(circuits::inverse(circuit.gates));
    const double tolerance = (single ? 1e-4 : 1e-12) * std::exp2(-0.5 * circuit.qubits);
    for (int i = 0; const Amplitude after : state.amplitudes(0, 64))
      run.check(std::abs(after - before[i++]) < tolerance, "the inverse circuit does not restore the state");
    state.set_basis_state(0);
    state.apply(circuit.gates);
  }
  // The expected values have at least seven digits.
  run.check(std::abs(state.total_probability() - 2 * state.p_one()[0] - file.z0) < (single ? 2e-5 : 1e-7),
            "<Z0> differs");
  run.check(
      std::abs(std::norm(state.amplitude(0)) - file.p_all_zero) <= (single ? 1e-3 : 1e-6) * file.p_all_zero + 1e-25,
      "the probability of all zeros differs");
}

}  // namespace

void add_circuits(Suite& suite) {
  const char* const folder = std::getenv("TESSERA_BENCH_CIRCUITS");
  for (const CircuitFile& file : circuit_files(folder != nullptr ? folder : "../shared/reference/circuits/bench")) {
    for (const auto& precision : {std::pair{Precision::fp64, "fp64"}, std::pair{Precision::fp32, "fp32"}}) {
      for (const auto& start : {std::pair{Start::zero, "zero"}, std::pair{Start::random, "random"},
                                std::pair{Start::again, "again"}, std::pair{Start::unfused, "unfused"}}) {
        if (start.first == Start::unfused && std::stoi(file.qubits) > 26) continue;  // which would take minutes
        suite.add(
            fmt::format("circuit/{}/{}/{}/{}", file.family, file.qubits, precision.second, start.second),
            [=, world = suite.world()](Run& run) { time_circuit(run, world, file, precision.first, start.first); });
      }
    }
  }
}

}  // namespace tessera::bench
