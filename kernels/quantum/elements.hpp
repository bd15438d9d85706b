// Kernels that address amplitudes one by one, by the numbers of their basis states.
#pragma once

#include <tessera/kernels/math/random.hpp>
#include <tessera/kernels/quantum/bit_map.hpp>
#include <tessera/kernels/quantum/strip.hpp>

namespace tessera::quantum::detail {

/// Moves values[i] from or to the address `address(first + i) ^ flips`. What another rank has reads as 0.
template <class Real>
struct Transfer {
  Amplitudes<Real> psi;
  std::uint64_t first_address;
  BitMap address;
  std::uint64_t first, flips;
  Complex<double>* values;
  bool writes;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const std::uint64_t index = (address(first + i) ^ flips) - first_address;
    if (!writes) {
      values[i] = index < psi.size ? psi.get(index) : Complex<double>{};
    } else if (index < psi.size) {
      psi.set(index, values[i]);
    }
  }
};

/// Normal amplitudes, for a layout that is in order.
template <class Real>
struct NormalAmplitudes {
  Amplitudes<Real> psi;
  std::uint64_t first_address;
  RandomKey key;

  TESSERA_INLINE void operator()(std::uint32_t thread) const {
    const std::uint64_t first = std::uint64_t{thread} * lane_count;
    const Vec<Doubles, 2> parts = Random(key, consecutive(first_address + first)).normals<2>();
    psi.store(first, {parts[0], parts[1]});
  }
};

/// This rank's share of elements of a partial trace, each as 2^part_bits partial sums. Numbers are those of the traced
/// qubits, then of the row, then of the column.
template <class Real>
struct PartialTrace {
  Amplitudes<Real> source;
  std::uint64_t first_address;
  bool pure;
  BitMap row_address, column_address, traced_address;  ///< A density matrix has its whole address in the first.
  std::uint64_t first, terms_each;
  int element_bits, part_bits;
  Complex<double>* partials;  // [part][element]

  TESSERA_INLINE void operator()(std::uint32_t thread) const {
    // Neighbours take the same terms of different elements, which are then in cache.
    const std::uint64_t element = first + (thread & ((1U << element_bits) - 1)), part = thread >> element_bits;
    const std::uint64_t row = row_address(element), column = column_address(element);
    Complex<double> sum{};
    for (std::uint64_t k = 0; k < terms_each; ++k) {
      const std::uint64_t traced = traced_address(on_gpu ? k << part_bits | part : part * terms_each + k);
      if (pure) {
        sum = multiply_add(source.get(row | traced), conj(source.get(column | traced)), sum);
      } else if (const std::uint64_t index = (row | traced) - first_address; index < source.size) {
        sum = sum + source.get(index);
      }
    }
    partials[thread] = sum;
  }
};

/// A term of <psi|rho|psi>, for a psi that is whole and in order.
template <class Real>
struct Sandwich {
  Amplitudes<Real> rho;
  std::uint64_t first_address;
  BitMap number;
  Amplitudes<double> psi;
  int qubits;

  TESSERA_INLINE Vec<double, 1> operator()(std::int64_t i) const {
    const std::uint64_t element = number(first_address + i);
    return {{(conj(psi.get(element & (psi.size - 1))) * rho.get(i) * psi.get(element >> qubits)).re}};
  }
};

}  // namespace tessera::quantum::detail
