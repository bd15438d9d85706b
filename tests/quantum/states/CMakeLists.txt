tessera_test(states SOURCES channels.cpp files.cpp observables.cpp outcomes.cpp states.cpp
             LIBRARIES tessera::quantum RANKS 2 4)

# The fixture is compiled in, so that the test can run on another machine.
file(READ version1.h5 fixture HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" fixture "${fixture}")
file(CONFIGURE OUTPUT version1.inc CONTENT "\"@fixture@\"\n" @ONLY)
target_include_directories(test-states PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
