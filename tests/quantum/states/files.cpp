#include "cases.hpp"

#include <tessera/io/file.hpp>
#include <tessera/io/hdf5.hpp>
#include <tessera/quantum/state_file.hpp>

using namespace tessera;
using namespace tessera::quantum;
using namespace tessera::quantum::cases;
using test::Folder;

namespace {

std::string saved(const State& state, const Folder& folder, const std::string& name) {
  std::string path = test::shared_path(world(), folder, name);
  io::Output output(world(), path, false);
  save(state, output);
  return path;
}

// version1.h5 stays as it is, so that files of that version stay readable. It holds the density matrix after
// ry(0, 1), sx(1) and cx(0, 1), and h5py read the values below from it.
std::string version1() {
  static constexpr char fixture[] =
#include "version1.inc"
      ;
  return {fixture, sizeof fixture - 1};
}

}  // namespace

TEST_CASE("a saved statevector is in order, has zlib's checksum, and loads exactly", "[mpi]") {
  const auto [qubits, precision] = GENERATE(
      table<int, Precision>({{1, Precision::fp64}, {6, Precision::fp64}, {6, Precision::fp32}, {21, Precision::fp64}}));
  Generator random(qubits);
  StateVector psi(Execution(), world(), qubits, spread(precision));
  psi.set_random_state(1);
  scramble(psi, random);
  const plain::State values = contents(psi);
  const Folder folder;
  const std::string path = saved(psi, folder, "psi.h5");

  const io::Hdf5File hdf5(path, io::Hdf5File::Mode::read);
  plain::State stored(values.size());
  io::File(path).read(hdf5.locate_array("amplitudes").offset, std::as_writable_bytes(std::span(stored)));
  CHECK((stored == values));
  CHECK(hdf5.attribute<std::uint64_t>("amplitudes", "crc32") == io::crc32(std::as_bytes(std::span(values))));
  CHECK((contents(load_state_vector(Execution(), Communicator(), path)) == values));
  CHECK((contents(load_state_vector(Execution(), world(), path, spread(precision))) == values));
  CHECK_REFUSED(saved(psi, folder, "psi.h5"), "exists");
}

TEST_CASE("a saved density matrix loads exactly", "[mpi]") {
  Generator random(1);
  const plain::State values = Mixture(3, random).matrix();
  const Folder folder;
  const std::string path = saved(density_matrix(values, random), folder, "rho.h5");
  CHECK(contents(load_density_matrix(Execution(), world(), path, spread())) == values);
  CHECK_REFUSED(load_state_vector(Execution(), world(), path), "it holds a density_matrix, not a statevector");
}

TEST_CASE("a state file of format version 1 is read, and refused if damaged", "[mpi]") {
  const Folder folder;
  const std::string path = test::shared_path(world(), folder, "version1.h5");
  const auto load = [&](const std::string& bytes) {
    world().on_root([&] { test::put(path, bytes); });
    return load_density_matrix(Execution(), world(), path, spread());
  };
  const DensityMatrix rho = load(version1());
  CHECK(rho.qubits() == 2);
  CHECK_NEAR(rho.element(0, 1), Amplitude(0, 0.21036774620197413), 1e-15);
  CHECK_NEAR(rho.element(3, 3), 0.11492442353296506, 1e-15);

  std::string flipped = version1();
  world().on_root(
      [&] { flipped[io::Hdf5File(path, io::Hdf5File::Mode::read).locate_array("amplitudes").offset + 200] ^= 1; });
  CHECK_REFUSED(load(flipped), "checksum");
  CHECK_REFUSED(load(version1().substr(0, version1().size() - 8)), "truncated");
  CHECK_REFUSED(load("0.5 XX"), "not an HDF5 file");
}

TEST_CASE("the header of a state file is checked before a state is allocated") {
  const Folder folder;
  const std::string path = folder / "psi.h5";
  const auto load = [&](const std::string& format, std::int64_t version, std::int64_t qubits) {
    io::Hdf5File hdf5(path, io::Hdf5File::Mode::create);
    hdf5.add_attributes("/",
                        {{"format", format}, {"format_version", version}, {"kind", "statevector"}, {"qubits", qubits}});
    hdf5.reserve_array("amplitudes", {4});
    hdf5.close();
    return load_state_vector(Execution(), Communicator(), path);
  };
  CHECK_REFUSED(load("tessera-lattice", 1, 2), "not a quantum state");
  CHECK_REFUSED(load("tessera-quantum", 2, 2), "format version 2");
  CHECK_REFUSED(load("tessera-quantum", 1, 64), "64 qubits");
  CHECK_REFUSED(load("tessera-quantum", 1, 40), "has the shape [4]");
}
