tessera_library(
  dirac
  clover.cpp
  domain_wall.cpp
  domain_wall_rounded.cpp
  fattening.cpp
  fifth_dimension.cpp
  hopping.cpp
  kept_terms.cpp
  shifted_solver.cpp
  slice_filter.cpp
  solver.cpp
  solver_fp32.cpp
  solver_fp64.cpp
  solver_half.cpp
  spinor_field.cpp
  staggered.cpp
  staggered_hop.cpp
  staggered_links.cpp
  wilson.cpp
  wilson_fp32.cpp
  wilson_fp64.cpp
  wilson_half.cpp
)
target_sources(tessera_dirac PRIVATE action.cpp correlators.cpp propagator.cpp propagator_file.cpp site_records.cpp
                                     source.cpp)
target_link_libraries(tessera_dirac PUBLIC tessera::lattice tessera::solvers
                      PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:Kokkos::kokkoskernels>)
