find_package(Catch2 3 REQUIRED)

add_library(tessera_test_main OBJECT support/main.cpp)
target_include_directories(tessera_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tessera_test_main PUBLIC tessera::core Catch2::Catch2)

# Lets Open MPI run in a container and with more ranks than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1)

# A test program. All its cases run on one rank, and those tagged [mpi] also on each count in RANKS.
function(tessera_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RANKS")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE tessera_test_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 900)
  foreach(ranks ${arg_RANKS})
    add_test(NAME ${name}-${ranks}-ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test-${name}> [mpi])
    set_tests_properties(${name}-${ranks}-ranks PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 900)
  endforeach()
endfunction()

# Gives a test the bytes of NAME.h5 as a string literal in NAME.inc, so that it can run on another machine.
function(tessera_fixture test name)
  file(READ ${name}.h5 fixture HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" fixture "${fixture}")
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "\"@fixture@\"\n" @ONLY)
  target_include_directories(test-${test} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_subdirectory(core)
add_subdirectory(reduce)
add_subdirectory(io)
add_subdirectory(solvers)
add_subdirectory(lattice)
add_subdirectory(dirac)
add_subdirectory(c)
add_subdirectory(files)
add_subdirectory(quantum/engine)
add_subdirectory(quantum/states)
add_subdirectory(quantum/qasm)
add_subdirectory(program)

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)
