tessera_test(dirac SOURCES domain_wall.cpp wilson.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
tessera_test(staggered SOURCES staggered.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
tessera_test(propagator SOURCES propagator.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
tessera_test(dirac-solvers SOURCES solvers.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
