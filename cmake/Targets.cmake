# Compiler options, the <tessera/...> include tree, and the function that declares a library.

if(TESSERA_CPU_ARCH)
  set(tessera_arch_options -march=${TESSERA_CPU_ARCH})
endif()

# The lane count is part of the field layout, so it is fixed here and not by the flags of each translation unit.
function(tessera_compiler_defines macro result)
  try_compile(compiled SOURCE_FROM_CONTENT probe.cpp "#ifndef ${macro}\n#error\n#endif\nint main() {}\n"
              COMPILE_DEFINITIONS ${tessera_arch_options} NO_CACHE)
  set(${result} ${compiled} PARENT_SCOPE)
endfunction()
if(Kokkos_ENABLE_CUDA)
  set(TESSERA_LANES 1)
else()
  tessera_compiler_defines(__AVX512F__ has_avx512)
  tessera_compiler_defines(__AVX__ has_avx)
  if(has_avx512)
    set(TESSERA_LANES 8)
    list(APPEND tessera_arch_options -mprefer-vector-width=512)
  elseif(has_avx)
    set(TESSERA_LANES 4)
  else()
    set(TESSERA_LANES 2)
  endif()
endif()

set(tessera_include_dir ${PROJECT_BINARY_DIR}/include)
configure_file(${CMAKE_CURRENT_LIST_DIR}/config.hpp.in ${tessera_include_dir}/tessera/config.hpp)
foreach(folder kernels src/core src/io src/solvers src/lattice src/dirac src/c src/quantum)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${tessera_include_dir}/tessera/${name} SYMBOLIC)
endforeach()

add_compile_options(-Wall -Wextra)

function(tessera_library name)
  add_library(tessera_${name} ${ARGN})
  add_library(tessera::${name} ALIAS tessera_${name})
  set_target_properties(tessera_${name} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN
                                                   INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tessera_${name} EXPORT TesseraTargets)
endfunction()
