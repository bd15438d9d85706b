// What an OpenQASM program may ask for. docs/openqasm.md lists these for users.
#pragma once

#include <cstdint>

namespace tessera::quantum::qasm::limits {

/// Of a file and all that it includes.
inline constexpr std::int64_t text_bytes = 1 << 28;
inline constexpr int included_files = 1000;
inline constexpr int include_depth = 32;
/// Of blocks, of brackets, and of gates that are defined by gates.
inline constexpr int nesting = 500;
/// Operators in a row that are not constant, as in a + b + c.
inline constexpr int expression_depth = 4000;
inline constexpr int declared_qubits = 1 << 20;
/// Bits, variables, entries of arrays and arguments of definitions.
inline constexpr int cells = 1 << 22;
/// What one call of a gate expands to.
inline constexpr std::int64_t gates_of_call = 5'000'000;
/// Of a gate whose power is found from its matrix.
inline constexpr int power_qubits = 8;

/// The default for the work of one shot. A step is a statement, an operator, or a member of a register.
inline constexpr std::int64_t steps = 100'000'000;
inline constexpr int steps_of_gate = 4;
/// Drawing outcomes before the end takes passes over the state.
inline constexpr int steps_of_outcome = 1000;

}  // namespace tessera::quantum::qasm::limits
