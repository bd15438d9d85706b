# This also builds on its own, against an installed Tessera: cmake -S examples -B build -DTessera_ROOT=PREFIX
cmake_minimum_required(VERSION 3.25)
project(TesseraExamples LANGUAGES C CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Tessera REQUIRED)
  enable_testing()
endif()

function(tessera_example source library)
  cmake_path(GET source STEM name)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE ${library})
  add_test(NAME example-${name} COMMAND example-${name})
endfunction()

tessera_example(reductions.cpp tessera::core)
tessera_example(propagator.cpp tessera::dirac)
tessera_example(site_structures.c tessera::c)
tessera_example(variational.cpp tessera::quantum)
