#include "support/world.hpp"

#include <tessera/core/error.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

namespace tessera::test {

TEST_CASE("An error on one rank is thrown on all, with its kind and message", "[mpi]") {
  const Communicator ranks = world();
  const auto fail_on_last = [&] {
    if (ranks.rank() == ranks.size() - 1) throw InputError("bad {}", 7);
  };
  CHECK_THROWS_MATCHES(ranks.together(fail_on_last), InputError, Catch::Matchers::Message("bad 7"));
  CHECK_THROWS_MATCHES(ranks.on_root([] { throw Error("full"); }), Error, Catch::Matchers::Message("full"));
}

TEST_CASE("Lists of any length reach their ranks", "[mpi]") {
  const Communicator ranks = world();
  const auto list = [](int from, int to) { return std::vector<std::uint64_t>(from + 2 * to, 10 * from + to); };
  std::vector<std::vector<std::uint64_t>> sent, expected;
  for (int other = 0; other < ranks.size(); ++other) {
    sent.push_back(list(ranks.rank(), other));
    expected.push_back(list(other, ranks.rank()));
  }
  CHECK(ranks.all_to_all(sent) == expected);
}

}  // namespace tessera::test
