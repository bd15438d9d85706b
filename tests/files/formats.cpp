#include "io/scratch.hpp"
#include "plain_files.hpp"
#include "support/world.hpp"

#include <tessera/io/hdf5.hpp>
#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <cstring>

using namespace tessera;
using namespace tessera::lattice;
using namespace tessera::test;

namespace {

/// One file that all ranks see.
struct Scratch {
  Folder folder;
  std::string path = shared_path(world(), folder, "file");

  Configuration load(const LoadOptions& options = {}) const {
    return load_configuration(Execution(), world(), path, options);
  }
  Configuration load_bytes(const std::string& bytes, const LoadOptions& options = {}) const {
    world().any(true);  // no rank still reads the last one
    world().on_root([&] { put(path, bytes); });
    return load(options);
  }
  std::string save(const Configuration& configuration, const SaveOptions& options = {}) const {
    io::Output output(world(), path, true);
    save_configuration(configuration, output, options);
    return contents(path);
  }
};

/// The largest difference between the entries of two fields.
double distance(const Configuration& loaded, const PlainField& field) {
  const Lattice& lattice = loaded.lattice();
  REQUIRE(lattice.extents() == field.extents);
  const std::vector<double> values = loaded.links.field().download();
  double largest = 0;
  for (std::int64_t i = 0; i < std::ssize(values); i += 2) {
    const Coordinates x = lattice.block().origin + coordinates_of(i / 48, lattice.block().extents);
    const auto& link = field.sites[number_of(x, lattice.decomposition().extents())][i / 12 % 4];
    const double difference = std::abs(link[i / 6 % 2][i / 2 % 3] - std::complex(values[i], values[i + 1]));
    largest = std::max(largest, std::isnan(difference) ? 1 : difference);
  }
  return world().all_reduce(largest, MPI_MAX);
}

/// Double precision must keep every bit, and single precision must be reunitarised.
void check_loaded(const Configuration& loaded, const PlainField& field, int bits) {
  CHECK(distance(loaded, field) <= (bits == 32 ? 2e-7 : 0));
  const std::vector<double> values = loaded.links.field().download();
  double length2 = 0;
  for (int k = 0; k < 6; ++k) length2 += values[k] * values[k];
  CHECK(std::abs(length2 - 1) < 1e-14);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

Configuration random_configuration(const Communicator& ranks, const Extents& extents, Group group, int doublets = 0) {
  Configuration configuration(Lattice(Execution(), ranks, extents), group, doublets);
  configuration.links.randomise(RandomKey{1});
  configuration.higgs.randomise(RandomKey{2});
  return configuration;
}

const PlainField small({4, 6, 2, 8});

}  // namespace

TEST_CASE("every variant of every format is read", "[mpi]") {
  const Scratch file;
  for (const bool big_endian : {false, true}) check_loaded(file.load_bytes(milc_file(small, big_endian)), small, 32);
  check_loaded(file.load_bytes(openqcd_file(small)), small, 64);
  for (const int bits : {32, 64}) {
    for (const int rows : {2, 3}) {
      CAPTURE(bits, rows);
      for (const bool big_endian : {false, true})
        check_loaded(file.load_bytes(nersc_file(small, {bits, big_endian, rows})), small, bits);
      check_loaded(file.load_bytes(ildg_file(small, {bits, true, rows})), small, bits);
    }
    check_loaded(file.load_bytes(scidac_file(small, bits)), small, bits);
    const std::string links = bare_links(small, {bits});
    for (const std::string& bytes : {links, lime_record("ildg-binary-data", links)}) {
      check_loaded(file.load_bytes(bytes, {Group::su3, small.extents}), small, bits);
      CHECK_REFUSED(file.load(), "give --group and --lattice");
    }
  }
}

TEST_CASE("every variant of every format is written", "[mpi]") {
  const Scratch file;
  const Configuration configuration = file.load_bytes(nersc_file(small, {}));
  std::vector<SaveOptions> variants{{Format::hdf5, 64}, {Format::openqcd, 64}};
  for (const int bits : {32, 64}) variants.insert(variants.end(), {{Format::ildg, bits}, {Format::scidac, bits}});
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    variants.push_back({Format::milc, 32, 3, order});
    for (const int bits : {32, 64})
      for (const int rows : {2, 3}) variants.push_back({Format::nersc, bits, rows, order});
  }
  for (const SaveOptions& options : variants) {
    const int bits = options.precision.value_or(0);
    CAPTURE(to_string(options.format), bits);
    const std::string bytes = file.save(configuration, options);
    CHECK(inspect_file(world(), file.path).format == options.format);
    check_loaded(file.load(), small, bits);
    if (options.rows == 2) CHECK(bytes.ends_with(bare_links(small, {bits, options.byte_order == std::endian::big, 2})));
  }
  CHECK_REFUSED(file.save(configuration, {Format::milc, 64}), "cannot have precision 64; use 32");
  CHECK_REFUSED(file.save(configuration, {Format::ildg, 64, 2}), "cannot have 2 rows");
  CHECK_REFUSED(file.save(configuration, {Format::ildg, 64, 3, std::endian::little}), "byte order");
  CHECK_REFUSED(file.save(random_configuration(world(), small.extents, Group::u1), {Format::milc}), "group u1");
  CHECK_REFUSED(file.save(random_configuration(world(), {8, 8}, Group::su3), {Format::ildg}), "lattice 8x8");
}

