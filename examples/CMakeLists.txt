# This also builds on its own, against an installed Tessera: cmake -S examples -B build -DTessera_ROOT=PREFIX
cmake_minimum_required(VERSION 3.25)
project(TesseraExamples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Tessera REQUIRED)
  enable_testing()
endif()

function(tessera_example name library)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE ${library})
  add_test(NAME example-${name} COMMAND example-${name})
endfunction()

tessera_example(reductions tessera::core)
tessera_example(propagator tessera::dirac)
tessera_example(variational tessera::quantum)
