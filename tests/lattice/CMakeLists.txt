add_library(tessera_test_host_fields STATIC host_fields.cpp)
target_include_directories(tessera_test_host_fields PUBLIC ..)
target_link_libraries(tessera_test_host_fields PUBLIC tessera::lattice)

tessera_test(lattice SOURCES boxes.cpp chain.cpp hmc.cpp observables.cpp LIBRARIES tessera_test_host_fields RANKS 2 4)