TEST_CASE("files of several uneven pieces are cut among ranks in any direction", "[mpi]") {
  const Scratch file;
  const PlainField field(GENERATE(Extents{12, 10, 14, 10}, Extents{22, 10, 10, 22}, Extents{10, 22, 22, 10}));
  for (const auto& [format, bytes] : {std::pair{Format::milc, milc_file(field, true)},
                                      {Format::ildg, ildg_file(field, {})},
                                      {Format::openqcd, openqcd_file(field)}}) {
    for (int mu = 0; mu < (world().size() > 1 ? 4 : 1); ++mu) {
      CAPTURE(to_string(format), mu);
      Extents grid{1, 1, 1, 1};
      grid[mu] = world().size();
      const Configuration loaded = file.load_bytes(bytes, {.grid = grid});
      check_loaded(loaded, field, format == Format::milc ? 32 : 64);
      file.save(loaded, {format});
      check_loaded(file.load(), field, format == Format::milc ? 32 : 64);
    }
  }
}

TEST_CASE("HDF5 files keep every bit, and do not depend on the ranks", "[mpi]") {
  const auto [extents, group, doublets] = GENERATE(table<Extents, Group, int>({{{6, 10}, Group::u1, 0},
                                                                               {{300'000, 2}, Group::u1, 0},
                                                                               {{300'002, 2}, Group::u1, 0},
                                                                               {{22, 6, 22}, Group::su2, 2},
                                                                               {{6, 4, 10}, Group::su2, 3},
                                                                               {{6, 6, 6, 6}, Group::su2, 1},
                                                                               {{8, 6}, Group::su3, 0}}));
  const Scratch file;
  const Configuration configuration = random_configuration(world(), extents, group, doublets);
  const std::string bytes = file.save(configuration);
  CHECK(checksum(file.load()) == checksum(configuration));

  io::Output alone({}, file.folder / "alone", false);
  save_configuration(random_configuration({}, extents, group, doublets), alone);
  CHECK((contents(file.folder / "alone") == bytes));

  file.save(configuration, {Format::scidac});
  CHECK(checksum(file.load()) == checksum(random_configuration(world(), extents, group)));
}

TEST_CASE("an HDF5 file has whole matrices, and doublets as two complex numbers") {
  const Scratch file;
  const Configuration configuration = random_configuration(world(), {4, 2, 6}, Group::su2, 2);
  const std::string bytes = file.save(configuration);
  const io::Hdf5File hdf5(file.path, io::Hdf5File::Mode::read);
  const auto stored = [&](const std::string& name, const std::vector<std::uint64_t>& shape, std::size_t reals) {
    CHECK(hdf5.locate_array(name).shape == shape);
    std::vector<double> values(reals);
    std::memcpy(values.data(), bytes.data() + hdf5.locate_array(name).offset, reals * sizeof(double));
    return values;
  };
  std::vector<double> links, doublets;
  const std::vector<double> u = configuration.links.field().download(), h = configuration.higgs.field().download();
  for (std::size_t i = 0; i < u.size(); i += 4)
    links.insert(links.end(), {u[i], u[i + 1], u[i + 2], u[i + 3], -u[i + 2], u[i + 3], u[i], -u[i + 1]});
  for (std::size_t i = 0; i < h.size(); i += 4) doublets.insert(doublets.end(), {h[i + 2], h[i + 3], h[i], -h[i + 1]});
  CHECK(stored("links", {6, 2, 4, 3, 2, 2}, links.size()) == links);
  CHECK(stored("doublets", {6, 2, 4, 2, 2}, doublets.size()) == doublets);

  std::string damaged = bytes;
  damaged[hdf5.locate_array("doublets").offset] ^= 1;
  put(file.folder / "damaged", damaged);
  CHECK_REFUSED(load_configuration(Execution(), world(), file.folder / "damaged"), "but the doublets give");
}

TEST_CASE("truncated and corrupt files are refused", "[mpi]") {
  const Scratch file;
  for (const std::string& bytes :
       {milc_file(small, false), nersc_file(small, {}), ildg_file(small, {}), scidac_file(small, 32),
        file.save(file.load_bytes(openqcd_file(small))), openqcd_file(small)}) {
    for (const std::size_t size : {std::size_t{60}, bytes.size() / 2, bytes.size() - 9})
      CHECK_REFUSED(file.load_bytes(bytes.substr(0, size)), "truncated");
  }
  for (std::string bytes : {milc_file(small, false), nersc_file(small, {}), ildg_file(small, {}),
                            scidac_file(small, 32), file.save(file.load_bytes(openqcd_file(small)))}) {
    bytes[bytes.size() - 1000] ^= 1;
    CHECK_REFUSED(file.load_bytes(bytes), "checksum");
  }
  const std::string scidac = scidac_file(small, 32);
  CHECK_REFUSED(file.load_bytes(scidac.substr(0, scidac.find("scidac-checksum") - 16)), "scidac-checksum is missing");
  CHECK_REFUSED(file.load_bytes(milc_file(small, false) + "more"), "too long");
  CHECK_REFUSED(file.load_bytes(""), "empty");
  CHECK_REFUSED(file.load_bytes("some other kind of file, of some length"), "not a MILC, NERSC");

  PlainField other = small;
  std::swap(other.sites[3], other.sites[100]);
  CHECK_REFUSED(file.load_bytes(openqcd_file(small).substr(0, 24) + openqcd_file(other).substr(24)), "plaquette");
}

TEST_CASE("links outside the group are refused, with their site", "[mpi]") {
  const Scratch file;
  PlainField field = small;
  auto& link = field.sites[3 + 4 * (4 + 6 * (1 + 2 * 7))][2];
  SECTION("wrong length") { link[0][0] += 1e-3; }
  SECTION("not a number") { link[1][1] = std::nan(""); }
  SECTION("determinant -1") { std::swap(link[0], link[1]); }
  CHECK_REFUSED(file.load_bytes(ildg_file(field, {})), "not unitary: a link in direction 2 at the site (3, 4, 1, 7)");
}

TEST_CASE("double-precision links that once had single precision are reunitarised") {
  PlainField field = small;
  field.sites[0][0][0][0] *= 1 + 1e-7;
  check_loaded(Scratch().load_bytes(openqcd_file(field)), small, 32);
}

TEST_CASE("a NERSC header may be spelt in many ways") {
  const Scratch file;
  const std::string big = nersc_file(small, {32}), little = nersc_file(small, {32, false});
  for (const std::string& bytes :
       {replaced(big, "END_HEADER\n", "\r\n# a remark\r\nEND_HEADER \r\n"), "\xef\xbb\xbf" + big,
        replaced(big, "DIMENSION_1 = 4\n", "\tdimension_1=4 \r\n"), replaced(big, "CHECKSUM = ", "CHECKSUM =  0x"),
        replaced(big, "FLOATING_POINT = IEEE32BIG\n", ""), replaced(big, "32BIG", "32"),
        replaced(little, "32LITTLE", "32")})
    check_loaded(file.load_bytes(bytes), small, 32);
}

TEST_CASE("a wrong header is refused, naming what is wrong", "[mpi]") {
  const Scratch file;
  const std::string nersc = nersc_file(small, {}), ildg = ildg_file(small, {}), scidac = scidac_file(small, 64);
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {replaced(nersc, "_1 = 4", "_1 = 2000000000"), "the nersc file has 221184"},
           {replaced(nersc, "_1 = 4", "_1 = 3"), "even"},
           {replaced(nersc, "_1 = 4", "_1 = four"), "DIMENSION_1 in the header is 'FOUR'"},
           {replaced(nersc, "DIMENSION_2", "DIMENSION"), "no line DIMENSION_2"},
           {replaced(nersc, "SU3", "SU4"), "DATATYPE"},
           {replaced(nersc, "IEEE64", "VAX"), "FLOATING_POINT"},
           {replaced(nersc, "\nLINK_TRACE", "e3\nLINK_TRACE"), "plaquette"},
           {replaced(nersc, "\nFLOATING", "e3\nFLOATING"), "link trace"},
           {replaced(ildg, "su3gauge", "su5gauge"), "<field>"},
           {replaced(ildg, "<precision>64", "<precision>16"), "<precision>"},
           {replaced(ildg, "</lx>", "</ly>"), "cannot read the XML in the record ildg-format"},
           {lime_record("ildg-format", std::string(1 << 21, ' ')) + ildg, "limit of 1 MiB"},
           {ildg + ildg, "2 records"},
           {replaced(scidac, "<volfmt>0", "<volfmt>1"), "several files"},
           {replaced(scidac, "<datacount>4", "<datacount>1"), "not links"}}) {
    CHECK_REFUSED(file.load_bytes(bytes), cause);
  }
  CHECK_REFUSED(file.load_bytes(nersc, {.group = Group::su2}), "holds the group su3, not su2");
  CHECK_REFUSED(file.load_bytes(nersc, {.extents = {4, 4, 4, 4}}), "holds the lattice 4x6x2x8, not 4x4x4x4");
}
