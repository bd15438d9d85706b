// Every format is a header around the same kind of data. Each has one file here that reads and writes its header.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/io/file.hpp>
#include <tessera/lattice/files/checksum.hpp>
#include <tessera/lattice/files/options.hpp>

#include <algorithm>
#include <charconv>
#include <string_view>

namespace tessera::lattice::files {

/// Where in a file the links, or the doublets, are.
struct Payload {
  std::uint64_t offset = 0;
  std::uint64_t room = 0;  ///< The bytes that a file being read has for them.
  std::optional<Checksum> checksum = {};
};

struct Header {
  Format format;
  Group group = Group::su3;
  Extents extents = {};
  int doublets = 0;
  int precision = 64;
  int rows = colours(group);
  std::endian byte_order = std::endian::big;
  Payload link_data = {}, doublet_data = {};
  std::optional<double> plaquette = {}, link_trace = {};

  int dimensions() const { return static_cast<int>(extents.size()); }
  /// The extents must have passed `check_extents`.
  std::uint64_t sites() const;
  std::uint64_t link_bytes() const { return sites() * dimensions() * rows * colours(group) * precision / 4; }
};

/// A reader returns nothing if the file is not of its kind. `start` is the beginning of the file.
using HeaderReader = std::optional<Header>(const io::File& file, std::string_view start, const LoadOptions& options);
HeaderReader read_hdf5, read_milc, read_nersc, read_lime, read_openqcd, read_headerless;

/// A writer is called twice: without checksums, to set the payloads' offsets, and with them once the data is written.
using HeaderWriter = void(const io::File& file, Header& header);
HeaderWriter write_hdf5, write_milc, write_nersc, write_lime, write_openqcd;

struct FormatRules {
  const char* name;
  HeaderWriter* write;
  ChecksumKind checksum;
  std::endian byte_order;  ///< The usual one,
  int precision;           ///< and the usual one.
  bool any_byte_order = false, any_precision = false, two_rows = false, any_group = false, any_dimensions = false;
  /// How well the header's plaquette and link trace are known. Text headers often have six digits.
  double header_accuracy = 1e-5;
};
const FormatRules& rules_of(Format format);

/// Recognises a file, and checks its header against its size and the options.
Header read_header(const io::File& file, const LoadOptions& options);
/// The header of a new file, without its measurements. Throws InputError if the format cannot do what is asked.
Header plan_header(Group group, const Extents& extents, int doublets, const SaveOptions& options);

// For the readers and writers.

template <class... Args>
[[noreturn]] void refuse(const io::File& file, fmt::format_string<Args...> cause, Args&&... args) {
  throw InputError("{}: {}", file.path(), fmt::format(cause, std::forward<Args>(args)...));
}

/// The number at an offset, which must lie within the bytes.
template <class T>
T binary_at(std::string_view bytes, std::size_t offset, std::endian order) {
  std::array<char, sizeof(T)> raw{};
  bytes.copy(raw.data(), raw.size(), offset);
  if (order != std::endian::native) std::ranges::reverse(raw);
  return std::bit_cast<T>(raw);
}

template <class T>
std::string binary(T value, std::endian order) {
  auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (order != std::endian::native) std::ranges::reverse(raw);
  return {raw.begin(), raw.end()};
}

std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);
/// The present time, always in 24 characters.
std::string time_stamp();

/// An int or a double in decimal, or a std::uint32_t in hexadecimal. `name` is for the message if it is none.
template <class T>
T number_in(const io::File& file, std::string_view name, std::string_view text) {
  constexpr bool hexadecimal = std::is_same_v<T, std::uint32_t>;
  std::string_view digits = trimmed(text);
  if (const std::string_view prefix = hexadecimal ? "0X" : "+"; upper_case(digits).starts_with(prefix))
    digits.remove_prefix(prefix.size());
  T value{};
  std::from_chars_result result{};
  if constexpr (hexadecimal) {
    result = std::from_chars(digits.begin(), digits.end(), value, 16);
  } else {
    result = std::from_chars(digits.begin(), digits.end(), value);
  }
  if (result.ec != std::errc() || result.ptr != digits.end())
    refuse(file, "{} in the header is '{:.40}'; it must be a {}number", name, text,
           hexadecimal ? "hexadecimal " : (std::is_integral_v<T> ? "whole " : ""));
  return value;
}

}  // namespace tessera::lattice::files
