tessera_test(dirac SOURCES wilson.cpp LIBRARIES tessera::dirac tessera_test_host_fields RANKS 2 4)
