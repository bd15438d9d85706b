// Many Pauli strings in one pass. As (Z^z X^x psi)[i] = (-1)^(i . z) psi[i ^ x], a tile that is closed under i -> i ^ x
// serves all strings whose x lies in one linear subspace of the addresses. Strings of one x share a weight for each
// amplitude, and strings whose signs vary alike over a thread's amplitudes share all but one addition.
#pragma once

#include <tessera/kernels/quantum/bits.hpp>
#include <tessera/kernels/quantum/strip.hpp>

namespace tessera::quantum::detail {

inline constexpr int pauli_tile_bits = on_gpu ? 11 : 13;
/// The low bits of an address are in every tile, so that memory is read in stretches.
inline constexpr int pauli_stretch_bits = on_gpu ? 4 : 6;
/// A thread holds its part of 2^3 strips in registers.
inline constexpr int held_bits = 3, held_strips = 1 << held_bits;

/// Packed for one load of a GPU; bit-fields would cost more than the term's arithmetic.
struct alignas(16) SignedTerm {
  /// From this bit on, z as the bits that number a thread's strips see it. No address is that high.
  static constexpr int pattern_shift = 56;
  static constexpr std::uint64_t ends_pattern = std::uint64_t{1} << 63;

  double coefficient;
  std::uint64_t z;

  TESSERA_INLINE unsigned pattern() const { return z >> pattern_shift & (held_strips - 1); }
};

/// The terms of one sum that share x, and whose coefficients are all real or all imaginary.
struct alignas(16) TermGroup {
  int first, end;
  int x;  ///< In the tile.
  /// A Hermitian term gives i and i ^ x equal parts, so only the places with `(place & half) == chosen` are summed.
  int half, chosen;
  int sum;
  bool imaginary, ends_sum;
};

struct PauliPass {
  std::uint64_t basis[pauli_tile_bits];  ///< What each bit of a place in the tile flips in the address.
  std::uint64_t pivots;                  ///< Address bits that are 0 at the start of each tile.
  int tile_bits;
  std::uint64_t first_address;
  const TermGroup* groups;
  int group_count;
  const SignedTerm* terms;

  TESSERA_INLINE std::uint64_t offset(int place) const {
    std::uint64_t flips = 0;
    TESSERA_UNROLL
    for (int k = 0; k < pauli_tile_bits; ++k) flips ^= (place >> k & 1) != 0 ? basis[k] : 0;
    return flips;
  }
};

/// With `Adds`, other += H ket for the pass's one sum H. Otherwise each warp adds its part of Re <other|H|ket> for each
/// sum to its row of `partials`.
template <class Real, bool Adds>
struct PauliTiles {
  using Team = tessera::detail::Team;
  struct alignas(2 * sizeof(Doubles)) Slot {
    Complex<Doubles> value;
  };
  struct Scratch {
    alignas(16) double signs[held_strips][held_strips];  // (-1)^(i . j)
    Slot tile[(1 << pauli_tile_bits) / lane_count];
  };
  static constexpr std::size_t scratch_bytes = sizeof(Scratch) + alignof(Scratch);
  static constexpr int scratch_level = on_gpu ? 0 : 1;  // Kokkos limits a CPU's level 0 to 32 KiB

  PauliPass pass;
  Amplitudes<Real> ket, other;
  bool other_is_zero;
  double* partials;
  int row_length;

  TESSERA_INLINE void operator()(const Team& team) const {
    using tessera::detail::share_out;
    auto& scratch = *static_cast<Scratch*>(
        team.team_scratch(int{scratch_level}).get_shmem_aligned(sizeof(Scratch), alignof(Scratch)));
    share_out(team, held_strips * held_strips,
              [&](int i) { scratch.signs[i / held_strips][i % held_strips] = odd(i / held_strips & i) ? -1 : 1; });
    double* const row = partials + (team.league_rank() * team.team_size() + team.team_rank()) / warp_size * row_length;
    const int threads = (1 << pass.tile_bits) / (held_strips * lane_count);
    // A GPU's thread has the same place in every tile. A core takes the places of all threads in turn.
    const std::uint64_t own_offset = pass.offset(first_of_thread(team.team_rank(), held_strips));
    const auto for_each_place = [&](const auto& body) {
      if constexpr (on_gpu) {
        if (team.team_rank() < threads) body(first_of_thread(team.team_rank(), held_strips), own_offset);
        team.team_barrier();
      } else {
        for (int place = 0; place < 1 << pass.tile_bits; place += held_strips * strip_size)
          body(place, pass.offset(place));
      }
    };

    const std::uint64_t stride = insert_zeros(team.league_size(), pass.pivots);
    for (std::uint64_t start = insert_zeros(team.league_rank(), pass.pivots); start < ket.size;) {
      const std::uint64_t next_start = ((start | pass.pivots) + stride) & ~pass.pivots;
      for_each_place([&](int place, std::uint64_t offset) {
        TESSERA_UNROLL
        for (int r = 0; r < held_strips; ++r)
          scratch.tile[place / lane_count + r * warp_size].value = ket.load(held_address(start ^ offset, r));
      });
      for_each_place([&](int place, std::uint64_t offset) {
        TESSERA_UNROLL
        for (int r = 0; r < held_strips; ++r) {
          ket.expect(held_address(next_start ^ offset, r));
          if (other.data != ket.data && !other_is_zero) other.expect(held_address(next_start ^ offset, r));
        }
        run_groups(scratch, place, start ^ offset, row);
      });
      start = next_start;
    }
  }

