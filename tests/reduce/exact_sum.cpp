#include "reduce/data.hpp"

#include <tessera/core/rank_sum.hpp>
#include <tessera/kernels/reduce/kokkos_support.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace tessera::test {
namespace {

ExactSum accumulated(const std::vector<double>& values) {
  ExactSum total{};
  for (const double value : values) apply<Exclusive>(total, value);
  return total;
}

double exact(const std::vector<double>& values) { return accumulated(values).value(); }

/// Each thread applies one value to the first total, and folds a partial that holds it into the second.
std::vector<ExactSum> accumulated_atomically(const Kokkos::View<double*, Memory>& values) {
  const Kokkos::View<ExactSum*, Memory> totals("tessera::test::totals", 2);
  Kokkos::parallel_for(
      "tessera::test::atomic_exact", values.size(), KOKKOS_LAMBDA(int i) {
        apply<Atomic>(totals(0), values(i));
        ExactSum partial{};
        apply<Exclusive>(partial, values(i));
        fold<Atomic>(totals(1), partial);
      });
  return to_host(totals);
}

ExactSum reduced_by_kokkos(const Kokkos::View<double*, Memory>& values) {
  ExactSum total{};
  Kokkos::parallel_reduce(
      "tessera::test::reduce_exact", values.size(), KOKKOS_LAMBDA(int i, ExactSum& partial) { partial.add(values(i)); },
      Kokkos::Sum<ExactSum>(total));
  return total;
}

}  // namespace

TEST_CASE("an exact sum of two values is their IEEE sum") {
  for (const int lowest : {-1074, -1030, -30, 964}) {
    const auto values = random_doubles(lowest + 2000, 20'000, lowest, lowest + 59);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      REQUIRE(exact({values[i], values[i + 1]}) == values[i] + values[i + 1]);
    }
  }
}

TEST_CASE("an exact sum rounds ties to even, and anything beyond a tie away") {
  CHECK(exact({1, 0x1p-53}) == 1);
  CHECK(exact({1 + 0x1p-52, 0x1p-53}) == 1 + 0x1p-51);
  CHECK(exact({1, 0x1p-53, 0x1p-1074}) == 1 + 0x1p-52);
  CHECK(exact({-1, -0x1p-53, -0x1p-1074}) == -1 - 0x1p-52);
  CHECK(exact({1 + 0x1p-52, 0x1p-53, -0x1p-1074}) == 1 + 0x1p-52);
  CHECK(exact({largest, 0x1p970, -0x1p-1074}) == largest);
  CHECK(exact({largest, 0x1p970}) == infinity);
}

TEST_CASE("an exact sum propagates NaN and infinity, and overflows only at the end") {
  CHECK(exact({}) == 0);
  CHECK(exact({1e300, 1e-300, -1e300}) == 1e-300);
  CHECK(exact({largest, largest, -largest}) == largest);
  CHECK(exact({-largest, -largest}) == -infinity);
  CHECK(exact({infinity, -largest, -largest}) == infinity);
  CHECK(std::isnan(exact({infinity, 1, -infinity})));
  CHECK(std::isnan(exact({1, std::nan(""), infinity})));
}

TEST_CASE("an exact sum carries when its words wrap around") {
  for (const double value : random_doubles(3, 200, -1000, 900)) {
    ExactSum total = accumulated({value});
    for (int doubling = 0; doubling < 60; ++doubling) fold<Exclusive>(total, ExactSum(total));
    REQUIRE(total.value() == std::ldexp(value, 60));
  }
}

TEST_CASE("exact sums agree however they are applied, folded and reduced", "[mpi]") {
  const int spread = GENERATE(0, 40, 1000);
  const auto values = random_doubles(spread, 20'000, -spread, spread);
  const double expected = reference_sum(values);
  const auto own = own_part(values);

  auto totals = accumulated_atomically(to_device(own));
  totals.push_back(accumulated(own));
  totals.push_back(reduced_by_kokkos(to_device(own)));
  sum_over_ranks(world(), std::span(totals));
  for (const ExactSum& total : totals) CHECK(total.value() == expected);
}

TEST_CASE("a Vec of exact sums keeps its components apart over ranks", "[mpi]") {
  WithScalar<Vec3, ExactSum> total{};
  for (const Vec3& value : own_part<Vec3>({{1e30, infinity, 1}, {3, 1, std::nan("")}, {-1e30, 1, 1}})) {
    apply<Exclusive>(total, value);
  }
  total = sum_over_ranks(world(), total);
  CHECK(total[0].value() == 3);
  CHECK(total[1].value() == infinity);
  CHECK(std::isnan(total[2].value()));
}

}  // namespace tessera::test
