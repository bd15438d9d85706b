#pragma once

#include <tessera/core/communicator.hpp>

#include <string>

namespace tessera {

/// Starts MPI and Kokkos, and stops them again. A program that starts them itself does not need it.
///
/// MPI is started only under a launcher such as mpirun or srun. Ranks take the node's GPUs in turn and share out the
/// cores that they may run on, one pinned thread a core. OMP_NUM_THREADS, OMP_PROC_BIND, OMP_PLACES and
/// KOKKOS_DEVICE_ID override these choices.
class Runtime {
 public:
  Runtime();
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  const Communicator& world() const { return world_; }

 private:
  bool uses_mpi_;
  Communicator world_;
};

/// "CUDA" or "OpenMP".
std::string backend_name();
/// The model of the GPU or CPU that kernels run on. Kokkos must be running.
std::string device_name();

/// Bytes that can still be allocated where kernels run: on the GPU, or on this node within the job's limit.
std::size_t free_memory();
/// This rank's part of them, if the ranks of a node spread evenly over its GPUs. All ranks must call it.
std::size_t memory_share(const Communicator& world);
/// Throws InputError, naming `what`, if less than `bytes` are free. Linux would grant them, and kill the program later.
void require_memory(std::size_t bytes, const std::string& what);
/// Asks for huge pages on a CPU. They are quicker to touch for the first time, and many streams then miss the TLB less.
void prefer_huge_pages(void* memory, std::size_t bytes);

}  // namespace tessera
