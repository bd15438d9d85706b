tessera_library(solvers convergence.cpp member_summer.cpp)
target_link_libraries(tessera_solvers PUBLIC tessera::core)
