#include <tessera/dirac/solver_stages.hpp>
#include <tessera/solvers/methods.hpp>

namespace tessera::dirac {

template struct Methods<float, spins>;
template struct Methods<float, 1>;

}  // namespace tessera::dirac
