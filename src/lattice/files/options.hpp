#pragma once

#include <tessera/lattice/decomposition.hpp>
#include <tessera/lattice/group.hpp>

#include <bit>
#include <optional>

namespace tessera::lattice {

/// docs/file-formats.md describes them.
enum class Format { hdf5, milc, nersc, ildg, scidac, openqcd };

/// The name of the enumerator.
std::string to_string(Format format);
/// The format that a name's extension stands for: a format's own name, .h5 or .lime.
std::optional<Format> format_by_extension(const std::string& path);

/// Files with no header need the group and the extents. Any other must agree with those that are given.
struct LoadOptions {
  std::optional<Group> group = {};
  Extents extents = {};
  Extents grid = {};  ///< See LatticeOptions.
};

/// What is left empty is as the format usually has it, with 64 bits where it allows them.
struct SaveOptions {
  Format format = Format::hdf5;
  std::optional<int> precision = {};  ///< 32 or 64 bits.
  std::optional<int> rows = {};       ///< NERSC files can have 2.
  std::optional<std::endian> byte_order = {};
};

/// What a file says about itself.
struct FileInfo {
  Format format;
  Group group;
  Extents extents;
  int doublets;
  int precision;
  bool has_checksum, has_plaquette;  ///< Loading verifies those that it has.
};

}  // namespace tessera::lattice
