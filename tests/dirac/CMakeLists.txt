tessera_test(dirac SOURCES domain_wall.cpp wilson.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
