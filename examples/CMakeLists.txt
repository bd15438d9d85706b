add_executable(example-reductions reductions.cpp)
target_link_libraries(example-reductions PRIVATE tessera::core)
add_test(NAME example-reductions COMMAND example-reductions)
