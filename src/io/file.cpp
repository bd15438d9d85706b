#include <tessera/core/error.hpp>
#include <tessera/io/file.hpp>

#include <fcntl.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace tessera::io {
namespace {

[[noreturn]] void fail(File::Access access, const std::string& path, const char* cause) {
  if (access == File::Access::read) throw InputError("cannot read {}: {}", path, cause);
  throw Error("cannot write {}: {}", path, cause);
}

/// Repeats pread or pwrite until all bytes have moved.
template <class Byte, class Call>
void move_all(File::Access access, const std::string& path, std::uint64_t offset, std::span<Byte> bytes,
              const Call& call) {
  while (!bytes.empty()) {
    const ssize_t moved = call(bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) fail(access, path, moved < 0 ? std::strerror(errno) : "it is truncated");
    offset += moved;
    bytes = bytes.subspan(moved);
  }
}

}  // namespace

// Without O_NONBLOCK, opening a pipe would wait for its other end.
File::File(std::string path, Access access)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), (access == Access::read ? O_RDONLY : O_WRONLY) | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail(access, path_, std::strerror(errno));
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    fail(access, path_, "it is not a regular file");
  }
  size_ = status.st_size;
}

File::~File() { close(descriptor_); }

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  move_all(Access::read, path_, offset, bytes, [&](auto... range) { return pread(descriptor_, range...); });
}

std::string File::read_text(std::uint64_t offset, std::size_t count) const {
  std::string text(std::min<std::uint64_t>(count, size_ - std::min(offset, size_)), '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  move_all(Access::write, path_, offset, bytes, [&](auto... range) { return pwrite(descriptor_, range...); });
}

void File::write_text(std::uint64_t offset, const std::string& text) const {
  write(offset, std::as_bytes(std::span(text)));
}

void File::sync() const {
  if (fsync(descriptor_) != 0) fail(Access::write, path_, std::strerror(errno));
}

std::uint32_t crc32(std::span<const std::byte> bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::uint32_t crc32_part(std::span<const std::byte> bytes, std::uint64_t bytes_after) {
  // Each later byte multiplies by x^8, modulo the CRC's polynomial. The highest bit stands for x^0.
  const auto times = [](std::uint32_t a, std::uint32_t b) {
    constexpr std::uint32_t polynomial = 0xedb88320;
    std::uint32_t product = 0;
    for (; a != 0; a <<= 1, b = b >> 1 ^ (b & 1) * polynomial) product ^= (a >> 31) * b;
    return product;
  };
  std::uint32_t part = crc32(bytes);
  for (std::uint32_t power = 1U << (31 - 8); bytes_after != 0; bytes_after >>= 1, power = times(power, power))
    if (bytes_after % 2 != 0) part = times(part, power);
  return part;
}

}  // namespace tessera::io
