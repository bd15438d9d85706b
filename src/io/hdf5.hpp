#pragma once

#include <tessera/core/error.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tessera::io {

using Attribute =
    std::variant<std::int64_t, std::uint64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;
using Attributes = std::map<std::string, Attribute>;

/// An HDF5 file, for one process. Objects are named by their paths, such as "/" or "/history/plaquette".
///
/// Large arrays do not pass through HDF5: it only says where they lie, and any rank moves its part with `File`. That
/// needs no parallel HDF5. Failures throw InputError in a file opened to read, and otherwise Error.
class Hdf5File {
 public:
  enum class Mode { read, create, extend };

  /// Complex doubles in one piece, little-endian, with the last index fastest.
  struct ComplexArray {
    std::vector<std::uint64_t> shape;
    std::uint64_t offset;
  };

  Hdf5File(std::string path, Mode mode);
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  /// A file that was written must be closed with this, which reports errors.
  void close();

  /// Whether the root group has a member of this name.
  bool contains(const std::string& name) const;
  void create_group(const std::string& name);

  void add_attributes(const std::string& object, const Attributes& attributes);
  /// Leaves out those of types that Attribute does not have.
  Attributes attributes(const std::string& object) const;
  template <class T>
  T attribute(const std::string& object, const std::string& name) const {
    const Attributes all = attributes(object);
    if (const auto found = all.find(name); found != all.end() && std::holds_alternative<T>(found->second))
      return std::get<T>(found->second);
    throw InputError("{}: the attribute '{}' of '{}' is missing or has the wrong type", path_, name, object);
  }

  /// A series is stored with a checksum. Reading verifies that, and its length.
  void write_series(const std::string& name, std::span<const double> values);
  std::vector<double> read_series(const std::string& name, std::uint64_t length) const;

  /// Makes room for an array without writing it, and returns its offset in the file.
  std::uint64_t reserve_array(const std::string& name, const std::vector<std::uint64_t>& shape);
  ComplexArray locate_array(const std::string& name) const;

 private:
  class Access;

  std::string path_;
  Mode mode_;
  std::int64_t id_ = -1;
};

std::string hdf5_version();

/// HDF5 1.10 crashes at exit if a file could not be closed, as on a full disk. A program that closes its own files
/// avoids that by calling this before any other use of HDF5.
void skip_hdf5_cleanup_at_exit();

}  // namespace tessera::io
