tessera_library(core communicator.cpp exact_sum.cpp exchange.cpp foreign_memory.cpp runtime.cpp scatter.cpp
                scatter_plan.cpp statistics.cpp sum.cpp sum_launcher.cpp)
target_include_directories(tessera_core PUBLIC $<BUILD_INTERFACE:${tessera_include_dir}>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(tessera_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_compile_features(tessera_core PUBLIC cxx_std_20)
target_compile_options(tessera_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${tessera_arch_options};-fno-math-errno>")
target_link_libraries(tessera_core PUBLIC Kokkos::kokkos MPI::MPI_CXX fmt::fmt)
if(Kokkos_ENABLE_CUDA AND fmt_VERSION VERSION_LESS 10)
  # fmt 9 turns constexpr off under nvcc, and then does not compile as C++20.
  target_compile_definitions(tessera_core PUBLIC FMT_USE_CONSTEXPR=1)
endif()
