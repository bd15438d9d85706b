tessera_test(core SOURCES communicator.cpp math.cpp RANKS 4)
