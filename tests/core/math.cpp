#include <tessera/core/launch.hpp>
#include <tessera/core/statistics.hpp>
#include <tessera/kernels/math/divisor.hpp>
#include <tessera/kernels/math/random.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <random>

namespace tessera::test {
using Catch::Matchers::WithinAbs, Catch::Matchers::WithinRel;

namespace {

/// Replaces {x, turns} by ln x, 1 / sqrt(x), and the cosine and sine of the turns, where kernels run.
struct Elementary {
  Kokkos::View<Vec<double, 4>*, PinnedMemory> rows;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const Doubles x = broadcast(rows(i)[0]);
    const Complex<Doubles> z = unit_circle(broadcast(rows(i)[1]));
    rows(i) = {lane(logarithm(x), 0), lane(rsqrt(x), 0), lane(z.re, 0), lane(z.im, 0)};
  }
};

}  // namespace

TEST_CASE("Elementary functions agree with the C library's") {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Vec<double, 4>> arguments = {{1, 0}, {1 - 0x1p-33, 0.125}, {0x1p-33, -0.25}, {1e-300, 0.5}};
  for (int i = 0; i < 5000; ++i)
    arguments.push_back({std::exp((i % 2 == 0 ? 1 : 600) * uniform(engine)), 3 * uniform(engine)});
  const Elementary kernel{decltype(Elementary::rows)("rows", arguments.size())};
  std::ranges::copy(arguments, kernel.rows.data());
  for_each_index("elementary", Execution(), arguments.size(), kernel);
  Kokkos::fence();

  double worst = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const long double x = arguments[i][0], angle = 2 * std::numbers::pi_v<long double> * arguments[i][1];
    const Vec<double, 4> got = kernel.rows(i);
    for (const long double error : {(got[0] - std::log(x)) / (std::abs(std::log(x)) + 1e-300L),
                                    got[1] * std::sqrt(x) - 1, got[2] - std::cos(angle), got[3] - std::sin(angle)})
      if (!(std::abs(error) <= worst)) worst = static_cast<double>(std::abs(error));
  }
  CHECK(worst < 3 * std::numeric_limits<double>::epsilon());
}

TEST_CASE("Random numbers are those of Philox4x32-10") {
  const Random random({0x0123456789abcdef, 7, 3}, broadcast<std::int64_t>(0x9'0000'0005), 2);
  const auto words = r123::Philox4x32()({{5, 0x0004'1009, 7, 0x0002'0003}}, {{0x89abcdef, 0x01234567}});
  const Vec<Doubles, 4> uniforms = random.stream(1).uniforms(4);
  for (int k = 0; k < 4; ++k) CHECK(lane(uniforms[k], lane_count - 1) == (words.v[k] + 0.5) * 0x1p-32);
}

TEST_CASE("Divisor divides every number below 2^31") {
  std::mt19937 engine(2);
  int wrong = 0;
  for (int trial = 0; trial < 100'000; ++trial) {
    const std::uint32_t divisor = (engine() >> (1 + trial % 31)) | 1U << trial % 3;
    const std::uint32_t largest = (1U << 31) - 1, random = engine() >> 1;
    for (const std::uint32_t number : {random, largest, largest / divisor * divisor - 1, divisor}) {
      std::uint32_t quotient = number;
      const std::uint32_t remainder = Divisor(divisor).take_digit(quotient);
      wrong += quotient != number / divisor || remainder != number % divisor ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("The Gamma method finds the error of an autoregressive chain") {
  const double memory = GENERATE(0.0, 0.5, 0.9), tau = 0.5 * (1 + memory) / (1 - memory);
  std::mt19937_64 engine(3);
  std::vector<double> chain = {0};
  while (chain.size() < 200'000) chain.push_back(memory * chain.back() + std::normal_distribution()(engine));
  const Estimate estimate = gamma_method(chain);
  CHECK(estimate.reliable);
  CHECK_THAT(estimate.tau_int, WithinRel(tau, 0.08));
  CHECK_THAT(estimate.error, WithinRel(std::sqrt(2 * tau / (1 - memory * memory) / 200'000), 0.04));
  CHECK_THAT(estimate.mean, WithinAbs(0, 4 * estimate.error));
  CHECK(!gamma_method(std::span(chain).first(30)).reliable);
}

TEST_CASE("The Gamma method copes with constant and tiny chains") {
  const Estimate constant = gamma_method(std::vector(500, 0.25));
  CHECK(constant.mean == 0.25);
  CHECK(constant.error == 0);
  CHECK(std::isnan(gamma_method(std::vector{1.0}).error));
}

}  // namespace tessera::test
