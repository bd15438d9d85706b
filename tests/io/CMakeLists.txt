tessera_test(io SOURCES hdf5.cpp output.cpp LIBRARIES tessera::io RANKS 2)
