#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/execution.hpp>

#include <cstddef>
#include <vector>

namespace tessera {

/// Moves packed items between ranks without blocking, through buffers that kernels fill and read directly:
/// `reserve`, pack into `outbox`, `start`, do other work, `finish`, unpack from `inbox`. One exchange at a time.
class Exchange {
 public:
  /// Item counts by rank. Each box holds its items in order of rank; a rank may send to itself.
  struct Counts {
    std::vector<int> send, receive;
  };

  explicit Exchange(const Communicator& communicator) : communicator_(communicator) {}

  void reserve(const Execution& space, const Counts& counts, std::size_t item_bytes);
  void* outbox() const { return outbox_.data(); }
  void* inbox() const { return inbox_.data(); }

  /// Waits for the kernels on `space`, which fill the outbox, and then posts the messages.
  void start(const Execution& space, const Counts& counts, std::size_t item_bytes);
  void finish();

 private:
  Communicator communicator_;
  Kokkos::View<char*, PinnedMemory> outbox_, inbox_;
  std::vector<MPI_Request> requests_;
};

}  // namespace tessera
