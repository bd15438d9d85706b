// Seeded inputs for the reduction tests, and an exact sum that shares nothing with the library's.
#pragma once

#include <tessera/core/execution.hpp>

#include <cmath>
#include <random>
#include <vector>

namespace tessera::test {

/// Values of either sign with full significands, and binary exponents spread evenly over [lowest, highest].
inline std::vector<double> random_doubles(std::uint64_t seed, std::size_t count, int lowest, int highest) {
  std::mt19937_64 random(seed);
  std::uniform_int_distribution<int> exponent(lowest, highest);
  std::vector<double> values(count);
  for (double& value : values) {
    const double significand = 1 + std::ldexp(static_cast<double>(random() >> 12), -52);
    value = std::ldexp(random() % 2 == 0 ? significand : -significand, exponent(random));
  }
  return values;
}

/// The correctly rounded sum of finite values whose partial sums do not overflow, by Shewchuk's algorithm.
inline double reference_sum(const std::vector<double>& values) {
  std::vector<double> parts;  // increasing, with no bits in common
  for (double carried : values) {
    std::size_t kept = 0;
    for (double part : parts) {
      if (std::abs(carried) < std::abs(part)) std::swap(carried, part);
      const double sum = carried + part, error = part - (sum - carried);
      if (error != 0) parts[kept++] = error;
      carried = sum;
    }
    parts.resize(kept);
    parts.push_back(carried);
  }
  double total = 0, error = 0;
  for (; !parts.empty() && error == 0; parts.pop_back()) {
    const double sum = total + parts.back();
    error = parts.back() - (sum - total);
    total = sum;
  }
  // What looked like a tie is none if the remaining parts pull the same way.
  const bool same_way = !parts.empty() && (parts.back() < 0) == (error < 0);
  return same_way && (total + 2 * error) - total == 2 * error ? total + 2 * error : total;
}

template <class T>
Kokkos::View<T*, Memory> to_device(const std::vector<T>& values) {
  const Kokkos::View<T*, Memory> copy("tessera::test::values", values.size());
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return copy;
}

template <class T>
std::vector<T> to_host(const Kokkos::View<T*, Memory>& values) {
  std::vector<T> copy(values.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(copy.data(), copy.size()), values);
  return copy;
}

}  // namespace tessera::test
