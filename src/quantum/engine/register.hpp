#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/kernels/math/complex.hpp>
#include <tessera/quantum/engine/layout.hpp>
#include <tessera/quantum/gate.hpp>
#include <tessera/quantum/options.hpp>

#include <memory>

namespace tessera::quantum {

/// The 2^n amplitudes under a statevector or a density matrix, and the queue of gates that are yet to act on them.
/// It checks no gate. All ranks must make the same calls.
class Register {
 public:
  /// Starts as basis state 0. Throws InputError, before it allocates, if the amplitudes do not fit.
  Register(const Execution& space, const Communicator& world, int qubits, const StateOptions& options);
  Register(Register&&) noexcept;
  Register& operator=(Register&&) noexcept;
  ~Register();

  /// The memory that each rank needs for such a register.
  static std::size_t bytes(const Communicator& world, int qubits, const StateOptions& options);

  int qubits() const;
  const StateOptions& options() const;
  const Execution& space() const;
  const Communicator& world() const;
  /// The ranks that share out the amplitudes: the world, or this rank alone if the state is too small for that.
  const Communicator& owners() const;
  /// The number of amplitudes on this rank.
  std::int64_t local_size() const;
  /// The address of this rank's first amplitude.
  std::uint64_t first_address() const;

  /// Drops the queue. It takes no time: zeros are written only when they are needed.
  void set_basis_state(std::uint64_t number);
  /// Becomes a copy of a register of the same size, precision and ranks.
  void copy_from(Register& other);

  /// Queues a gate, which need not be unitary. Its angle must be bound.
  void push(const Gate& gate);
  /// Launches the queued gates, without waiting for them.
  void flush();

  /// Where the amplitudes are once the queued gates have acted. It holds until the next change.
  const Layout& layout();
  /// Moves the amplitudes into another layout, in two passes and the exchanges that it needs.
  void arrange(const Layout& target);
  /// Makes sure that no bit of a rank number stands for one of these qubits.
  void make_local(QubitSet qubits);

  /// Returns `work(data)`, where `data` is a Complex<double>* or a Complex<float>* to this rank's amplitudes, in
  /// device memory and in `layout()`. Kernels on `space()` may read and change them.
  template <class Work>
  decltype(auto) with_amplitudes(const Work& work) {
    return typed(current_data(), work);
  }
  /// The same for a `work` that writes every amplitude and reads none. The queue is dropped, and the layout is in
  /// order.
  template <class Work>
  decltype(auto) overwrite(const Work& work) {
    return typed(discarded_data(), work);
  }

 private:
  template <class Work>
  decltype(auto) typed(void* data, const Work& work) {
    if (options().precision == Precision::fp32) return work(static_cast<Complex<float>*>(data));
    return work(static_cast<Complex<double>*>(data));
  }
  void* current_data();
  void* discarded_data();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::quantum
