#include <tessera/dirac/propagator_file.hpp>
#include <tessera/dirac/site_records.hpp>
#include <tessera/io/file.hpp>
#include <tessera/lattice/files/checksum.hpp>

#include <fmt/ranges.h>

#include <sstream>

namespace tessera::dirac {
namespace {

using io::Hdf5File;
using lattice::files::Checksum;
using Shape = std::vector<std::uint64_t>;
using List = std::vector<std::int64_t>;

constexpr const char* format_name = "tessera-propagator";
constexpr std::int64_t format_version = 1;
constexpr std::array momentum_names = {"px", "py", "pz"};
static_assert(std::endian::native == std::endian::little, "arrays go to the file as they are in memory");

List list_of(const auto& numbers) { return {numbers.begin(), numbers.end()}; }

/// The type of attribute that holds a parameter.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>;

template <int Spins>
Shape column_shape(const lattice::Lattice& lattice) {
  Shape shape(lattice.extents().rbegin(), lattice.extents().rend());
  shape.insert(shape.end(), {Spins, 3, Spins, 3});
  return shape;
}

/// Moves a rank's sites between the columns and the file, which it reads if they can be changed.
template <int Spins, class Columns>
Checksum move_columns(Columns& columns, const std::string& path, std::uint64_t offset) {
  constexpr bool reads = !std::is_const_v<Columns>;
  constexpr std::size_t site_bytes = sizeof(std::complex<double>) * 9 * Spins * Spins, piece_bytes = 1 << 24;
  const lattice::Lattice& lattice = columns.even.lattice();
  const lattice::Coordinates &origin = lattice.block().origin, &extents = lattice.block().extents;
  const std::int64_t sites = lattice::volume_of(extents),
                     step = std::min<std::int64_t>(sites, piece_bytes / site_bytes);
  // The sites of a run follow each other in the file too.
  std::int64_t run = extents[0];
  for (int mu = 1; mu < 4 && extents[mu - 1] == lattice.extents()[mu - 1]; ++mu) run *= extents[mu];

  lattice::files::ChecksumBuilder checksum(lattice::files::ChecksumKind::scidac, site_bytes, false);
  lattice.communicator().together([&] {
    const io::File file(path, reads ? io::File::Access::read : io::File::Access::write);
    const Kokkos::View<std::byte*, PinnedMemory> buffer(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::dirac::file_buffer"), step * site_bytes);
    for (std::int64_t first = 0; first < sites; first += step) {
      const Range piece{first, std::min(step, sites - first)};
      if constexpr (!reads) export_spinors(columns, buffer.data(), {}, {}, piece);
      for (std::int64_t site = first, count = 0; site < first + piece.count; site += count) {
        count = std::min(run - site % run, first + piece.count - site);
        const std::span bytes(buffer.data() + (site - first) * site_bytes, count * site_bytes);
        const std::uint64_t in_file =
            lattice::number_of(origin + lattice::coordinates_of(site, extents), lattice.decomposition().extents());
        reads ? file.read(offset + in_file * site_bytes, bytes) : file.write(offset + in_file * site_bytes, bytes);
        checksum.add(in_file, bytes);
      }
      if constexpr (reads) import_spinors(columns, buffer.data(), {}, {}, piece);
    }
    if (!reads) file.sync();
  });
  return checksum.total(lattice.communicator());
}

io::Attributes parameters_of(const Action& action, const Source& source) {
  io::Attributes parameters{{"action", to_string(action.kind)},
                            {"mass", action.mass},
                            {"time-bc", to_string(action.time_boundary)},
                            {"source-type", to_string(source.type)},
                            {"source", list_of(source.site)}};
  const auto add = [&]<class T>(const std::string& name, const std::optional<T>& value) {
    if (value) parameters[name] = Stored<T>{*value};
  };
  Action::for_each_parameter(action, add);
  Source::for_each_parameter(source, add);
  return parameters;
}

/// Returns where the values of each channel belong.
Shape describe_correlators(Hdf5File& hdf5, const Correlators& correlators, std::uint64_t slices) {
  hdf5.create_group("correlators");
  for (int mu = 0; mu < 3; ++mu) {
    List components;
    for (const Momentum& n : correlators.momenta) components.push_back(n.at(mu));
    hdf5.add_attributes("correlators", {{momentum_names.at(mu), components}});
  }
  Shape offsets;
  std::vector<std::string> names;
  for (const auto& [name, values] : correlators.channels) {
    if (values.size() != correlators.momenta.size() * slices)
      throw InputError("the correlator '{}' is not of this lattice and these momenta", name);
    names.push_back(name);
    offsets.push_back(hdf5.reserve_array("correlators/" + name, {correlators.momenta.size(), slices}));
    hdf5.add_attributes("correlators/" + name, {{"crc32", std::uint64_t{io::crc32(std::as_bytes(std::span(values)))}}});
  }
  hdf5.add_attributes("correlators", {{"channels", fmt::format("{}", fmt::join(names, " "))}});
  return offsets;
}

/// A file to be read, whose format has been checked.
class Reader {
 public:
  explicit Reader(const std::string& path) : file_(path), hdf5_(path, Hdf5File::Mode::read) {
    if (hdf5_.attributes("/")["format"] != io::Attribute(format_name))
      refuse(fmt::format("its attribute 'format' is not '{}'", format_name));
    if (const auto found = hdf5_.attribute<std::int64_t>("/", "format_version"); found != format_version)
      refuse(fmt::format("it has format version {}, and this Tessera reads version {}", found, format_version));
  }

  const Hdf5File* operator->() const { return &hdf5_; }
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError("{}: {}", file_.path(), cause); }

  List four_numbers(const std::string& object, const std::string& name) const {
    List numbers = hdf5_.attribute<List>(object, name);
    if (numbers.size() != 4) refuse(fmt::format("its attribute '{}' must be four numbers", name));
    return numbers;
  }

  std::uint64_t locate(const std::string& name, const Shape& shape) const {
    const auto array = hdf5_.locate_array(name);
    if (array.shape != shape) refuse(fmt::format("{} has the shape {}; it must have {}", name, array.shape, shape));
    double bytes = sizeof(std::complex<double>);
    for (const std::uint64_t extent : shape) bytes *= static_cast<double>(extent);
    if (static_cast<double>(array.offset) + bytes > static_cast<double>(file_.size()))
      refuse("truncated within " + name);
    return array.offset;
  }

  std::vector<std::complex<double>> read_channel(const std::string& name, const Shape& shape) const {
    const std::uint64_t offset = locate(name, shape);
    std::vector<std::complex<double>> values(shape[0] * shape[1]);
    file_.read(offset, std::as_writable_bytes(std::span(values)));
    if (io::crc32(std::as_bytes(std::span(values))) != hdf5_.attribute<std::uint64_t>(name, "crc32"))
      refuse(fmt::format("corrupt: the checksum of {} does not match", name));
    return values;
  }

  void read_parameters(Action& action, Source& source, const lattice::Extents& extents) const {
    action.kind = choice("action", ActionKind::mobius);
    action.mass = hdf5_.attribute<double>("parameters", "mass");
    action.time_boundary = choice("time-bc", TimeBoundary::antiperiodic);
    source.type = choice("source-type", SourceType::gaussian);
    std::ranges::copy(four_numbers("parameters", "source"), source.site.begin());
    const auto read = [&]<class T>(const std::string& name, std::optional<T>& value) {
      if (hdf5_.attributes("parameters").contains(name)) value = hdf5_.attribute<Stored<T>>("parameters", name);
    };
    Action::for_each_parameter(action, read);
    Source::for_each_parameter(source, read);
    action = with_defaults(action);
    source = with_defaults(source, extents);
  }

 private:
  template <class Enum>
  Enum choice(const std::string& name, Enum last) const {
    const auto text = hdf5_.attribute<std::string>("parameters", name);
    for (int value = 0; value <= static_cast<int>(last); ++value)
      if (to_string(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
    refuse(fmt::format("its {} '{:.40}' is not known", name, text));
  }

  io::File file_;
  Hdf5File hdf5_;
};

}  // namespace

template <int Spins>
void save_propagator(const Propagator<Spins>& quark, const Correlators& correlators, io::Output& output,
                     const PropagatorFileOptions& options) {
  const lattice::Lattice& lattice = quark.lattice();
  const Communicator& communicator = lattice.communicator();
  io::Attributes root{{"format", format_name},
                      {"format_version", format_version},
                      {"creator", fmt::format("Tessera {}", version)},
                      {"lattice", list_of(lattice.extents())},
                      {"batch", std::int64_t{quark.batch}},
                      {"iterations", std::int64_t{quark.solves.iterations}},
                      {"true_residual", quark.solves.true_residual}};
  root.insert(options.notes.begin(), options.notes.end());

  output.write([&](const std::string& path) {
    std::uint64_t columns_offset = 0;
    communicator.on_root([&] {
      Hdf5File hdf5(path, Hdf5File::Mode::create);
      hdf5.add_attributes("/", root);
      hdf5.create_group("parameters");
      hdf5.add_attributes("parameters", parameters_of(quark.action, quark.source));
      if (!quark.midpoint.empty()) hdf5.write_series("midpoint", quark.midpoint);
      const Shape offsets = describe_correlators(hdf5, correlators, lattice.extents().back());
      if (options.with_columns) columns_offset = hdf5.reserve_array("propagator", column_shape<Spins>(lattice));
      hdf5.close();
      const io::File file(path, io::File::Access::write);
      for (std::size_t k = 0; k < offsets.size(); ++k)
        file.write(offsets[k], std::as_bytes(std::span(correlators.channels[k].values)));
    });
    if (!options.with_columns) return;
    communicator.broadcast(columns_offset);
    const Checksum checksum = move_columns<Spins>(quark.columns, path, columns_offset);
    communicator.on_root([&] {
      Hdf5File hdf5(path, Hdf5File::Mode::extend);
      hdf5.add_attributes("propagator", {{"checksum", list_of(checksum)}});
      hdf5.close();
    });
  });
}

template <int Spins>
Propagator<Spins> load_propagator(const lattice::Lattice& lattice, const std::string& path) {
  Propagator<Spins> quark{{}, {}, Fermion<double, Spins>(lattice, Propagator<Spins>::column_count)};
  std::uint64_t offset = 0;
  List checksum;
  lattice.communicator().together([&] {
    const Reader file(path);
    if (!file->contains("propagator")) file.refuse("it holds correlators, but no propagator");
    offset = file.locate("propagator", column_shape<Spins>(lattice));
    checksum = file->attribute<List>("propagator", "checksum");
    file.read_parameters(quark.action, quark.source, lattice.extents());
    if (file->contains("midpoint")) quark.midpoint = file->read_series("midpoint", lattice.extents().back());
    quark.solves.iterations = static_cast<int>(file->attribute<std::int64_t>("/", "iterations"));
    quark.solves.true_residual = file->attribute<double>("/", "true_residual");
    quark.batch = static_cast<int>(file->attribute<std::int64_t>("/", "batch"));
  });
  if (list_of(move_columns<Spins>(quark.columns, path, offset)) != checksum)
    throw InputError("{}: corrupt: the checksum of the propagator does not match", path);
  return quark;
}

Correlators load_correlators(const Communicator& communicator, const std::string& path) {
  Correlators correlators;
  communicator.together([&] {
    const Reader file(path);
    const auto slices = static_cast<std::uint64_t>(file.four_numbers("/", "lattice").back());
    std::istringstream names(file->attribute<std::string>("correlators", "channels"));
    if (names.str().empty()) return;
    correlators.momenta.resize(file->attribute<List>("correlators", momentum_names[0]).size());
    for (int mu = 0; mu < 3; ++mu) {
      const auto components = file->attribute<List>("correlators", momentum_names.at(mu));
      if (components.size() != correlators.momenta.size()) file.refuse("px, py and pz differ in length");
      for (std::size_t i = 0; i < components.size(); ++i) correlators.momenta[i].at(mu) = components[i];
    }
    for (std::string name; names >> name;)
      correlators.channels.push_back(
          {name, file.read_channel("correlators/" + name, {correlators.momenta.size(), slices})});
  });
  return correlators;
}

template void save_propagator(const Propagator<1>&, const Correlators&, io::Output&, const PropagatorFileOptions&);
template void save_propagator(const Propagator<>&, const Correlators&, io::Output&, const PropagatorFileOptions&);
template Propagator<1> load_propagator(const lattice::Lattice&, const std::string&);
template Propagator<> load_propagator(const lattice::Lattice&, const std::string&);

}  // namespace tessera::dirac
