find_package(benchmark REQUIRED)

add_executable(tessera-bench main.cpp harness.cpp files.cpp gauge.cpp reduce.cpp states.cpp wilson.cpp)
target_link_libraries(tessera-bench PRIVATE tessera::dirac tessera::quantum benchmark::benchmark)
