#include <tessera/dirac/solver_stages.hpp>
#include <tessera/solvers/methods.hpp>

namespace tessera::dirac {

template struct Methods<Fixed16, spins>;
template struct Methods<Fixed16, 1>;

}  // namespace tessera::dirac
