#pragma once

#include <tessera/kernels/backend.hpp>

#include <Kokkos_Core.hpp>

namespace tessera {

using Execution = Kokkos::DefaultExecutionSpace;
using Memory = Execution::memory_space;

/// Host memory that kernels can read and write too: the staging area for MPI and files.
using PinnedMemory = Kokkos::SharedHostPinnedSpace;

}  // namespace tessera
