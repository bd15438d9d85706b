// Registers beside the plain reference.
#pragma once

#include "quantum/plain.hpp"
#include "support/world.hpp"

#include <tessera/quantum/engine/register.hpp>

#include <catch2/catch_test_macros.hpp>

namespace tessera::quantum {

template <class T>
void copy(T* to, const T* from, std::size_t size, bool to_device) {
  using Host = Kokkos::View<T*, Kokkos::HostSpace>;
  using Device = Kokkos::View<T*, Memory>;
  T* const source = const_cast<T*>(from);
  to_device ? Kokkos::deep_copy(Device(to, size), Host(source, size))
            : Kokkos::deep_copy(Host(to, size), Device(source, size));
}

inline void upload(Register& state, const plain::State& psi) {
  state.overwrite([&]<class Real>(Complex<Real>* data) {
    std::vector<Complex<Real>> part;
    for (const Amplitude value : std::span(psi).subspan(state.first_address(), state.local_size()))
      part.push_back({static_cast<Real>(value.real()), static_cast<Real>(value.imag())});
    copy(data, part.data(), part.size(), true);
  });
}

inline plain::State download(Register& state) {
  plain::State psi(bit(state.qubits()));
  const Layout layout = state.layout();
  state.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    std::vector<Complex<Real>> part(state.local_size());
    copy(part.data(), data, part.size(), false);
    for (std::size_t i = 0; i < part.size(); ++i)
      psi[layout.qubits_at(state.first_address() + i)] = {part[i].re, part[i].im};
  });
  state.owners().all_reduce(std::span(reinterpret_cast<double*>(psi.data()), 2 * psi.size()), MPI_SUM);
  return psi;
}

inline Register make(int qubits, Precision precision, int tile_qubits = 0, bool fuse = true) {
  return {Execution(),
          test::world(),
          qubits,
          {.precision = precision, .fuse = fuse, .tile_qubits = tile_qubits, .min_local_qubits = 4}};
}

/// Rounding errors add up like a random walk.
inline double tolerance(Precision precision, std::size_t gates) {
  return (precision == Precision::fp32 ? 3e-7 : 3e-15) * std::sqrt(static_cast<double>(gates + 1));
}

inline void check_circuit(Register& state, const Circuit& circuit, const plain::State& start) {
  for (const Gate& gate : circuit) state.push(gate);
  CHECK(plain::distance(download(state), plain::after(circuit, start)) <
        tolerance(state.options().precision, circuit.size()));
}

}  // namespace tessera::quantum
