// Seeded inputs for the reduction tests, and an exact sum that shares nothing with the library's.
#pragma once

#include "support/world.hpp"

#include <tessera/core/execution.hpp>
#include <tessera/kernels/reduce/components.hpp>

#include <cmath>
#include <limits>
#include <random>
#include <utility>
#include <vector>

namespace tessera::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double largest = std::numeric_limits<double>::max();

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

/// Values whose components are small whole numbers, so that their sums have no rounding errors to allow for.
template <class Value>
std::vector<Value> random_whole(std::uint64_t seed, std::size_t count) {
  std::mt19937_64 random(seed);
  std::vector<Value> values(count);
  for (std::size_t i = 0; i < count * component_count<Value>; ++i) {
    components(values.data())[i] = static_cast<int>(random() % 15) - 7;
  }
  return values;
}

/// The bins after a plain loop that adds each value whose key names one.
template <class Key, class Value>
std::vector<Value> reference_scatter(const std::vector<Key>& keys, const std::vector<Value>& values,
                                     std::vector<Value> bins) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (std::cmp_less(keys[i], 0) || std::cmp_greater_equal(keys[i], bins.size())) continue;
    for (int k = 0; k < component_count<Value>; ++k) components(&bins[keys[i]])[k] += components(&values[i])[k];
  }
  return bins;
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

/// This rank's part of the values. With several ranks, the first gets none.
template <class T>
std::vector<T> own_part(const std::vector<T>& values) {
  const Communicator ranks = world();
  if (ranks.size() == 1) return values;
  std::vector<T> part;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (static_cast<int>(i % (ranks.size() - 1)) + 1 == ranks.rank()) part.push_back(values[i]);
  }
  return part;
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
