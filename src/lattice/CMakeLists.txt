tessera_library(lattice action.cpp chain.cpp checksum.cpp configuration.cpp decomposition.cpp field.cpp halo.cpp hmc.cpp
                lattice.cpp observables.cpp polyakov.cpp sweeps.cpp)
target_link_libraries(tessera_lattice PUBLIC tessera::io PRIVATE pugixml::pugixml)
