#include <tessera/quantum/engine/scheduler.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <numeric>
#include <random>

using namespace tessera::quantum;
using namespace tessera::quantum::engine;

TEST_CASE("schedules of any width keep to their limits, and to the order of nodes that do not commute") {
  constexpr int wires = 20, in_step = 8, new_in_step = 6;
  const int width = GENERATE(1, 4, 32), length = GENERATE(60, 400);
  const QubitSet zero = GENERATE(QubitSet{0}, first_qubits(wires));
  CAPTURE(width, length, zero);
  std::mt19937 random(length + width);
  std::vector<Footprint> footprints(length);
  for (Footprint& footprint : footprints) {
    for (auto k = random() % 3; k > 0; --k) footprint.targets |= bit(static_cast<int>(random() % wires));
    for (auto k = random() % 3; k > 0; --k)
      footprint.reads |= bit(static_cast<int>(random() % wires)) & ~footprint.targets;
  }
  std::vector<int> nodes(length), order;
  std::iota(nodes.begin(), nodes.end(), 0);

  Scheduler scheduler(
      footprints, nodes,
      {.wires = in_step, .new_wires = new_in_step, .before = 3, .zero = zero, .width = width, .depth = 7});
  QubitSet before = 3;
  while (const auto step = scheduler.next()) {
    CHECK(count(step->wires) <= in_step);
    CHECK(count(step->wires & ~before) <= new_in_step);
    CHECK(std::ranges::all_of(step->nodes, [&](int node) { return (footprints[node].targets & ~step->wires) == 0; }));
    order.insert(order.end(), step->nodes.begin(), step->nodes.end());
    before = step->wires;
  }
  REQUIRE(std::ranges::is_permutation(order, nodes));
  int overtaken = 0;
  for (int later = 0; later < length; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const Footprint a = footprints[order[earlier]], b = footprints[order[later]];
      if (order[earlier] > order[later] && ((a.targets & (b.targets | b.reads)) | (b.targets & a.reads)) != 0)
        ++overtaken;
    }
  }
  CHECK(overtaken == 0);
}
