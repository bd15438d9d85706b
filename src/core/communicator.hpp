#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace tessera {

template <class T>
MPI_Datatype mpi_type() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 4 ? MPI_INT32_T : MPI_INT64_T;
  } else {
    return sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
  }
}

/// A handle to an MPI communicator, which it does not own. With one rank it never calls MPI, so MPI need not be
/// started. Every member that communicates must be called by all ranks.
class Communicator {
 public:
  /// This process alone.
  Communicator() = default;
  explicit Communicator(MPI_Comm handle);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm handle() const { return handle_; }

  template <class T>
  void all_reduce(std::span<T> values, MPI_Op operation) const {
    if (size_ == 1) return;
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), mpi_type<T>(), operation, handle_);
  }
  template <class T>
  T all_reduce(T value, MPI_Op operation) const {
    all_reduce(std::span<T>(&value, 1), operation);
    return value;
  }
  bool any(bool flag) const { return all_reduce(flag ? 1 : 0, MPI_MAX) != 0; }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void broadcast(T& value, int root = 0) const {
    if (size_ > 1) MPI_Bcast(&value, sizeof value, MPI_BYTE, root, handle_);
  }
  void broadcast(std::string& text, int root = 0) const;

  /// Sends lists[r] to rank r, and returns what each rank sent here.
  std::vector<std::vector<std::uint64_t>> all_to_all(const std::vector<std::vector<std::uint64_t>>& lists) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all ranks throw the lowest such rank's error.
  void together(const std::function<void()>& work) const;
  /// Runs `work` on rank 0 alone. All ranks wait for it, and throw if it does.
  void on_root(const std::function<void()>& work) const;

 private:
  MPI_Comm handle_ = MPI_COMM_SELF;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace tessera
