tessera_library(io file.cpp hdf5.cpp output.cpp)
target_link_libraries(tessera_io PUBLIC tessera::core PRIVATE HDF5::HDF5 PkgConfig::libdeflate)
