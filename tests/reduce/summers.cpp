#include "reduce/data.hpp"
#include "support/world.hpp"

#include <tessera/core/error.hpp>
#include <tessera/core/exact_sum.hpp>
#include <tessera/core/sum.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace tessera::test {
namespace {

const std::string label = "tessera::test::sum";

/// Term i is (i + 1) times {1, 2, ..., N}.
template <int N>
struct Multiples {
  KOKKOS_FUNCTION Vec<double, N> operator()(std::int64_t i) const {
    Vec<double, N> term;
    for (int k = 0; k < N; ++k) term[k] = static_cast<double>((i + 1) * (k + 1));
    return term;
  }
};

/// Each value and its square, whose last operation the compiler would like to fuse with the sum.
struct ValueAndSquare {
  Kokkos::View<double*, Memory> values;
  KOKKOS_FUNCTION Vec<double, 2> operator()(std::int64_t i) const { return {values(i), values(i) * values(i)}; }
};

/// The same, a vector of lanes at a time.
struct ValuesAndSquares {
  Kokkos::View<double*, Memory> values;
  KOKKOS_FUNCTION Vec<Doubles, 2> operator()(std::int64_t i) const {
    Doubles loaded{};
    for (int k = 0; k < lane_count; ++k) {
      if (const std::size_t at = i * lane_count + k; at < values.size()) set_lane(loaded, k, values(at));
    }
    return {loaded, loaded * loaded};
  }
};

template <class AnySummer>
Vec<double, 2> sum_scalars(AnySummer& summer, const std::vector<double>& values) {
  return summer.template sum<2>(label, std::ssize(values), ValueAndSquare{to_device(values)});
}

template <class AnySummer>
Vec<double, 2> sum_lanes(AnySummer& summer, const std::vector<double>& values) {
  const std::int64_t count = (std::ssize(values) + lane_count - 1) / lane_count;
  return summer.template sum<2, Kokkos::LaunchBounds<128, 3>>(label, count, ValuesAndSquares{to_device(values)});
}

std::vector<double> squares(std::vector<double> values) {
  for (double& value : values) value *= value;
  return values;
}

struct CountVisits {
  Kokkos::View<int*, Memory> visits;
  KOKKOS_FUNCTION Vec<float, 1> operator()(std::int64_t i) const { return {static_cast<float>(++visits(i))}; }
};

struct HighBits {
  KOKKOS_FUNCTION Vec<double, 1> operator()(std::int64_t i) const { return {static_cast<double>(i >> 31)}; }
};

}  // namespace

TEMPLATE_TEST_CASE("sums of integers match the closed form", "[mpi]", Summer, ExactSummer) {
  TestType summer(Execution(), world());
  for (const std::int64_t count : {0, 1, 2, 31, 33, 129, 1025, 20'011, 300'007, 0}) {
    const auto sums = summer.template sum<max_sums>(label, count, Multiples<max_sums>());
    const std::int64_t triangle = world().size() * count * (count + 1) / 2;
    for (int k = 0; k < max_sums; ++k) REQUIRE(sums[k] == static_cast<double>(triangle * (k + 1)));
  }
}

TEMPLATE_TEST_CASE("each term is evaluated once", "", Summer, ExactSummer) {
  const int count = 400'009;
  const Kokkos::View<int*, Memory> visits("tessera::test::visits", count);
  CHECK(TestType(Execution(), Communicator()).template sum<1>(label, count, CountVisits{visits})[0] == count);
  CHECK(to_host(visits) == std::vector<int>(count, 1));
}

TEMPLATE_TEST_CASE("a negative count is refused", "", Summer, ExactSummer) {
  TestType summer{Execution(), Communicator()};
  CHECK_THROWS_WITH(summer.template sum<1>(label, -3, HighBits()),
                    "tessera::test::sum: the number of terms is -3; it must not be negative");
}

TEST_CASE("indices pass 2^31") {
  CHECK(Summer(Execution(), Communicator()).sum<1>(label, (std::int64_t{1} << 31) + 77, HighBits())[0] == 77);
}

TEST_CASE("exact sums are correctly rounded for any order, lanes and ranks", "[mpi]") {
  const int spread = GENERATE(0, 10, 60, 500);
  const std::size_t count = GENERATE(5, 1000, 300'001);
  CAPTURE(spread, count);
  auto values = random_doubles(count + spread, count, -spread, spread);
  const double expected = reference_sum(values), expected_squares = reference_sum(squares(values));
  ExactSummer summer(Execution(), world());
  for (const auto sum : {sum_scalars<ExactSummer>, sum_lanes<ExactSummer>}) {
    std::shuffle(values.begin(), values.end(), std::mt19937_64(count));
    const auto sums = sum(summer, own_part(values));
    CHECK(sums[0] == expected);
    CHECK(sums[1] == expected_squares);
  }
}

TEST_CASE("exact sums survive cancellation, overflow on the way and special values", "[mpi]") {
  ExactSummer summer(Execution(), world());
  const auto sum = GENERATE(&sum_scalars<ExactSummer>, &sum_lanes<ExactSummer>);
  const auto sum_among_giants = [&](const std::vector<double>& extra) {
    auto values = random_doubles(7, 20'000, 1015, 1023);
    for (int i = 0; i < 20'000; ++i) values.push_back(-values[i]);
    values.insert(values.begin() + 1234, extra.begin(), extra.end());
    return sum(summer, own_part(values))[0];
  };
  CHECK(std::isnan(sum_among_giants({std::nan("")})));
  CHECK(std::isnan(sum_among_giants({infinity, -infinity})));
  CHECK(sum_among_giants({infinity, infinity}) == infinity);
  CHECK(sum_among_giants({-infinity, largest}) == -infinity);
  CHECK(sum_among_giants({largest, largest}) == infinity);
  CHECK(sum_among_giants({0x1p-1074}) == 0x1p-1074);
}

TEST_CASE("plain sums are within the rounding bound and repeat bitwise", "[mpi]") {
  const auto values = random_doubles(11, 300'001, -3, 3);
  const double expected = reference_sum(squares(values));
  Summer summer(Execution(), world());
  const auto sum = GENERATE(&sum_scalars<Summer>, &sum_lanes<Summer>);
  const double first = sum(summer, own_part(values))[1];
  // The errors of n additions add up like a random walk.
  CHECK(std::abs(first - expected) <= std::sqrt(values.size()) * 0x1p-52 * expected);
  for (int repeat = 0; repeat < 5; ++repeat) CHECK(sum(summer, own_part(values))[1] == first);
}

TEST_CASE("sums queued to the device equal those to the host", "[mpi]") {
  Summer summer(Execution(), world());
  const ValueAndSquare term{to_device(random_doubles(world().rank(), 70'001, -3, 3))};
  const Kokkos::View<double*, Memory> several("tessera::test::several", 5);
  const Kokkos::View<Vec<double, 2>, Memory> one("tessera::test::one");
  summer.sum_to<2>(several.data(), label, 70'001, term);
  summer.sum_to<2>(several.data() + 2, label, 100, term);
  summer.sum_to(one, label, 100, term);
  const auto all = summer.sum<2>(label, 70'001, term), some = summer.sum<2>(label, 100, term);
  CHECK(to_host(several) == std::vector{all[0], all[1], some[0], some[1], 0.0});
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), one)()[1] == some[1]);
  CHECK_THROWS_AS(summer.sum_to<2>(nullptr, label, 1, term), InputError);
}

}  // namespace tessera::test
