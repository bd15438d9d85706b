find_package(nlohmann_json REQUIRED)

add_executable(test-program circuit.cpp command_line.cpp generate.cpp program.cpp propagator.cpp)
target_include_directories(test-program PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/.. ${tessera_include_dir})
target_link_libraries(test-program PRIVATE Catch2::Catch2WithMain nlohmann_json::nlohmann_json fmt::fmt MPI::MPI_CXX)
target_compile_options(test-program PRIVATE -O0) # it only waits for the program
add_dependencies(test-program tessera-program)

add_test(NAME program COMMAND test-program)
set(commands "TESSERA_PROGRAM='$<TARGET_FILE:tessera-program>'"
             "TESSERA_LAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
set_tests_properties(program PROPERTIES ENVIRONMENT "${mpi_environment};${commands}" TIMEOUT 900)
