#pragma once

#include <tessera/quantum/gate.hpp>
#include <tessera/quantum/qasm/budget.hpp>

namespace tessera::quantum::qasm {

/// Replaces the gates from `first` on by a power of their product. The eigenvalues' phases are taken in (-pi, pi].
void raise(Circuit& gates, std::size_t first, double exponent, Budget& budget);

}  // namespace tessera::quantum::qasm
