#include "harness.hpp"

#include <tessera/core/error.hpp>
#include <tessera/core/execution.hpp>

#include <algorithm>

namespace tessera::bench {
namespace {

struct alignas(16) Pair {
  double first, second;
};

/// Bytes read plus bytes written per second, by a copy far larger than any cache.
double measure_copy_rate() {
  constexpr std::size_t count = 1 << 26;
  const Kokkos::View<Pair*> from("tessera::bench::from", count), to("tessera::bench::to", count);
  const Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::uint32_t>> all(0, count);
  Kokkos::parallel_for("tessera::bench::fill", all, KOKKOS_LAMBDA(std::uint32_t i) { from(i) = {1.0 * i, 0.5 * i}; });
  double fastest = 1e30;
  for (int repeat = 0; repeat < 5; ++repeat) {
    Kokkos::fence();
    const Kokkos::Timer timer;
    Kokkos::parallel_for("tessera::bench::copy", all, KOKKOS_LAMBDA(std::uint32_t i) { to(i) = from(i); });
    Kokkos::fence();
    fastest = std::min(fastest, timer.seconds());
  }
  return 2.0 * sizeof(Pair) * count / fastest;
}

}  // namespace

void Run::time(Cost cost, const std::function<void()>& call, int steps) {
  call();
  Kokkos::fence();
  const Kokkos::Timer timer;
  auto remaining = state_.max_iterations;
  while (state_.KeepRunningBatch(steps)) {
    call();
    remaining -= steps;
    if (remaining <= 0) Kokkos::fence();
  }
  const double seconds = timer.seconds() / static_cast<double>(state_.iterations());
  state_.counters["bytes"] = cost.bytes;
  state_.counters["flops"] = cost.flops;
  state_.counters["GB/s"] = cost.bytes / seconds / 1e9;
  state_.counters["floor_share"] = cost.bytes / copy_rate_ / seconds;
}

void Run::check(bool correct, const std::string& what) {
  if (correct) return;
  failed_ = true;
  state_.SkipWithError(("wrong result: " + what).c_str());
}

void Suite::add(const std::string& name, const std::function<void(Run&)>& body) {
  const auto run_once = [this, body](benchmark::State& state) {
    if (copy_rate_ == 0) copy_rate_ = measure_copy_rate();
    Run run(state, copy_rate_);
    try {
      body(run);
    } catch (const InputError& error) {  // such as a problem that does not fit, which need not stop the others
      state.SkipWithError(error.what());
      failed_ = true;
    }
    failed_ |= run.failed();
  };
  benchmark::RegisterBenchmark(name.c_str(), run_once)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace tessera::bench
