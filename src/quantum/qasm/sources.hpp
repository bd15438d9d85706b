#pragma once

#include <tessera/core/error.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tessera::quantum::qasm {

/// A byte of a program's files, which are numbered as if they were one.
using Position = std::uint32_t;

struct Source {
  std::string name, text;
  Position start;
};

/// The text of a program, kept for messages.
class Sources {
 public:
  /// The result never moves. Throws InputError past the limits on text.
  const Source& add(std::string name, std::string text);
  const Source& read(const std::string& path);
  const Source& at(Position position) const;

  /// "file:line:column: message", then the line and a mark under the position.
  std::string describe(Position position, const std::string& message) const;
  InputError error(Position position, const std::string& message) const {
    return InputError("{}", describe(position, message));
  }

 private:
  Position end() const;
  void check_room(const std::string& name, std::uint64_t bytes) const;

  std::vector<std::unique_ptr<Source>> files_;
};

/// Text for a message: in quotes, printable and not too long.
std::string quote(std::string_view text);
/// Such as "1 qubit" or "2 qubits".
std::string counted(std::size_t number, std::string_view noun);

}  // namespace tessera::quantum::qasm
