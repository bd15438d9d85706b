#include "reduce/data.hpp"

#include <tessera/core/error.hpp>
#include <tessera/core/rank_sum.hpp>
#include <tessera/core/scatter.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace tessera::test {
namespace {

const std::string label = "tessera::test::scatter";

enum class Order { random, sorted, clustered, mostly_one };
constexpr Order orders[] = {Order::random, Order::sorted, Order::clustered, Order::mostly_one};

template <class Key>
std::vector<Key> random_keys(std::uint64_t seed, std::size_t count, std::size_t bins, Order order) {
  std::mt19937_64 random(seed);
  std::vector<Key> keys(count);
  for (Key& key : keys) key = order == Order::mostly_one && random() % 4 != 0 ? bins - 1 : random() % bins;
  if (order == Order::sorted || order == Order::clustered) std::sort(keys.begin(), keys.end());
  if (order == Order::clustered) {
    for (Key& key : keys) key = (key + random() % 16) % bins;
  }
  return keys;
}

struct Size {
  std::size_t items, bins;
};
/// Between them they take every strategy of either back end.
constexpr Size sizes[] = {{0, 3},        {1, 1},          {100, 1000},      {50'001, 1},
                          {200'003, 64}, {600'011, 2000}, {30'000, 40'000}, {150'001, 300'000}};

template <class KeyType, class ValueType>
struct Types {
  using Key = KeyType;
  using Value = ValueType;
};

/// Runs the GPU's driver, which a CPU can do too, one thread after another.
std::vector<Vec3> scatter_on_teams(const std::vector<int>& keys, const std::vector<Vec3>& values, int bin_count,
                                   bool spread) {
  using Kernel = detail::TeamScatter<int, Vec3>;
  const auto device_keys = to_device(keys);
  const auto device_values = to_device(values), bins = to_device(std::vector<Vec3>(bin_count));
  auto plan = detail::plan_team_scatter({std::ssize(keys), bin_count, 3, sizeof(double)}, Kernel::Cache::max_lines, 1);
  plan.shape.spread = spread;
  Kokkos::TeamPolicy<Kokkos::LaunchBounds<detail::scatter_team_size>> policy(plan.teams,
                                                                             on_gpu ? detail::scatter_team_size : 1);
  policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::Cache::bytes(plan.shape.cache_lines, plan.shape.cache_copies)));
  const detail::KeyedItems<int, Vec3> items{device_keys.data(), device_values.data(), std::ssize(keys), bins.size(),
                                            nullptr};
  Kokkos::parallel_for(label, policy, Kernel{items, {components(bins.data()), 1, 0}, plan.shape});
  return to_host(bins);
}

}  // namespace

TEMPLATE_TEST_CASE("a scatter adds what a plain loop adds", "", (Types<int, Vec3>),
                   (Types<std::int64_t, SymMatrix<double, 3>>), (Types<unsigned, Vec<float, 5>>),
                   (Types<std::size_t, int>), (Types<int, std::int64_t>)) {
  using Value = TestType::Value;
  Scatterer scatterer{Execution()};  // one for all sizes, since it must leave its workspace clean
  for (const Size& size : sizes) {
    const auto values = random_whole<Value>(size.items, size.items), before = random_whole<Value>(1, size.bins);
    for (const Order order : orders) {
      CAPTURE(size.items, size.bins, order);
      const auto keys = random_keys<typename TestType::Key>(size.bins, size.items, size.bins, order);
      const auto bins = to_device(before);
      scatterer.add(label, to_device(keys), to_device(values), bins);
      CHECK((to_host(bins) == reference_scatter(keys, values, before)));
    }
  }
}

TEST_CASE("a scatter by teams adds what a plain loop adds") {
  const int bins = GENERATE(1, 64, 5000);
  const auto values = random_whole<Vec3>(5, 100'003);
  for (const Order order : orders) {
    const auto keys = random_keys<int>(bins, values.size(), bins, order);
    const auto expected = reference_scatter(keys, values, std::vector<Vec3>(bins));
    for (const bool spread : {false, true}) {
      CAPTURE(bins, order, spread);
      CHECK((scatter_on_teams(keys, values, bins, spread) == expected));
    }
  }
}

TEST_CASE("bins scattered on each rank add up over the ranks", "[mpi]") {
  const auto values = random_whole<Vec3>(7, 60'000);
  const auto keys = random_keys<int>(7, values.size(), 300, Order::random);
  const std::vector<Vec3> empty(300);
  const auto bins = to_device(empty);
  Scatterer(Execution()).add(label, to_device(own_part(keys)), to_device(own_part(values)), bins);
  sum_over_ranks(Execution(), world(), bins);
  CHECK((to_host(bins) == reference_scatter(keys, values, empty)));
}

TEST_CASE("a key that names no bin is reported, and no memory but the bins changes") {
  Scatterer scatterer{Execution()};
  for (const Size& size : sizes) {
    if (size.items < 100) continue;
    const int bin_count = static_cast<int>(size.bins);
    const auto values = random_whole<Vec3>(9, size.items);
    auto keys = random_keys<int>(9, size.items, size.bins, Order::random);
    for (const int bad : {-1, bin_count, std::numeric_limits<int>::min(), std::numeric_limits<int>::max()}) {
      keys[41] = keys[42] = keys.back() = bad;
      const auto with_margins = to_device(std::vector<Vec3>(size.bins + 2));
      const auto bins = Kokkos::subview(with_margins, std::pair(1, bin_count + 1));
      CHECK_THROWS_WITH(
          scatterer.add(label, to_device(keys), to_device(values), bins),
          fmt::format("{0}: item 41 has key {1}; with {2} bins a key must be in [0, {2})", label, bad, bin_count));
      auto expected = reference_scatter(keys, values, std::vector<Vec3>(size.bins));
      expected.insert(expected.begin(), Vec3{});
      expected.push_back(Vec3{});
      CHECK((to_host(with_margins) == expected));
    }
  }
  const auto bin = to_device<Vec3>({Vec3{}});
  scatterer.add(label, to_device<int>({0}), to_device<Vec3>({{1, 2, 3}}), bin);
  CHECK(to_host(bin)[0] == Vec3{1, 2, 3});
}

TEST_CASE("a scatter refuses Views that do not fit together") {
  Scatterer scatterer{Execution()};
  const auto keys = to_device<int>({0, 0, 0, 0});
  const auto values = to_device(std::vector<Vec3>(2)), none = to_device(std::vector<Vec3>());
  CHECK_THROWS_WITH(scatterer.add(label, keys, values, values),
                    label + ": there are 4 keys for 2 values; each needs one");
  const Kokkos::View<int*, Kokkos::LayoutStride, Memory> strided(keys.data(), Kokkos::LayoutStride(2, 2));
  CHECK_THROWS_WITH(scatterer.add(label, strided, values, none),
                    label + ": the keys have stride 2; they must be contiguous");
  CHECK_THROWS_AS(scatterer.add(label, to_device<int>({0, 0}), values, none), InputError);
}

}  // namespace tessera::test
