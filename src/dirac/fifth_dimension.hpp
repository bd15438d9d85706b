#pragma once

#include <tessera/dirac/domain_wall.hpp>

#include <vector>

namespace tessera::dirac::detail {

/// The ChiralWeights of the matrices of a DomainWallOperator, as [matrix][dagger][column][row][chirality]. Throws
/// InputError if B or T is singular.
std::vector<double> fifth_dimension_weights(const DomainWallOptions& options);

}  // namespace tessera::dirac::detail
