#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/quantum/run/options.hpp>

namespace tessera::quantum {

/// Simulates an OpenQASM program. Outcomes are keyed by its global bits, or by its qubits if it measures nothing. All
/// ranks must make the same call, and all get the result. Bad options and mistakes in the program throw InputError.
RunResult run(const Execution& space, const Communicator& world, const qasm::Program& program,
              const RunOptions& options = {});

}  // namespace tessera::quantum
