
# The front end does not link Kokkos, so it builds quickly, and with any compiler.
add_library(tessera_qasm OBJECT evaluator.cpp expression_parser.cpp lexer.cpp machine.cpp parser.cpp power.cpp
                                read_circuit.cpp sources.cpp standard_gates.cpp value.cpp)
target_include_directories(tessera_qasm PUBLIC ${tessera_include_dir})
target_link_libraries(tessera_qasm PUBLIC fmt::fmt PRIVATE Eigen3::Eigen)
target_compile_options(tessera_qasm PRIVATE $<$<CONFIG:Release>:-O2>)
set_target_properties(tessera_qasm PROPERTIES POSITION_INDEPENDENT_CODE ${BUILD_SHARED_LIBS})
target_sources(tessera_quantum PRIVATE $<TARGET_OBJECTS:tessera_qasm>)
