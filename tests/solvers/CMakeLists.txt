tessera_test(solvers SOURCES methods.cpp LIBRARIES tessera::solvers)
