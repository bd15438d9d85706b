#include "io/scratch.hpp"
#include "support/world.hpp"

#include <tessera/io/file.hpp>
#include <tessera/io/output.hpp>

using namespace tessera;
using namespace tessera::test;
using io::File;
using io::Output;

namespace {

auto writer_of(const std::string& text) {
  return [text](const std::string& path) { File(path, File::Access::write).write_text(0, text); };
}

}  // namespace

TEST_CASE("a file is read only within its size") {
  const Folder folder;
  put(folder / "a", "123456789");
  const File file(folder / "a");
  CHECK(file.read_text(7, 100) == "89");
  CHECK(file.read_text(70, 100).empty());
  std::array<std::byte, 9> bytes{};
  CHECK_REFUSED(file.read(1, bytes), "truncated");
  file.read(0, bytes);
  CHECK(io::crc32(bytes) == 0xcbf43926);  // the standard check value
  CHECK_REFUSED(File(folder / "missing"), "No such file");
  CHECK_REFUSED(File(folder / ""), "not a regular file");
}

TEST_CASE("an output appears only when it is complete, with the parts of all ranks", "[mpi]") {
  const Folder folder;
  const std::string path = shared_path(world(), folder, "out");
  Output(world(), path, false).write([&](const std::string& partial) {
    File(partial, File::Access::write).write_text(world().rank(), std::to_string(world().rank()));
    CHECK_FALSE(world().any(std::filesystem::exists(path)));
  });
  CHECK(contents(path) == std::string("0123456789", world().size()));
  CHECK_REFUSED(Output(world(), path, false), "exists");
  if (world().is_root()) CHECK(folder.names() == std::set<std::string>{"out"});
}

TEST_CASE("a failure on one rank keeps the old output", "[mpi]") {
  const Folder folder;
  const std::string path = shared_path(world(), folder, "out");
  Output output(world(), path, false);
  output.write(writer_of("old"));
  const auto fail_on_last_rank = [&](const std::string& partial) {
    world().together([&] {
      writer_of("new")(partial);
      if (world().rank() == world().size() - 1) throw Error("no space");
    });
  };
  CHECK_THROWS_WITH(output.write(fail_on_last_rank), "no space");
  CHECK(contents(path) == "old");
  if (world().is_root()) CHECK_FALSE(folder.names().contains("out.partial"));
}

TEST_CASE("an output has one writer at a time, under any of its names") {
  const Folder folder;
  put(folder / "out", "old");
  std::filesystem::create_symlink("out", folder / "link");
  {
    const Output first({}, folder / "out", true);
    CHECK_REFUSED(Output({}, folder / "out", true), "another run");
    CHECK_REFUSED(Output({}, folder / "link", true), "another run");
  }
  Output({}, folder / "link", true).write(writer_of("new"));
  CHECK(contents(folder / "out") == "new");
}

TEST_CASE("what a killed run left behind is cleared away") {
  const Folder folder;
  put(folder / "out.lock", "");
  put(folder / "out.partial", "half of a longer file");
  Output({}, folder / "out", false).write(writer_of("new"));
  CHECK(contents(folder / "out") == "new");
  CHECK(folder.names() == std::set<std::string>{"out"});
}

TEST_CASE("an output replaces nothing that it was not asked to") {
  const Folder folder;
  Output output({}, folder / "out", false);
  put(folder / "out", "came in between");
  CHECK_REFUSED(output.write(writer_of("new")), "exists");
  CHECK(contents(folder / "out") == "came in between");

  std::filesystem::create_directory(folder / "folder");
  CHECK_REFUSED(Output({}, folder / "folder", true), "regular file");
  CHECK_REFUSED(Output({}, folder / "missing/out", true), "cannot create");
}
