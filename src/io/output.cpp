#include <tessera/core/error.hpp>
#include <tessera/io/file.hpp>
#include <tessera/io/output.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace tessera::io {
namespace {

namespace fs = std::filesystem;
constexpr mode_t permissions = 0666;

/// Makes a rename survive a power cut, on file systems that can.
void sync_folder(const fs::path& file) {
  const int folder = open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

/// The kernel drops a lock when its process dies, so a file left by a killed run keeps nobody out.
class Output::Lock {
 public:
  explicit Lock(const std::string& output) : path_(output + ".lock") {
    while (true) {
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, permissions);
      if (descriptor_ < 0) {
        if (errno == ENOSPC || errno == EDQUOT) throw Error("cannot write {}: {}", output, std::strerror(errno));
        throw InputError("cannot create {}: {}", output, std::strerror(errno));
      }
      // Any other error means a file system without locks, which must still be usable.
      if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor_);
        throw InputError("{} is being written by another run; wait for it, or choose another output", output);
      }
      // The last holder may have removed the file since it was opened here.
      if (struct stat status{}; fstat(descriptor_, &status) != 0 || status.st_nlink > 0) return;
      close(descriptor_);
    }
  }
  ~Lock() {
    unlink(path_.c_str());
    close(descriptor_);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  std::string path_;
  int descriptor_ = -1;
};

Output::Output(const Communicator& communicator, const std::string& path, bool overwrite)
    : communicator_(communicator), path_(path), overwrite_(overwrite) {
  communicator_.on_root([&] {
    std::error_code ignored;
    // Renaming onto a link would replace the link instead of its file.
    if (const fs::path target = fs::canonical(path, ignored); !target.empty() && fs::is_symlink(path)) path_ = target;
    check_target();
    lock_ = std::make_unique<Lock>(path_);
    exists_ = fs::exists(path_, ignored);
  });
  communicator_.broadcast(path_);
  communicator_.broadcast(exists_);
}

Output::~Output() = default;

void Output::check_target() const {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path_, ignored);
  if (!fs::path(path_).has_filename() || (fs::exists(status) && !fs::is_regular_file(status)))
    throw InputError("the output '{}' must name a regular file", path_);
  if (fs::exists(status) && !overwrite_)
    throw InputError("{} exists; choose another name, or replace it with --overwrite", path_);
}

void Output::write(const std::function<void(const std::string&)>& fill) {
  const std::string partial = path_ + ".partial";
  const auto failure = [&] { return Error("cannot write {}: {}", path_, std::strerror(errno)); };
  try {
    communicator_.on_root([&] {
      // A new file, since ranks of a killed run may still have the old one open.
      unlink(partial.c_str());
      const int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
      if (descriptor < 0) throw failure();
      close(descriptor);
    });
    fill(partial);
    communicator_.any(false);  // waits until every rank has written its part
    communicator_.on_root([&] {
      File(partial, File::Access::write).sync();
      check_target();
      if (rename(partial.c_str(), path_.c_str()) != 0) throw failure();
      sync_folder(path_);
    });
  } catch (...) {
    if (communicator_.is_root()) unlink(partial.c_str());
    throw;
  }
  overwrite_ = exists_ = true;
}

}  // namespace tessera::io
