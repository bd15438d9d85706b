tessera_test(engine SOURCES register.cpp LIBRARIES tessera::quantum RANKS 2 4)
