// Kernels that each do one thing to the whole state.
#pragma once

#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/quantum/bit_map.hpp>
#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/engine/wide.hpp>
#include <tessera/kernels/reduce/team.hpp>

#include <cstddef>

namespace tessera::quantum {

/// The addresses in which the bits of `mask` are those of `values`.
struct Subspace {
  std::uint64_t mask, values;

  TESSERA_INLINE std::uint64_t address(std::uint64_t number) const { return insert_zeros(number, mask) | values; }
};

/// Multiplies by a dense matrix. A column is the amplitudes that differ only in the targets; a team takes as many
/// columns as fit into its scratch memory.
template <class Real>
struct DenseProduct {
  using Amplitudes = Complex<Wide<Real>>;
  static constexpr int lanes = wide_lanes<Real>, scratch_level = on_gpu ? 0 : 1;
  static constexpr int rows_at_once = 4;

  Complex<Real>* state;
  Subspace first_row;
  std::int64_t columns;
  int rows, team_vectors;          ///< Both are powers of two; a vector is `lanes` columns.
  const std::uint64_t* offsets;    ///< Of each row from the first.
  const Complex<Real>* transpose;  ///< Followed by `rows_at_once` entries of padding.

  TESSERA_INLINE std::size_t scratch_bytes() const { return (rows * team_vectors + 1) * sizeof(Amplitudes); }

  TESSERA_INLINE void operator()(const tessera::detail::Team& team) const {
    auto* const x =
        static_cast<Amplitudes*>(team.team_scratch(+scratch_level)
                                     .get_shmem_aligned(rows * team_vectors * sizeof(Amplitudes), sizeof(Amplitudes)));
    const int row_step = Kokkos::max(1, team.team_size() / team_vectors), my_row = team.team_rank() / team_vectors;
    const auto for_each_vector = [&](const auto& body) {
      for (int vector = team.team_rank() % team_vectors; vector < team_vectors; vector += team.team_size()) {
        const std::int64_t first = (std::int64_t{team.league_rank()} * team_vectors + vector) * lanes;
        Complex<Real>* column[lanes];
        // Lanes past the last column repeat an earlier one.
        for (int i = 0; i < lanes; ++i) column[i] = state + first_row.address((first + i) & (columns - 1));
        body(x + vector, column);
      }
    };
    for_each_vector([&](Amplitudes* kept, Complex<Real>* const* column) {
      for (int row = my_row; row < rows; row += row_step) {
        Complex<Vec<Real, lanes>> values;
        for (int i = 0; i < lanes; ++i) {
          const auto value = load_aligned<Complex<Real>>(column[i] + offsets[row]);
          values.re[i] = value.re;
          values.im[i] = value.im;
        }
        store_aligned(kept + row * team_vectors, bit_cast<Amplitudes>(values));
      }
    });
    team.team_barrier();
    for_each_vector([&](const Amplitudes* kept, Complex<Real>* const* column) {
      for (int row = my_row * rows_at_once; row < rows; row += row_step * rows_at_once) {
        Amplitudes sums[rows_at_once]{};
        for (int k = 0; k < rows; ++k) {
          const auto value = load_aligned<Amplitudes>(kept + k * team_vectors);
          TESSERA_UNROLL
          for (int r = 0; r < rows_at_once; ++r)
            sums[r] = plus_times(sums[r], load_aligned<Complex<Real>>(transpose + k * rows + row + r), value);
        }
        TESSERA_UNROLL
        for (int r = 0; r < rows_at_once; ++r)
          for (int i = 0; i < lanes && row + r < rows; ++i)
            store_aligned(column[i] + offsets[row + r], Complex<Real>{lane(sums[r].re, i), lane(sums[r].im, i)});
      }
    });
  }
};

template <class Real>
struct DiagonalProduct {
  Complex<Real>* state;
  Subspace controlled;
  std::uint64_t first_address;
  detail::BitMap row_of_address;
  const Complex<Real>* entries;

  TESSERA_INLINE void operator()(std::int64_t i) const {
    const std::uint64_t address = controlled.address(i);
    const auto entry = load_aligned<Complex<Real>>(entries + row_of_address(first_address | address));
    store_aligned(state + address, times(entry, load_aligned<Complex<Real>>(state + address)));
  }
};

/// Exchanges pairs of amplitudes. Each pair comes up twice, once in each order.
template <class Real>
struct SwapPairs {
  Aligned<Complex<Real>>* state;
  detail::BitMap first, second;

  TESSERA_INLINE void operator()(std::int64_t i) const {
    const std::uint64_t a = first(i), b = second(i);
    if (a >= b) return;
    const auto at_a = state[a], at_b = state[b];
    state[a] = at_b;
    state[b] = at_a;
  }
};

/// Moves a stretch of a subspace to or from a buffer.
template <class Real>
struct CopySubspace {
  Aligned<Complex<Real>>*state, *buffer;
  Subspace subspace;
  std::int64_t first;
  bool into_state;

  TESSERA_INLINE void operator()(std::int64_t i) const {
    auto& amplitude = state[subspace.address(first + i)];
    if (into_state) {
      amplitude = buffer[i];
    } else {
      buffer[i] = amplitude;
    }
  }
};

/// Writes `value` to each address that has one of the bits of `any_of`, or to all if that is empty.
template <class Real>
struct Fill {
  Complex<Real>* state;
  std::uint64_t any_of;
  Real value;

  TESSERA_INLINE void operator()(std::int64_t i) const {
    if (any_of == 0 || (i & any_of) != 0) store_aligned(state + i, Complex<Real>{value, 0});
  }
};

/// Writes to each page of new memory, which makes the system provide it.
struct TouchPages {
  static constexpr std::size_t page = 4096;
  std::byte* memory;

  TESSERA_INLINE void operator()(std::int64_t i) const { memory[i * page] = {}; }
};

}  // namespace tessera::quantum
