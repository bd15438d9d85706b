// Checks of what callers give. Each throws InputError with the reason.
#pragma once

#include <tessera/quantum/gate.hpp>

namespace tessera::quantum::detail {

/// How far an entry of U U^dagger, or of a channel's sum of K^dagger K, may be from that of the unit matrix.
inline constexpr double unitarity_tolerance = 1e-10;

/// The qubits must be distinct.
QubitSet checked_set(std::span<const int> qubits);
void require_within(QubitSet set, int qubits);
void require_finite(double angle);
void require_probability(double value, const char* what);
/// A random number must be in [0, 1).
void require_uniform(double value);

/// The table must have distinct targets, as many entries as they need, and be unitary. A dense one takes O(d^3).
void require_unitary(const Gate::Table& table);
/// The gate must be well formed and unitary, and fit so many qubits. That takes a time linear in its entries.
void require_valid(const Gate& gate, int qubits);
/// The same for each gate, which must find its parameter among these.
void require_valid(const Circuit& circuit, std::span<const double> parameters, int qubits);

}  // namespace tessera::quantum::detail
