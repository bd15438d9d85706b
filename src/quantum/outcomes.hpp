// The outcomes of measuring a register whose probabilities are |psi|^2. The arguments are not checked.
#pragma once

#include <tessera/quantum/state.hpp>
#include <tessera/quantum/workspace.hpp>

namespace tessera::quantum::detail {

/// Selects the basis states in which these qubits have their bits of `values`.
struct Condition {
  QubitSet qubits = 0, values = 0;
};

/// The probability of each outcome together with a condition on other qubits, in device memory on every rank.
double* tabulate(Workspace& workspace, Register& psi, std::span<const int> qubits, Condition given = {});
/// The same on the host.
std::vector<double> marginal(Workspace& workspace, Register& psi, std::span<const int> qubits, Condition given = {});

std::vector<double> p_one(Workspace& workspace, Register& psi);
/// `precision` says how much of a probability is rounding.
std::vector<Outcome> likeliest(Workspace& workspace, Register& psi, const QubitList& qubits, std::size_t most,
                               Precision precision);
std::vector<Count> sample(Workspace& workspace, Register& psi, const QubitList& qubits, std::int64_t shots,
                          std::uint64_t seed);

/// Throws Error unless the total is positive and finite.
void require_outcomes(double total_probability);

/// Tells apart the random numbers of one seed.
enum Purpose : std::uint16_t { for_caller, for_amplitudes, for_shots };

}  // namespace tessera::quantum::detail
