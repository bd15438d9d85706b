tessera_test(files SOURCES formats.cpp plain_files.cpp version1.cpp LIBRARIES tessera::lattice RANKS 2 3)
tessera_fixture(files version1)
