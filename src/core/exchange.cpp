#include <tessera/core/exchange.hpp>

#include <cstring>
#include <numeric>

namespace tessera {

void Exchange::reserve(const Execution& space, const Counts& counts, std::size_t item_bytes) {
  const auto grow = [&](auto& box, const std::vector<int>& items) {
    const std::size_t bytes = std::accumulate(items.begin(), items.end(), std::size_t{0}) * item_bytes;
    if (bytes <= box.size()) return;
    space.fence("tessera::exchange::grow");
    box = {};
    box = Kokkos::View<char*, PinnedMemory>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::exchange::box"),
                                            bytes);
  };
  grow(outbox_, counts.send);
  grow(inbox_, counts.receive);
}

void Exchange::start(const Execution& space, const Counts& counts, std::size_t item_bytes) {
  constexpr int tag = 0x7e55;
  space.fence("tessera::exchange::packed");
  // Counting in items keeps messages of more than 2 GB within MPI's int.
  MPI_Datatype item = MPI_DATATYPE_NULL;
  if (communicator_.size() > 1) {
    MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
    MPI_Type_commit(&item);
  }
  char* out = outbox_.data();
  char* in = inbox_.data();
  for (int rank = 0; rank < communicator_.size(); ++rank) {
    const int sent = counts.send[rank], received = counts.receive[rank];
    if (rank == communicator_.rank()) {
      if (sent > 0) std::memcpy(in, out, sent * item_bytes);
    } else {
      if (received > 0) MPI_Irecv(in, received, item, rank, tag, communicator_.handle(), &requests_.emplace_back());
      if (sent > 0) MPI_Isend(out, sent, item, rank, tag, communicator_.handle(), &requests_.emplace_back());
    }
    out += sent * item_bytes;
    in += received * item_bytes;
  }
  if (communicator_.size() > 1) MPI_Type_free(&item);
}

void Exchange::finish() {
  if (!requests_.empty()) MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

}  // namespace tessera
