// Shots as ascending uniform numbers, looked up among the cumulative probabilities. Outcomes then come out sorted,
// and neighbouring shots read the same amplitudes.
#pragma once

#include <tessera/kernels/math/random.hpp>
#include <tessera/kernels/quantum/bit_map.hpp>
#include <tessera/kernels/quantum/strip.hpp>

namespace tessera::quantum::detail {

/// Renyi's representation: the k-th smallest of N uniform numbers is 1 - exp(-sum_(j <= k) E_j / (N - j)), with j from
/// 0 and independent exponential numbers E_j. These are the terms of the sum; `gaps` is padded to whole lanes.
struct Gaps {
  RandomKey key;
  std::int64_t first, shots;
  double* gaps;

  TESSERA_INLINE void operator()(std::uint32_t thread) const {
    const Integers shot = consecutive(first + thread * lane_count);
    const Vec<Doubles, 4> u = Random(key, shot).uniforms(0);
    const Doubles gap = -logarithm(u[0] + (u[1] - 0.5) * 0x1p-32) / convert<double>(shots - shot);
    memcpy(gaps + thread * lane_count, &gap, sizeof gap);
  }
};

/// Replaces each value by the sum up to and including it.
struct RunningSum {
  double* values;

  TESSERA_INLINE void operator()(std::int64_t i, double& sum, bool final) const {
    sum += values[i];
    if (final) values[i] = sum;
  }
};

/// Basis states are numbered with the measured qubits highest, and a bucket holds those that share their high bits.
/// The result is the number of the shot's state, or 0 on the ranks that do not have it.
template <class Real>
struct LocateShots {
  Amplitudes<Real> psi;
  std::uint64_t first_address;
  BitMap address;
  const double* cumulative;
  std::uint64_t buckets;
  int bits_in_bucket;  ///< 0 if the bucket is all that is wanted.
  const double* exponents;
  double earlier_exponents;
  std::uint64_t* numbers;

  TESSERA_INLINE void operator()(std::uint32_t shot) const {
    const double u = Kokkos::min(1 - Kokkos::exp(-earlier_exponents - exponents[shot]), 1 - 0x1p-45);
    const double target = u * cumulative[buckets - 1];
    std::uint64_t bucket = 0;
    for (std::uint64_t step = buckets / 2; step != 0; step /= 2)
      bucket += cumulative[bucket + step - 1] <= target ? step : 0;
    numbers[shot] = bits_in_bucket == 0 ? bucket : within(bucket, target - (bucket > 0 ? cumulative[bucket - 1] : 0));
  }

 private:
  TESSERA_INLINE std::uint64_t within(std::uint64_t bucket, double left) const {
    const std::uint64_t first = bucket << bits_in_bucket, start = address(first) - first_address;
    if (start >= psi.size) return 0;
    std::uint64_t found = 0;
    for (std::uint64_t k = 0; k >> bits_in_bucket == 0 && left >= 0; ++k) {
      const double probability = norm2(psi.get(start | address(k)));
      if (probability > 0) found = k;
      left -= probability;
    }
    return first | found;
  }
};

}  // namespace tessera::quantum::detail
