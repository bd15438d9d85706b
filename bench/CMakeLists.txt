find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

# Apart from Kokkos, which would hand its large headers to nvcc.
add_library(tessera_circuit_files OBJECT circuit_files.cpp)
target_link_libraries(tessera_circuit_files PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(tessera_circuit_files PRIVATE -O0)

add_executable(tessera-bench main.cpp harness.cpp circuits.cpp files.cpp gauge.cpp reduce.cpp solve.cpp states.cpp wilson.cpp)
target_sources(tessera-bench PRIVATE staggered.cpp)
target_link_libraries(tessera-bench PRIVATE tessera_circuit_files tessera::dirac tessera::quantum benchmark::benchmark)
