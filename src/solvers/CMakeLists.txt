tessera_library(solvers convergence.cpp)
target_link_libraries(tessera_solvers PUBLIC tessera::core)
