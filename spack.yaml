# Tessera's dependencies: `spack env activate . && spack install`, then use the CMake presets or ./dev.
# For a GPU, change the first line to, for example, kokkos@4.7:5 +cuda +cuda_constexpr +wrapper cuda_arch=90 cxxstd=20
spack:
  specs:
    - kokkos@4.7:5 +openmp cxxstd=20
    - kokkos-kernels@4.7:5
    - mpi
    - hdf5
    - cli11
    - tomlplusplus
    - nlohmann-json
    - fmt
    - random123
    - libdeflate
    - pugixml
    - eigen
    - catch2@3
    - benchmark
    - "cmake@3.25:"
    - ninja
  concretizer:
    unify: true
  view: true
