tessera_library(quantum gate.cpp gates.cpp)
target_link_libraries(tessera_quantum PUBLIC tessera::io)
# Gates are finite, so products of their entries need no special cases for infinities.
target_compile_options(tessera_quantum PRIVATE -fcx-limited-range)

add_subdirectory(engine)
add_subdirectory(qasm)
