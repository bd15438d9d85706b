find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# These do not link Kokkos, which would hand their large headers to nvcc.
add_library(tessera_frontend OBJECT command_line.cpp config_file.cpp progress.cpp report.cpp signals.cpp)
target_include_directories(tessera_frontend PRIVATE ${tessera_include_dir})
target_link_libraries(tessera_frontend PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
                                               fmt::fmt MPI::MPI_CXX)
# They run once, so a quick build is worth more than quick code.
target_compile_options(tessera_frontend PRIVATE -O0)
set_source_files_properties(report.cpp PROPERTIES COMPILE_OPTIONS -O2) # which may print millions of counts

add_executable(tessera-program main.cpp circuit.cpp convert.cpp generate.cpp info.cpp measure.cpp propagator.cpp
                               propagator_job.cpp)
target_link_libraries(tessera-program PRIVATE tessera_frontend tessera::dirac tessera::quantum)
set_target_properties(tessera-program PROPERTIES OUTPUT_NAME tessera INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tessera-program)