 private:
  TESSERA_INLINE std::uint64_t held_address(std::uint64_t first, int r) const {
    return first ^ pass.offset(r * strip_size);
  }

  TESSERA_INLINE void run_groups(const Scratch& scratch, int place, std::uint64_t address, double* row) const {
    Complex<Doubles> held[held_strips] = {};
    if (other.data == ket.data) {
      TESSERA_UNROLL
      for (int r = 0; r < held_strips; ++r) held[r] = scratch.tile[place / lane_count + r * warp_size].value;
    } else if (!other_is_zero) {
      TESSERA_UNROLL
      for (int r = 0; r < held_strips; ++r) held[r] = other.load(held_address(address, r));
    }
    Doubles total{};
    for (int g = 0; g < pass.group_count; ++g) {
      const TermGroup group = pass.groups[g];
      if ((place & group.half) == group.chosen) {
        Doubles weights[held_strips];
        weigh(scratch, group, pass.first_address | address, weights);
        if (group.imaginary) {
          combine<1>(scratch, place, group.x, weights, held, total);
        } else {
          combine<0>(scratch, place, group.x, weights, held, total);
        }
      }
      if (Adds || !group.ends_sum) continue;
      const double part = lane(fold_strip(total), 0);
      total = Doubles{};
      // Only this thread adds to the row, so the order is fixed. An atomic spares a GPU the wait for a load.
      if (place % warp_size == 0) tessera::detail::TeamAccess::add(row[group.sum], part);
    }
    if constexpr (Adds) {
      TESSERA_UNROLL
      for (int r = 0; r < held_strips; ++r) other.store(held_address(address, r), held[r]);
    }
  }

  /// The sum of coefficient * (-1)^(i . z) over a group, for each address i of this thread.
  TESSERA_INLINE void weigh(const Scratch& scratch, const TermGroup& group, std::uint64_t address,
                            Doubles (&weights)[held_strips]) const {
    TESSERA_UNROLL
    for (int r = 0; r < held_strips; ++r) weights[r] = Doubles{};
    const auto with_sign = [](double value, std::uint64_t bits) {
      return bit_cast<double>(bit_cast<std::uint64_t>(value) ^ bits << 63);
    };
    Doubles sum{};
    TESSERA_NO_UNROLL
    for (int t = group.first; t < group.end; ++t) {
      const SignedTerm term = pass.terms[t];
      Doubles lane_signs = broadcast(1.0);
      if constexpr (lane_count > 1) memcpy(&lane_signs, scratch.signs[term.z & (lane_count - 1)], sizeof lane_signs);
      sum += with_sign(term.coefficient, odd(address & term.z) ? 1 : 0) * lane_signs;
      if ((term.z & SignedTerm::ends_pattern) == 0) continue;
      Doubles signed_sums[held_strips] = {sum};
      TESSERA_UNROLL
      for (int k = 0; k < held_bits; ++k) {
        // Loads are what limits a GPU here, and arithmetic a CPU.
        const double sign = on_gpu ? with_sign(1, term.pattern() >> k) : scratch.signs[term.pattern()][1 << k];
        const int known = 1 << k;
        TESSERA_UNROLL
        for (int r = 0; r < known; ++r) signed_sums[r + known] = sign * signed_sums[r];
      }
      TESSERA_UNROLL
      for (int r = 0; r < held_strips; ++r) weights[r] += signed_sums[r];
      sum = Doubles{};
    }
  }

  template <int PowerOfI>
  TESSERA_INLINE static void combine(const Scratch& scratch, int place, int x, const Doubles (&weights)[held_strips],
                                     Complex<Doubles> (&held)[held_strips], Doubles& total) {
    const Integers lanes = consecutive(0) ^ (x & (lane_count - 1));
    const unsigned first = static_cast<unsigned>(place ^ x) / lane_count;
    Doubles parts[2] = {};
    TESSERA_UNROLL
    for (int r = 0; r < held_strips; ++r) {
      const Slot slot = scratch.tile[first ^ r * warp_size];
      const auto partner = times_i<Doubles>({permute(slot.value.re, lanes), permute(slot.value.im, lanes)}, PowerOfI);
      if constexpr (Adds) {
        held[r] = held[r] + weights[r] * partner;
      } else {
        parts[r % 2] += weights[r] * (held[r].re * partner.re + held[r].im * partner.im);
      }
    }
    total += parts[0] + parts[1];
  }
};

}  // namespace tessera::quantum::detail
