#include "harness.hpp"

#include <tessera/core/runtime.hpp>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const tessera::Runtime runtime;
  benchmark::AddCustomContext("backend", tessera::backend_name());
  benchmark::AddCustomContext("device", tessera::device_name());

  tessera::bench::Suite suite(runtime.world());
  add_reduce(suite);
  add_gauge(suite);
  add_wilson(suite);
  add_staggered(suite);
  add_solves(suite);
  add_files(suite);
  add_states(suite);
  add_circuits(suite);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return suite.failed() ? 1 : 0;
}
