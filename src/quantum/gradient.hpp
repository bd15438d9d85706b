#pragma once

#include <tessera/quantum/state_vector.hpp>

namespace tessera::quantum {

struct Gradient {
  double value;
  std::vector<double> derivatives;  ///< By each parameter.
};

/// The expectation of an observable after a circuit has acted on `state`, and its derivatives, by the adjoint method.
/// It needs the memory of one more state, and leaves `state` as it was, up to rounding.
Gradient gradient(StateVector& state, const Circuit& circuit, std::span<const double> parameters,
                  const PauliSum& observable);

}  // namespace tessera::quantum
