tessera_test(c SOURCES interface.cpp LIBRARIES tessera::c tessera::dirac tessera_test_host_fields RANKS 2 4)
