#include "harness.hpp"

#include <tessera/core/reductions.hpp>

#include <fmt/format.h>

#include <cmath>

namespace tessera::bench {
namespace {

using Sym3 = SymMatrix<double, 3>;
constexpr int many = 1 << 26;
/// So few that the time is that of the launch.
constexpr int few = 1 << 12;
/// Above the rounding error of any of these sums, and far below a term that was lost.
constexpr double tolerance = 1e-6;

/// The finaliser of SplitMix64.
KOKKOS_FUNCTION std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// A component, in [-1, 1), in units of 2^-52.
KOKKOS_FUNCTION std::int64_t component_in_units(std::uint64_t item, int component) {
  return static_cast<std::int64_t>(random_bits(item * 8 + component)) >> 11;
}

template <class Value>
Kokkos::View<Value*> random_values(int count) {
  const Kokkos::View<Value*> values(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::bench::values"), count);
  Kokkos::parallel_for(
      "tessera::bench::fill_values", count, KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < Value::size; ++k) values(i)[k] = 0x1p-52 * component_in_units(i, k);
      });
  return values;
}

/// The correctly rounded sum of a component, from integer sums of its two halves that both fit a double.
double expected_sum(int count, int component) {
  std::int64_t upper = 0, lower = 0;
  Kokkos::parallel_reduce(
      "tessera::bench::expected_sum", count,
      KOKKOS_LAMBDA(int i, std::int64_t& upper_sum, std::int64_t& lower_sum) {
        const std::int64_t units = component_in_units(i, component);
        upper_sum += units >> 26;
        lower_sum += units & ((1 << 26) - 1);
      },
      upper, lower);
  return 0x1p-26 * upper + 0x1p-52 * lower;
}

template <class Value>
Cost cost_of_sum(int count) {
  return {1.0 * count * sizeof(Value), 1.0 * count * Value::size};
}

void check_close(Run& run, double found, double expected, double allowed_error) {
  run.check(std::abs(found - expected) <= allowed_error, fmt::format("{} instead of {}", found, expected));
}

template <class Value>
void check_sum(Run& run, int count, const Value& total, double allowed_error) {
  for (int k = 0; k < Value::size; ++k) check_close(run, total[k], expected_sum(count, k), allowed_error);
}

template <class AnySummer, class Value>
void sum_to_host(Run& run, int count) {
  const auto values = random_values<Value>(count);
  AnySummer summer{Execution(), Communicator()};
  Value total{};
  run.time(cost_of_sum<Value>(count), [&] { total = sum(summer, "tessera::bench::sum", values); });
  check_sum(run, count, total, std::is_same_v<AnySummer, ExactSummer> ? 0 : tolerance);
}

void sum_to_device(Run& run, int count) {
  const auto values = random_values<Vec3>(count);
  Summer summer{Execution(), Communicator()};
  const Kokkos::View<Vec3, Memory> total("tessera::bench::total");
  const auto term = KOKKOS_LAMBDA(std::int64_t i) { return values(i); };
  run.time(cost_of_sum<Vec3>(count), [&] { summer.sum_to(total, "tessera::bench::sum_to", count, term); });
  check_sum(run, count, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), total)(), tolerance);
}

void sum_by_kokkos(Run& run, int count) {
  const auto values = random_values<Vec3>(count);
  const auto add = KOKKOS_LAMBDA(int i, Vec3& partial) { partial += values(i); };
  Vec3 total{};
  run.time(cost_of_sum<Vec3>(count), [&] { Kokkos::parallel_reduce("tessera::bench::reduce", count, add, total); });
  check_sum(run, count, total, tolerance);
}

enum class Order { random, sorted };

/// Sorted keys come in runs of uneven length.
Kokkos::View<int*> make_keys(int bins, Order order) {
  const Kokkos::View<int*> keys(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::bench::keys"), many);
  const int mean_run = many / bins;
  Kokkos::parallel_for(
      "tessera::bench::fill_keys", many, KOKKOS_LAMBDA(int i) {
        const int block = i / mean_run, boundary = static_cast<int>(random_bits(block) % mean_run);
        const int sorted = Kokkos::min(block + (i % mean_run > boundary ? 1 : 0), bins - 1);
        keys(i) = order == Order::sorted ? sorted : static_cast<int>(random_bits(~i) % bins);
      });
  return keys;
}

/// The sum of the values, each times a random weight of its key: the same for items as for the bins they went to.
/// Without keys, a value's key is its index.
template <class Value>
Value weighted_sum(const Kokkos::View<Value*>& values, const Kokkos::View<int*>& keys = {}) {
  Value total{};
  Kokkos::parallel_reduce(
      "tessera::bench::weighted_sum", values.size(),
      KOKKOS_LAMBDA(int i, Value& partial) {
        partial += (1 + 0x1p-64 * random_bits(keys.data() == nullptr ? i : keys(i))) * values(i);
      },
      total);
  return total;
}

template <class Value>
void scatter(Run& run, int bin_count, Order order) {
  const auto keys = make_keys(bin_count, order);
  const auto values = random_values<Value>(many);
  const Kokkos::View<Value*> bins("tessera::bench::bins", bin_count);
  Scatterer scatterer{Execution()};
  const auto add = [&] { scatterer.add("tessera::bench::scatter", keys, values, bins); };
  Cost cost = cost_of_sum<Value>(many);
  cost.bytes += 1.0 * many * sizeof(int) + 2.0 * bin_count * sizeof(Value);
  run.time(cost, add);

  Kokkos::deep_copy(bins, Value{});
  add();
  const Value found = weighted_sum(bins), expected = weighted_sum(values, keys);
  for (int k = 0; k < Value::size; ++k) check_close(run, found[k], expected[k], tolerance);
}

template <class Value>
void add_scatter(Suite& suite, const char* type, int bins, Order order) {
  suite.add(fmt::format("reduce/scatter/{}/{}/{}", type, bins, order == Order::sorted ? "sorted" : "random"),
            [=](Run& run) { scatter<Value>(run, bins, order); });
}

}  // namespace

void add_reduce(Suite& suite) {
  suite.add("reduce/sum/vec3", [](Run& run) { sum_to_host<Summer, Vec3>(run, many); });
  suite.add("reduce/sum/sym3", [](Run& run) { sum_to_host<Summer, Sym3>(run, many); });
  suite.add("reduce/exact_sum/vec3", [](Run& run) { sum_to_host<ExactSummer, Vec3>(run, many); });
  suite.add("reduce/parallel_reduce/vec3", [](Run& run) { sum_by_kokkos(run, many); });
  add_scatter<Vec3>(suite, "vec3", 64, Order::random);
  add_scatter<Vec3>(suite, "vec3", 4096, Order::random);
  add_scatter<Vec3>(suite, "vec3", 1 << 20, Order::random);
  add_scatter<Vec3>(suite, "vec3", 1 << 20, Order::sorted);
  add_scatter<Sym3>(suite, "sym3", 4096, Order::random);
  add_scatter<Sym3>(suite, "sym3", 1 << 20, Order::sorted);
  suite.add("reduce/latency/sum", [](Run& run) { sum_to_host<Summer, Vec3>(run, few); });
  suite.add("reduce/latency/sum_to", [](Run& run) { sum_to_device(run, few); });
  suite.add("reduce/latency/exact_sum", [](Run& run) { sum_to_host<ExactSummer, Vec3>(run, few); });
  suite.add("reduce/latency/parallel_reduce", [](Run& run) { sum_by_kokkos(run, few); });
}

}  // namespace tessera::bench
