#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace tessera::io {

/// A regular file that is read and written at given offsets, by any number of threads.
class File {
 public:
  enum class Access { read, write };

  /// Opens an existing file. Failures to read it throw InputError, and failures to write it Error.
  explicit File(std::string path, Access access = Access::read);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::string& path() const { return path_; }
  /// When it was opened.
  std::uint64_t size() const { return size_; }

  /// Fills all of `bytes`.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Up to `count` bytes; fewer where the file ends.
  std::string read_text(std::uint64_t offset, std::size_t count) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void write_text(std::uint64_t offset, const std::string& text) const;
  /// Returns when what was written is on the disk.
  void sync() const;

 private:
  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// The CRC-32 of zlib and gzip.
std::uint32_t crc32(std::span<const std::byte> bytes);
/// The share in a CRC-32 of some bytes that so many others follow. The exclusive or of all shares is the CRC-32.
std::uint32_t crc32_part(std::span<const std::byte> bytes, std::uint64_t bytes_after);

}  // namespace tessera::io
