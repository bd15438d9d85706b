#include "reduce/data.hpp"

#include <tessera/core/rank_sum.hpp>
#include <tessera/kernels/reduce/kokkos_support.hpp>

#include <catch2/catch_template_test_macros.hpp>

namespace tessera::test {
namespace {

using Sym3 = SymMatrix<double, 3>;
using Species = Vec<float, 7>;
using Counts = Vec<int, 2>;
template <class Value>
using Array = Kokkos::View<Value*, Memory>;

constexpr int item_count = 30'001, bin_count = 5;

/// The bins when item i has the key i % bins.
template <class Value>
std::vector<Value> dealt_out(const std::vector<Value>& values, int bins) {
  std::vector<int> keys(values.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<int>(i % bins);
  return reference_scatter(keys, values, std::vector<Value>(bins));
}

template <class Value>
struct AddToPartial {
  Array<Value> values;
  KOKKOS_FUNCTION void operator()(int i, Value& partial) const { partial += values(i); }
};

/// Each way adds the value twice and takes it away once.
enum class Way { kokkos_atomics, locking_atomics, apply_and_fold };

template <class Value>
std::vector<Value> add_atomically(const Array<Value>& values, Way way) {
  const Array<Value> bins("tessera::test::bins", bin_count);
  Kokkos::parallel_for(
      "tessera::test::add_atomically", values.size(), KOKKOS_LAMBDA(int i) {
        Value& bin = bins(i % bin_count);
        const Value twice = values(i) + values(i);
        if (way == Way::kokkos_atomics) {
          Kokkos::atomic_add(&bin, twice);
          Kokkos::atomic_sub(&bin, values(i));
        } else if (way == Way::locking_atomics) {
          Kokkos::atomic_fetch_add(&bin, twice);
          Kokkos::atomic_fetch_sub(&bin, values(i));
        } else {
          apply<Atomic>(bin, twice);
          fold<Atomic>(bin, -values(i));
        }
      });
  return to_host(bins);
}

template <class Value, class... Strategy>
std::vector<Value> add_through_scatter_view(const Array<Value>& values) {
  namespace scatter = Kokkos::Experimental;
  Array<Value> bins("tessera::test::bins", bin_count);
  const auto scattered = scatter::create_scatter_view<scatter::ScatterSum, Strategy...>(bins);
  Kokkos::parallel_for(
      "tessera::test::scatter_view", values.size(), KOKKOS_LAMBDA(int i) {
        auto access = scattered.access();
        access(i % bin_count) += values(i) + values(i);
        access(i % bin_count) -= values(i);
      });
  scatter::contribute(bins, scattered);
  return to_host(bins);
}

}  // namespace

TEST_CASE("a SymMatrix packs its lower triangle by rows") {
  static_assert(sizeof(Sym3) == 6 * sizeof(double) && std::is_trivial_v<Sym3>);
  const Vec3 v{2, 3, 5};
  Sym3 a = outer(v);
  CHECK(a == Sym3{{4, 6, 9, 10, 15, 25}});
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) CHECK(a(row, column) == v[row] * v[column]);
  }
  CHECK(trace(a) == 38);
  CHECK(3 * a - a == Sym3{{8, 12, 18, 20, 30, 50}});
  a -= Sym3{{0, 0, 0, 0, 0, 1}};
  CHECK(a != outer(v));
  CHECK(a(2, 2) == 24);
}

TEST_CASE("apply widens a value before it adds it") {
  Vec<double, 2> target{1, 0};
  apply<Exclusive>(target, Vec<float, 2>{0x1p-40F, 3});
  fold<Exclusive>(target, Vec<double, 2>{1, 1});
  CHECK(target == Vec<double, 2>{2 + 0x1p-40, 4});
}

TEMPLATE_TEST_CASE("values are reduced by Kokkos and over ranks", "[mpi]", Vec3, Sym3, Species, Counts) {
  const auto all = random_whole<TestType>(1, item_count);
  const TestType expected = dealt_out(all, 1)[0];
  const AddToPartial<TestType> add{to_device(own_part(all))};

  // Kokkos must overwrite these.
  TestType plain = all[0], by_reducer = all[1];
  Kokkos::parallel_reduce("tessera::test::plain", add.values.size(), add, plain);
  Kokkos::parallel_reduce("tessera::test::reducer", add.values.size(), add, Kokkos::Sum<TestType>(by_reducer));
  CHECK(sum_over_ranks(world(), plain) == expected);
  CHECK(sum_over_ranks(world(), by_reducer) == expected);

  const Array<TestType> on_device("tessera::test::total", 1);
  Kokkos::parallel_reduce("tessera::test::to_device", add.values.size(), add,
                          Kokkos::Sum<TestType, Memory>(Kokkos::subview(on_device, 0)));
  sum_over_ranks(Execution(), world(), on_device);
  CHECK(to_host(on_device)[0] == expected);
}

TEMPLATE_TEST_CASE("atomic updates lose nothing", "", Vec3, Sym3, Species, Counts) {
  const auto values = random_whole<TestType>(2, item_count);
  for (const Way way : {Way::kokkos_atomics, Way::locking_atomics, Way::apply_and_fold}) {
    CAPTURE(way);
    CHECK(add_atomically(to_device(values), way) == dealt_out(values, bin_count));
  }
}

TEMPLATE_TEST_CASE("values pass through a ScatterView", "", Vec3, Sym3) {
  using Kokkos::Experimental::ScatterAtomic, Kokkos::Experimental::ScatterNonDuplicated;
  const auto values = random_whole<TestType>(3, item_count);
  const auto expected = dealt_out(values, bin_count);
  CHECK(add_through_scatter_view(to_device(values)) == expected);
  CHECK(add_through_scatter_view<TestType, ScatterNonDuplicated, ScatterAtomic>(to_device(values)) == expected);
}

}  // namespace tessera::test
