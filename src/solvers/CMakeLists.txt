tessera_library(solvers device_tables.cpp member_summer.cpp method.cpp monitor.cpp product_sums.cpp small_matrix.cpp)
target_link_libraries(tessera_solvers PUBLIC tessera::core)
