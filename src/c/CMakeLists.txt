tessera_library(c fermions.cpp lattice.cpp)
target_link_libraries(tessera_c PRIVATE tessera::dirac)
# Callers write <tessera.h>, and get none of the flags of Kokkos.
target_include_directories(tessera_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(FILES tessera.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
