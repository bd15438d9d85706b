find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.7)
  message(FATAL_ERROR "Tessera needs Kokkos 4.7 or later; ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
if(TESSERA_BACKEND AND (NOT Kokkos_ENABLE_${TESSERA_BACKEND} OR (Kokkos_ENABLE_CUDA AND TESSERA_BACKEND STREQUAL OPENMP)))
  message(FATAL_ERROR "This build is for ${TESSERA_BACKEND}, but ${Kokkos_DIR} has ${Kokkos_DEVICES}. Set Kokkos_ROOT.")
endif()

find_package(KokkosKernels REQUIRED HINTS ${Kokkos_ROOT})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
# Eigen does small algebra on the host. In a namespace of its own it cannot clash with a caller's copy, which may align
# its memory differently.
target_compile_definitions(Eigen3::Eigen INTERFACE Eigen=tessera_eigen EIGEN_DONT_VECTORIZE EIGEN_NO_CUDA)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED) # libdeflate has a CMake package only from 1.15
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
