#include <tessera/dirac/solver_stages.hpp>
#include <tessera/solvers/methods.hpp>

namespace tessera::dirac {

template struct Methods<double, spins>;
template struct Methods<double, 1>;

}  // namespace tessera::dirac
