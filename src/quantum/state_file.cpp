#include <tessera/config.hpp>
#include <tessera/io/file.hpp>
#include <tessera/io/hdf5.hpp>
#include <tessera/quantum/elements.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/outcomes.hpp>
#include <tessera/quantum/state_file.hpp>

#include <fmt/ranges.h>

namespace tessera::quantum {
namespace {

using io::Hdf5File;
static_assert(std::endian::native == std::endian::little, "amplitudes are stored as they lie in memory");

constexpr const char *format_name = "tessera-quantum", *array_name = "amplitudes";
constexpr std::int64_t format_version = 1;

const char* kind_name(bool mixed) { return mixed ? "density_matrix" : "statevector"; }

std::vector<std::uint64_t> array_shape(int qubits, bool mixed) {
  return std::vector<std::uint64_t>(mixed ? 2 : 1, bit(qubits));
}

struct Header {
  int qubits;
  std::uint64_t offset, checksum;
};

Header read_header(const std::string& path, bool mixed) {
  const io::File file(path);
  if (file.read_text(0, 8) != "\x89HDF\r\n\x1a\n") throw InputError("{}: not an HDF5 file", path);
  const Hdf5File hdf5(path, Hdf5File::Mode::read);
  if (hdf5.attributes("/")["format"] != io::Attribute(format_name))
    throw InputError("{}: not a quantum state, whose attribute 'format' is '{}'", path, format_name);
  if (const auto found = hdf5.attribute<std::int64_t>("/", "format_version"); found != format_version)
    throw InputError("{}: it has format version {}, and this Tessera reads version {}", path, found, format_version);
  if (const auto kind = hdf5.attribute<std::string>("/", "kind"); kind != kind_name(mixed))
    throw InputError("{}: it holds a {:.40}, not a {}", path, kind, kind_name(mixed));
  const auto qubits = hdf5.attribute<std::int64_t>("/", "qubits");
  const int indices = mixed ? 2 : 1;
  if (qubits < 1 || qubits > max_qubits / indices)
    throw InputError("{}: it has {} qubits; the range is 1 to {}", path, qubits, max_qubits / indices);
  const auto [shape, offset] = hdf5.locate_array(array_name);
  if (shape != array_shape(qubits, mixed))
    throw InputError("{}: {} has the shape {}; it must have {}", path, array_name, shape, array_shape(qubits, mixed));
  if (offset > file.size() || sizeof(Amplitude) << qubits * indices > file.size() - offset)
    throw InputError("{}: truncated within {}", path, array_name);
  return {static_cast<int>(qubits), offset, hdf5.attribute<std::uint64_t>(array_name, "crc32")};
}

/// Calls `move(first, offset, piece)` on this rank's amplitudes, with their place on the rank and in the array, and
/// returns the checksum of what all ranks' pieces then held.
template <class Move>
std::uint64_t stream(Register& amplitudes, const Move& move) {
  std::uint64_t checksum = 0;
  const std::uint64_t size = amplitudes.local_size();
  std::vector<Amplitude> piece(std::min(detail::elements_at_once, size));
  amplitudes.world().together([&] {
    for (std::uint64_t first = 0; first < size; first += piece.size()) {
      const std::uint64_t number = amplitudes.first_address() + first;
      move(first, number * sizeof(Amplitude), std::span(piece));
      const std::uint64_t later = bit(amplitudes.qubits()) - number - piece.size();
      checksum ^= io::crc32_part(std::as_bytes(std::span(piece)), later * sizeof(Amplitude));
    }
  });
  return amplitudes.owners().all_reduce(checksum, MPI_BXOR);
}

template <class Kind>
Kind load(const Execution& space, const Communicator& world, const std::string& path, const StateOptions& options) {
  Header header{};
  world.on_root([&] { header = read_header(path, std::is_same_v<Kind, DensityMatrix>); });
  world.broadcast(header);
  Kind state(space, world, header.qubits, options);
  Register& amplitudes = state.storage();
  amplitudes.overwrite([](void* /*data*/) {});
  std::optional<io::File> file;
  const auto checksum = stream(amplitudes, [&](std::uint64_t first, std::uint64_t offset, std::span<Amplitude> piece) {
    (file ? *file : file.emplace(path)).read(header.offset + offset, std::as_writable_bytes(piece));
    detail::write_own(state.workspace(), amplitudes, first, piece);
  });
  if (world.any(checksum != header.checksum))
    throw InputError("{}: the amplitudes have the checksum {}, not the stated {}; the file is damaged", path, checksum,
                     header.checksum);
  if (!std::isfinite(detail::marginal(state.workspace(), amplitudes, {})[0]))
    throw InputError("{}: not all amplitudes are finite", path);
  // The file has the columns in the low bits.
  for (int qubit = header.qubits; qubit < amplitudes.qubits(); ++qubit)
    amplitudes.push(gates::swap(qubit - header.qubits, qubit));
  return state;
}

}  // namespace

void save(const State& state, io::Output& output) {
  Register& amplitudes = state.storage();
  const Communicator& world = amplitudes.world();
  const bool mixed = state.is_density_matrix();
  Layout order = Layout::in_order(amplitudes.qubits(), amplitudes.layout().local_qubits);
  if (mixed) std::ranges::rotate(order.position, order.position.begin() + state.qubits());
  amplitudes.arrange(order);

  output.write([&](const std::string& path) {
    std::uint64_t start = 0;
    world.on_root([&] {
      Hdf5File hdf5(path, Hdf5File::Mode::create);
      hdf5.add_attributes("/", {{"format", format_name},
                                {"format_version", format_version},
                                {"creator", fmt::format("Tessera {}", version)},
                                {"kind", kind_name(mixed)},
                                {"qubits", std::int64_t{state.qubits()}},
                                {"precision", state.options().precision == Precision::fp64 ? "fp64" : "fp32"}});
      start = hdf5.reserve_array(array_name, array_shape(state.qubits(), mixed));
      hdf5.close();
    });
    world.broadcast(start);

    std::optional<io::File> file;
    const auto checksum =
        stream(amplitudes, [&](std::uint64_t first, std::uint64_t offset, std::span<Amplitude> piece) {
          detail::read_own(state.workspace(), amplitudes, first, piece);
          if (amplitudes.owners().size() == 1 && !world.is_root()) return;
          (file ? *file : file.emplace(path, io::File::Access::write)).write(start + offset, std::as_bytes(piece));
        });
    world.together([&] {
      if (file && !world.is_root()) file->sync();
    });
    world.on_root([&] {
      Hdf5File hdf5(path, Hdf5File::Mode::extend);
      hdf5.add_attributes(array_name, {{"crc32", checksum}});
      hdf5.close();
    });
  });
}

StateVector load_state_vector(const Execution& space, const Communicator& world, const std::string& path,
                              const StateOptions& options) {
  return load<StateVector>(space, world, path, options);
}

DensityMatrix load_density_matrix(const Execution& space, const Communicator& world, const std::string& path,
                                  const StateOptions& options) {
  return load<DensityMatrix>(space, world, path, options);
}

}  // namespace tessera::quantum
