tessera_test(reduce SOURCES summers.cpp RANKS 2 3)
