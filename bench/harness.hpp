#pragma once

#include <tessera/core/communicator.hpp>

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace tessera::bench {

/// The compulsory work of one timed call.
struct Cost {
  double bytes;
  double flops;
};

/// What a benchmark is given: call `time` once, then `check` the result.
class Run {
 public:
  Run(benchmark::State& state, double copy_bytes_per_second) : state_(state), copy_rate_(copy_bytes_per_second) {}

  /// Warms up, then times `call`, queued back to back as in a real job. Reports bytes, flops, and `floor_share`: the
  /// time to move the bytes at the speed of a copy, over the time taken. The time and the cost are those of one of the
  /// `steps` that a call makes.
  void time(Cost cost, const std::function<void()>& call, int steps = 1);
  /// Marks the benchmark, and the program's exit code, as failed unless `correct`.
  void check(bool correct, const std::string& what);
  void report(const std::string& name, double value) { state_.counters[name] = value; }
  bool failed() const { return failed_; }

 private:
  benchmark::State& state_;
  double copy_rate_;
  bool failed_ = false;
};

class Suite {
 public:
  explicit Suite(const Communicator& world) : world_(world) {}

  void add(const std::string& name, const std::function<void(Run&)>& body);
  const Communicator& world() const { return world_; }
  bool failed() const { return failed_; }

 private:
  Communicator world_;
  double copy_rate_ = 0;
  bool failed_ = false;
};

void add_reduce(Suite& suite);
void add_gauge(Suite& suite);
void add_files(Suite& suite);
void add_wilson(Suite& suite);
void add_staggered(Suite& suite);
void add_solves(Suite& suite);
void add_states(Suite& suite);
void add_circuits(Suite& suite);

}  // namespace tessera::bench
