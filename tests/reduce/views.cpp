#include "reduce/data.hpp"

#include <tessera/core/exact_sum.hpp>
#include <tessera/core/sum.hpp>
#include <tessera/core/view_sum.hpp>

#include <catch2/catch_template_test_macros.hpp>

namespace tessera::test {
namespace {

const std::string label = "tessera::test::view_sum";

template <class Value>
Value plain_sum(const std::vector<Value>& values) {
  return reference_scatter(std::vector<int>(values.size()), values, std::vector<Value>(1))[0];
}

}  // namespace

TEMPLATE_TEST_CASE("a View of any length is summed in its own shape", "[mpi]", double, Vec3, (SymMatrix<double, 3>),
                   (Vec<double, max_sums + 3>)) {
  Summer summer(Execution(), world());
  for (const std::size_t count : {0, 1, 7, 8, 9, 20'003}) {
    const auto values = random_whole<TestType>(count, count);
    CHECK(sum(summer, label, to_device(own_part(values))) == plain_sum(values));
  }
}

TEST_CASE("the exact sum of a View is correctly rounded in each component", "[mpi]") {
  const std::size_t count = 50'005;
  const auto x = random_doubles(1, count, 0, 0), y = random_doubles(2, count, -300, 300);
  std::vector<Vec3> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = {x[i], y[i], i + 1 == count ? -infinity : 1};
  ExactSummer summer(Execution(), world());
  CHECK(sum(summer, label, to_device(own_part(values))) == Vec3{reference_sum(x), reference_sum(y), -infinity});
}

TEST_CASE("a strided View of floats is summed in double") {
  const Kokkos::View<float*, Memory> table = to_device<float>({0x1p30F, 5, 1, 5, 0x1p-10F, 5});
  const Kokkos::View<const float*, Kokkos::LayoutStride, Memory> column(table.data(), Kokkos::LayoutStride(3, 2));
  ExactSummer summer{Execution(), Communicator()};
  CHECK(sum(summer, label, column) == 0x1p30 + 1 + 0x1p-10);
}

}  // namespace tessera::test
