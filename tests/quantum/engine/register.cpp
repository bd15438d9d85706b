#include "quantum/plain.hpp"
#include "support/world.hpp"

#include <tessera/quantum/engine/register.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tessera;
using namespace tessera::quantum;

namespace {

template <class T>
void copy(T* to, const T* from, std::size_t size, bool to_device) {
  using Host = Kokkos::View<T*, Kokkos::HostSpace>;
  using Device = Kokkos::View<T*, Memory>;
  T* const source = const_cast<T*>(from);
  to_device ? Kokkos::deep_copy(Device(to, size), Host(source, size))
            : Kokkos::deep_copy(Host(to, size), Device(source, size));
}

void upload(Register& state, const plain::State& psi) {
  state.overwrite([&]<class Real>(Complex<Real>* data) {
    std::vector<Complex<Real>> part;
    for (const Amplitude value : std::span(psi).subspan(state.first_address(), state.local_size()))
      part.push_back({static_cast<Real>(value.real()), static_cast<Real>(value.imag())});
    copy(data, part.data(), part.size(), true);
  });
}

plain::State download(Register& state) {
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

Register make(int qubits, Precision precision, int tile_qubits = 0, bool fuse = true) {
  return {Execution(),
          test::world(),
          qubits,
          {.precision = precision, .fuse = fuse, .tile_qubits = tile_qubits, .min_local_qubits = 4}};
}

/// Rounding errors add up like a random walk.
double tolerance(Precision precision, std::size_t gates) {
  return (precision == Precision::fp32 ? 3e-7 : 3e-15) * std::sqrt(static_cast<double>(gates + 1));
}

void check_circuit(Register& state, const Circuit& circuit, const plain::State& start) {
  for (const Gate& gate : circuit) state.push(gate);
  CHECK(plain::distance(download(state), plain::after(circuit, start)) <
        tolerance(state.options().precision, circuit.size()));
}

}  // namespace

TEST_CASE("one pass a gate agrees with the plain reference", "[mpi]") {
  const int qubits = GENERATE(1, 2, 3, 6, 9);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  CAPTURE(qubits, precision);
  plain::Generator random(qubits);
  Register state = make(qubits, precision, 0, false);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  check_circuit(state, plain::random_circuit(qubits, 200, random), start);
}

TEST_CASE("amplitudes move into any layout", "[mpi]") {
  const int qubits = GENERATE(1, 3, 7, 12);
  plain::Generator random(qubits);
  Register state = make(qubits, Precision::fp64), copy = make(qubits, Precision::fp64);
  const plain::State start = plain::random_state(qubits, random);
  upload(state, start);
  for (int repeat = 0; repeat < 12; ++repeat) {
    Layout layout = state.layout();
    std::shuffle(layout.position.begin() + repeat % 2 * qubits * 3 / 4, layout.position.end(), random);
    state.arrange(layout);
    CHECK(state.layout() == layout);
    copy.copy_from(state);
    CHECK(download(copy) == start);
  }
}

TEST_CASE("a state that cannot fit is refused with the remedy", "[mpi]") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THROWS_WITH(make(50, Precision::fp64), ContainsSubstring("bytes") && ContainsSubstring("in fp32"));
  CHECK_THROWS_AS(make(0, Precision::fp64), InputError);
  CHECK_THROWS_AS(make(max_qubits + 1, Precision::fp32), InputError);
}
