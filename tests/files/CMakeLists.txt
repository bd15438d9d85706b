tessera_test(files SOURCES formats.cpp plain_files.cpp version1.cpp LIBRARIES tessera::lattice RANKS 2 3)

# The fixture is compiled in, so that the test can run on another machine.
file(READ version1.h5 fixture HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" fixture "${fixture}")
file(CONFIGURE OUTPUT version1.inc CONTENT "\"@fixture@\"\n" @ONLY)
target_include_directories(test-files PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
