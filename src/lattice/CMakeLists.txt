tessera_library(lattice action.cpp chain.cpp checksum.cpp configuration.cpp decomposition.cpp field.cpp halo.cpp hmc.cpp
                lattice.cpp observables.cpp polyakov.cpp sweeps.cpp)
target_sources(tessera_lattice PRIVATE deep_halo.cpp ensemble.cpp ensemble_file.cpp)
target_sources(tessera_lattice PRIVATE files/checksum.cpp files/files.cpp files/hdf5.cpp files/header.cpp files/lime.cpp
                                       files/milc.cpp files/nersc.cpp files/openqcd.cpp files/stream.cpp)
target_link_libraries(tessera_lattice PUBLIC tessera::io PRIVATE pugixml::pugixml)
