#pragma once

#include <tessera/core/exchange.hpp>
#include <tessera/quantum/engine/program_writer.hpp>
#include <tessera/quantum/gate.hpp>
#include <tessera/quantum/options.hpp>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace tessera::quantum::engine {

/// A rank's amplitudes in device memory, and the operations that take a whole pass each. They know addresses, and
/// nothing of qubits.
class Amplitudes {
 public:
  /// Pairs of address bits.
  using BitPairs = std::vector<std::pair<int, int>>;

  /// Room for 2^stored_bits amplitudes, of which 2^local_bits are in use.
  Amplitudes(const Execution& space, const Communicator& owners, Precision precision, int local_bits, int stored_bits);

  const Execution& space() const { return space_; }
  const Communicator& owners() const { return owners_; }
  int local_bits() const { return local_bits_; }
  void* data() const { return storage_.data(); }

  /// Returns `work(data)` for a typed pointer.
  template <class Work>
  void typed(const Work& work) const {
    if (precision_ == Precision::fp32) return work(static_cast<Complex<float>*>(data()));
    work(static_cast<Complex<double>*>(data()));
  }

  /// Copies bytes to where the next launch can read them, without waiting for earlier launches.
  const std::byte* upload(std::vector<std::byte> bytes);

  void set_first(double value);
  /// Clears each amplitude whose address has one of these bits.
  void clear(std::uint64_t any_of);
  void copy_from(const Amplitudes& other);

  /// Launches one pass of fused gates.
  void run(Program program);
  /// Applies a table whose targets are address bits, local ones unless it is diagonal.
  void multiply(const Gate::Table& table, std::uint64_t controls, std::uint64_t control_values);
  /// Moves address bit i to bit destination[i], for the local bits and any padding.
  void permute(const std::vector<int>& destination);
  /// Swaps each pair of a bit of the rank number, counted from 0, and a local bit.
  void swap_between_ranks(const BitPairs& pairs);

 private:
  void swap_bits(const BitPairs& pairs, int bits);

  Execution space_;
  Communicator owners_;
  Precision precision_;
  int local_bits_;
  Exchange exchange_;
  /// Uploads that the device may not have read yet. They outlive the Views, whose release waits for it.
  std::vector<std::vector<std::byte>> in_flight_;
  std::size_t bytes_in_flight_ = 0;
  Kokkos::View<std::byte*, Memory> storage_, uploaded_;
};

constexpr std::size_t amplitude_bytes(Precision precision) { return precision == Precision::fp32 ? 8 : 16; }

}  // namespace tessera::quantum::engine
