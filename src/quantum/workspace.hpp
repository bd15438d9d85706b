#pragma once

#include <tessera/core/sum.hpp>
#include <tessera/kernels/quantum/bit_map.hpp>
#include <tessera/kernels/quantum/strip.hpp>
#include <tessera/quantum/engine/register.hpp>

#include <array>
#include <optional>

namespace tessera::quantum::detail {

/// What a buffer holds. Buffers for different purposes can be in use at once.
enum class Buffer { map, second_map, third_map, partials, table, list, second_list, counter };

/// The device memory that reading a state takes, allocated on first use and shared with the state's clones.
class Workspace {
 public:
  explicit Workspace(const Execution& space) : space_(space) {}

  /// The contents are undefined.
  template <class T>
  T* reserve(Buffer buffer, std::size_t count) {
    return static_cast<T*>(reserve_bytes(buffer, count * sizeof(T)));
  }
  template <class T>
  T* zeros(Buffer buffer, std::size_t count) {
    T* const data = reserve<T>(buffer, count);
    clear(data, count * sizeof(T));
    return data;
  }
  template <class T>
  T* upload(Buffer buffer, std::span<const T> values) {
    T* const data = reserve<T>(buffer, values.size());
    to_device(data, values.data(), values.size_bytes());
    return data;
  }
  /// Waits for the kernels that write the data.
  template <class T>
  void download(const T* data, std::span<T> values) const {
    to_host(values.data(), data, values.size_bytes());
  }
  template <class T>
  std::vector<T> download(const T* data, std::size_t count) const {
    std::vector<T> values(count);
    download(data, std::span(values));
    return values;
  }

  /// The map that takes bit k to images[k].
  BitMap bit_map(Buffer buffer, std::span<const std::uint64_t> images);
  /// totals[i] = the sum of partials[i * stride + part * part_stride] over the parts, in a fixed order.
  void add_parts(const double* partials, std::int64_t stride, int parts, std::int64_t part_stride, double* totals,
                 std::int64_t count) const;
  /// Sums values in device memory over ranks, in place.
  void add_ranks(const Communicator& owners, double* values, std::size_t count) const;

  /// For this rank's sums alone.
  Summer& summer();
  /// A register on this rank alone, in order and in double precision, that holds these 2^n values.
  Register& replica(std::span<const Amplitude> values);

 private:
  void* reserve_bytes(Buffer buffer, std::size_t bytes);
  void clear(void* device, std::size_t bytes) const;
  void to_device(void* device, const void* host, std::size_t bytes) const;
  void to_host(void* host, const void* device, std::size_t bytes) const;

  Execution space_;
  std::array<Kokkos::View<char*, Memory>, static_cast<int>(Buffer::counter) + 1> buffers_;
  std::optional<Summer> summer_;
  std::optional<Register> replica_;
};

template <class Real>
Amplitudes<Real> amplitudes_at(Complex<Real>* data, const Register& owner) {
  return {data, static_cast<std::uint64_t>(owner.local_size())};
}

}  // namespace tessera::quantum::detail
