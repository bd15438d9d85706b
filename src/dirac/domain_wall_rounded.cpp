#include <tessera/dirac/domain_wall_impl.hpp>

namespace tessera::dirac {

template class DomainWallOperator<Fixed16>;
template class DomainWallOperator<float>;

}  // namespace tessera::dirac
