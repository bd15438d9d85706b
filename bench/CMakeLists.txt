find_package(benchmark REQUIRED)

add_library(tessera_bench_reduce OBJECT reduce.cpp)
target_link_libraries(tessera_bench_reduce PUBLIC tessera::core benchmark::benchmark)

add_executable(tessera-bench main.cpp harness.cpp gauge.cpp wilson.cpp)
target_link_libraries(tessera-bench PRIVATE tessera_bench_reduce tessera::dirac)
