#include <tessera/dirac/wilson_impl.hpp>

namespace tessera::dirac {
template class WilsonOperator<double>;
}
