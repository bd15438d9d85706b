#include "io/scratch.hpp"

#include <tessera/io/file.hpp>
#include <tessera/io/hdf5.hpp>

using namespace tessera;
using namespace tessera::test;
using io::Hdf5File;

TEST_CASE("HDF5 attributes keep their types and values") {
  const Folder folder;
  const io::Attributes attributes{{"negative", std::int64_t{-3}},
                                  {"large", ~std::uint64_t{}},
                                  {"real", 0.1},
                                  {"text", "<β & \"κ\">"},
                                  {"blank", ""},
                                  {"one", std::vector{0.2}},
                                  {"extents", std::vector<std::int64_t>{4, 6}}};
  Hdf5File written(folder / "a.h5", Hdf5File::Mode::create);
  written.create_group("group");
  written.add_attributes("group", attributes);
  written.close();

  const Hdf5File file(folder / "a.h5", Hdf5File::Mode::read);
  CHECK(file.attributes("group") == attributes);
  CHECK(file.contains("group"));
  CHECK_FALSE(file.contains("other"));
  CHECK_REFUSED(file.attribute<double>("group", "text"), "'text' of 'group' is missing or has the wrong type");
  CHECK_REFUSED(file.attributes("other"), "'other'");
}

TEST_CASE("HDF5 series and arrays are found again, and damage is noticed") {
  const Folder folder;
  const std::string path = folder / "a.h5";
  const std::vector values{1.1, 2.2, 3.3};
  Hdf5File written(path, Hdf5File::Mode::create);
  const std::uint64_t offset = written.reserve_array("array", {5, 7});
  written.write_series("series", values);
  written.write_series("empty", {});
  written.close();
  io::File(path, io::File::Access::write).write_text(offset, std::string(5 * 7 * 16, 'x'));
  {
    const Hdf5File file(path, Hdf5File::Mode::read);
    CHECK(file.locate_array("array").offset == offset);
    CHECK(file.locate_array("array").shape == std::vector<std::uint64_t>{5, 7});
    CHECK(file.read_series("series", 3) == values);
    CHECK(file.read_series("empty", 0).empty());
    CHECK_REFUSED(file.read_series("series", 4), "should hold 4 values");
    CHECK_REFUSED(file.locate_array("series"), "complex128");
  }

  std::string bytes = contents(path);
  bytes.at(bytes.find(std::string(reinterpret_cast<const char*>(values.data()), 24))) ^= 1;
  put(path, bytes);
  CHECK_REFUSED(Hdf5File(path, Hdf5File::Mode::read).read_series("series", 3), "checksum");
  put(path, bytes.substr(0, bytes.size() - 1));
  CHECK_REFUSED(Hdf5File(path, Hdf5File::Mode::read), "truncated");
}
