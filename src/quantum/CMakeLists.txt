tessera_library(quantum gate.cpp gates.cpp)
target_sources(tessera_quantum PRIVATE channel.cpp checks.cpp circuits.cpp pauli_sum.cpp words.cpp)
target_sources(tessera_quantum PRIVATE density_matrix.cpp gradient.cpp state.cpp state_file.cpp state_vector.cpp)
target_sources(tessera_quantum PRIVATE elements.cpp outcomes.cpp pauli_passes.cpp pauli_plan.cpp shots.cpp workspace.cpp)
target_link_libraries(tessera_quantum PUBLIC tessera::io)
# Gates are finite, so products of their entries need no special cases for infinities.
target_compile_options(tessera_quantum PRIVATE -fcx-limited-range)

add_subdirectory(engine)
add_subdirectory(qasm)
add_subdirectory(run)
