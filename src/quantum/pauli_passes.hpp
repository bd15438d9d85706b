// Sums of Pauli strings on registers of one size, precision and ranks, in few passes. Layouts may change.
#pragma once

#include <tessera/quantum/words.hpp>
#include <tessera/quantum/workspace.hpp>

namespace tessera::quantum::detail {

/// Re <bra|H|ket> for each of so many sums H. If bra and ket are one register, words that flip must be Hermitian.
std::vector<double> real_brackets(Workspace& workspace, Register& bra, Words words, int sums, Register& ket);
/// <bra|ket>
Amplitude bracket(Workspace& workspace, Register& bra, Register& ket);

enum class Update { assign, add };
/// result = H ket, or result += H ket, for two different registers.
void multiply(Workspace& workspace, Register& result, Update update, Words words, Register& ket);

}  // namespace tessera::quantum::detail
