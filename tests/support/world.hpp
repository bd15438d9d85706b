#pragma once

#include <tessera/core/communicator.hpp>

namespace tessera::test {

/// All the ranks of this test program.
Communicator world();

}  // namespace tessera::test
