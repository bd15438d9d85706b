tessera_test(qasm SOURCES language.cpp mistakes.cpp fuzz.cpp run.cpp LIBRARIES tessera::quantum RANKS 2 4)
if(NOT Kokkos_ENABLE_CUDA) # nvcc takes only one level
  target_compile_options(test-qasm PRIVATE -O0) # the library does the work
endif()
