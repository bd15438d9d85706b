#pragma once

#include <tessera/core/communicator.hpp>

#include <functional>
#include <memory>
#include <string>

namespace tessera::io {

/// The right to write a file. Whenever the program or the disk fails, the file is as it was before, or complete.
/// While an Output lives, it holds a lock on PATH.lock that keeps out others. All ranks must make the same calls.
class Output {
 public:
  /// Throws InputError if the file cannot be created, another Output has it, or it exists and `overwrite` is not set.
  Output(const Communicator& communicator, const std::string& path, bool overwrite);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// Whether the file existed when the lock was taken, or has been written since.
  bool exists() const { return exists_; }

  /// Has `fill` write the empty file PATH.partial, whose name it is given, and then flushes that and renames it to
  /// PATH. `fill` must throw on all ranks or on none. Ranks other than 0 must flush what they write.
  void write(const std::function<void(const std::string&)>& fill);

 private:
  class Lock;
  void check_target() const;

  Communicator communicator_;
  std::string path_;
  bool overwrite_, exists_ = false;
  std::unique_ptr<Lock> lock_;
};

}  // namespace tessera::io
