add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(solvers)
add_subdirectory(lattice)
