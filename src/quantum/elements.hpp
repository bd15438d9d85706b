// Access to the amplitudes of a register by the numbers of their basis states.
#pragma once

#include <tessera/quantum/workspace.hpp>

namespace tessera::quantum::detail {

/// Amplitudes pass between the host and the device in pieces of this many.
inline constexpr std::uint64_t elements_at_once = 1 << 20;

/// Reads or writes any range on all ranks. Throws InputError if the register has no such range.
std::vector<Amplitude> read_range(Workspace& workspace, Register& source, std::uint64_t first, std::uint64_t count);
void write_range(Workspace& workspace, Register& target, std::uint64_t first, std::span<const Amplitude> values);
/// Copies a piece of this rank's own amplitudes, in the order of their addresses, without communicating.
void read_own(Workspace& workspace, Register& source, std::uint64_t first, std::span<Amplitude> values);
void write_own(Workspace& workspace, Register& target, std::uint64_t first, std::span<const Amplitude> values);

/// rho[i ^ x, i] for each i.
std::vector<Amplitude> read_diagonal(Workspace& workspace, Register& rho, QubitSet x = 0);

/// Independent normal numbers, which depend on the seed alone.
void fill_normal(Register& psi, std::uint64_t seed);
/// Overwrites `rho` with the density matrix of the `kept` qubits of a statevector (`pure`) or density matrix.
void trace_out(Workspace& workspace, Register& whole, bool pure, QubitSet kept, Register& rho);
/// <psi|rho|psi>
double sandwich(Workspace& workspace, Register& rho, Register& psi);

}  // namespace tessera::quantum::detail
