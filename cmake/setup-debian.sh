#!/usr/bin/env bash
# Installs Tessera's dependencies on Debian 12 or later, and writes toolchain-cpu.cmake and toolchain-cuda.cmake.
#   setup-debian.sh PREFIX [EXTRA_SYSTEM_PACKAGE ...]
# What the system's suite lacks (Kokkos 5, Kokkos Kernels 5, Catch2 3) is unpacked from newer suites into PREFIX; the
# system's package sources stay as they are.
set -euo pipefail
prefix=$1
shift

say() { echo "setup: $*" >&2; }

# shellcheck source=/dev/null
. /etc/os-release
if [[ ${ID:-} != debian ]]; then
  say "this script covers Debian only. Install the dependencies with Spack (spack.yaml) and use the CMake presets."
  exit 1
fi
debian12=$([[ ${VERSION_ID:-} == 12 ]] && echo true || echo false)

install_system_packages() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing system packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# unpack SUITE FOLDER PACKAGE...: FOLDER appears only when it is complete.
unpack() {
  local suite=$1 folder=$prefix/$2 mirror work deb
  shift 2
  [[ -d $folder ]] && return
  # shellcheck disable=SC2016  # $(REPO_URI) is apt's own syntax
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" | sed -n 1p)
  work=$(mktemp -d "$prefix/download.XXXXXX")
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache="$work"
    -o "Dir::State::Lists=$work/lists" -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >&2
  (cd "$work" && "${apt[@]}" download "$@" >&2)
  for deb in "$work"/*.deb; do
    say "unpacking $(dpkg-deb -f "$deb" Package) $(dpkg-deb -f "$deb" Version) from $suite into $folder"
    dpkg-deb -x "$deb" "$work/root"
  done
  mv "$work/root" "$folder"
  rm -rf "$work"
}

kokkos_is_installed() {
  local probe status=0
  probe=$(mktemp -d)
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(probe CXX)' 'find_package(Kokkos 4.7 REQUIRED)' \
    'find_package(KokkosKernels 4.7 REQUIRED)' 'if(Kokkos_ENABLE_CUDA)' 'message(FATAL_ERROR "not a CPU build")' 'endif()' >"$probe/CMakeLists.txt"
  cmake -G Ninja -S "$probe" -B "$probe/build" &>/dev/null || status=1
  rm -rf "$probe"
  return $status
}

# Debian's Kokkos Kernels is instantiated for another back end and configured for Trilinos. Its headers work without both.
private_kokkos_kernels() {
  unpack experimental kokkos-kernels libtrilinos-kokkos-kernels-dev
  local root=$prefix/kokkos-kernels/usr version
  local headers=$root/include/trilinos config=$root/lib/cmake/KokkosKernels
  find "$headers/generated_specializations_hpp" -type f -exec truncate -s 0 {} +
  sed -i -E '/^#define KOKKOSKERNELS_(INST_|ENABLE_TPL_|ENABLE_SUPERNODAL)/d' "$headers/KokkosKernels_config.h"
  version=$(awk '/^#define KOKKOSKERNELS_VERSION_M(AJ|IN)OR/ {printf "%s%s", dot, $3; dot="."}' "$headers/KokkosKernels_config.h")
  mkdir -p "$config"
  cat >"$config/KokkosKernelsConfig.cmake" <<EOF
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkoskernels INTERFACE "$headers")
endif()
EOF
  printf '%s\n' "set(PACKAGE_VERSION $version)" 'if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)' \
    'set(PACKAGE_VERSION_COMPATIBLE TRUE)' 'endif()' >"$config/KokkosKernelsConfigVersion.cmake"
  echo "set(KokkosKernels_DIR \"$config\" CACHE PATH \"\")"
}

private_kokkos() {
  private_kokkos_kernels
  unpack sid kokkos libkokkos-dev '?and(?name(^libkokkos[0-9.]+$),?version(^[5-9]))'
  # Debian's targets name the system's include folder.
  find "$prefix/kokkos" -name 'KokkosTargets*.cmake' -exec sed -i "s|\([\";]\)/usr/include|\1$prefix/kokkos/usr/include|g" {} +
  # They also name two archives that the package leaves out, because those parts of Kokkos are all headers.
  ar rc "$prefix/kokkos/usr/lib/$(gcc -print-multiarch)/libkokkosalgorithms.a"
  ar rc "$prefix/kokkos/usr/lib/$(gcc -print-multiarch)/libkokkossimd.a"
  echo "list(APPEND CMAKE_PREFIX_PATH \"$prefix/kokkos/usr\")"
  $debian12 || return 0

  # That Kokkos needs a newer C and C++ run time than Debian 12 has, so programs link to and load Debian 13's.
  unpack trixie runtime libc6 libstdc++6 libgcc-s1 libgomp1
  local lib loader kind
  lib=$prefix/runtime/usr/lib/$(gcc -print-multiarch)
  loader=$(echo "$lib"/ld-linux*.so.*)
  echo "set(CMAKE_CXX_STANDARD_LIBRARIES \"$lib/libstdc++.so.6 $lib/libc.so.6 $loader\")"
  for kind in SHARED EXE; do
    echo "set(CMAKE_${kind}_LINKER_FLAGS_INIT \"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$lib\")"
  done
  echo "string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT \" -Wl,--dynamic-linker,$loader\")"
}

packages=(g++ cmake ninja-build ccache debian-archive-keyring libopenmpi-dev openmpi-bin libhdf5-dev libcli11-dev
  libtomlplusplus-dev nlohmann-json3-dev libfmt-dev librandom123-dev pkgconf libdeflate-dev libpugixml-dev
  libbenchmark-dev libeigen3-dev)
$debian12 || packages+=(libcatch2-dev)
install_system_packages "${packages[@]}" "$@"

[[ $prefix/toolchain-cpu.cmake -nt $0 ]] && exit 0
mkdir -p "$prefix"
if $debian12; then
  unpack bookworm-backports catch2 libcatch2-dev
  echo "list(APPEND CMAKE_PREFIX_PATH \"$prefix/catch2/usr\")"
fi >"$prefix/toolchain-cuda.cmake"
{
  echo 'set(CMAKE_CXX_COMPILER_LAUNCHER ccache)'
  cat "$prefix/toolchain-cuda.cmake"
  kokkos_is_installed || private_kokkos
} >"$prefix/toolchain-cpu.partial"
mv "$prefix/toolchain-cpu.partial" "$prefix/toolchain-cpu.cmake"
