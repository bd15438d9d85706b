tessera_test(states SOURCES channels.cpp files.cpp observables.cpp outcomes.cpp states.cpp
             LIBRARIES tessera::quantum RANKS 2 4)
tessera_fixture(states version1)
