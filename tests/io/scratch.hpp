#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/error.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#define CHECK_REFUSED(expression, cause)                \
  CHECK_THROWS_MATCHES(expression, tessera::InputError, \
                       Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(cause)))

namespace tessera::test {

/// A temporary folder.
class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / "tessera-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Error("cannot create {}", path_);
  }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ + '/' + name; }
  std::set<std::string> names() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) names.insert(entry.path().filename());
    return names;
  }

 private:
  std::string path_;
};

/// Rank 0's path of a file in its folder.
inline std::string shared_path(const Communicator& world, const Folder& folder, const std::string& name) {
  std::string path = folder / name;
  world.broadcast(path);
  return path;
}

inline std::string contents(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void put(const std::string& path, const std::string& bytes) { std::ofstream(path, std::ios::binary) << bytes; }

}  // namespace tessera::test
