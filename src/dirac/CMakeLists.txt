tessera_library(dirac propagator.cpp slice_filter.cpp spinor_field.cpp wilson.cpp wilson_solver.cpp)
target_link_libraries(tessera_dirac PUBLIC tessera::lattice tessera::solvers)
