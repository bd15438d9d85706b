// Small data that the host and the kernels of a solver pass to each other.
#pragma once

#include <tessera/core/execution.hpp>
#include <tessera/kernels/solvers/member_sums.hpp>

#include <span>

namespace tessera::solvers {

/// Rows of one number for each member of a batch. They stay on the device until the host asks for one.
class Scalars {
 public:
  Scalars(const Execution& space, int rows);

  PerMember* rows(int first) const { return on_device_.data() + first; }
  double* row(int index) const { return reinterpret_cast<double*>(rows(index)); }

  /// Sets the rows from `first` on, without waiting. The device must have been awaited since the last call.
  void upload(int first, std::initializer_list<PerMember> values);
  PerMember download(int index);

 private:
  Execution space_;
  Kokkos::View<PerMember*, Memory> on_device_;
  Kokkos::View<PerMember*, PinnedMemory> on_host_;
};

/// Arrays for the next launches, sent in one copy. It allocates only if they are larger than any before.
class Parcel {
 public:
  Parcel(const Execution& space, std::size_t bytes);

  /// Returns a device pointer for each array. They are valid until the next call.
  template <class... T>
  std::tuple<T*...> send(const std::vector<T>&... arrays) {
    open((padded(arrays.size() * sizeof(T)) + ...));
    const std::tuple<T*...> pointers{static_cast<T*>(add(std::as_bytes(std::span(arrays))))...};
    close();
    return pointers;
  }

 private:
  static std::size_t padded(std::size_t bytes) { return (bytes + 15) / 16 * 16; }
  void open(std::size_t bytes);
  void* add(std::span<const std::byte> bytes);
  void close();

  Execution space_;
  Kokkos::View<char*, Memory> on_device_;
  Kokkos::View<char*, PinnedMemory> on_host_;
  std::size_t used_ = 0;
};

}  // namespace tessera::solvers
