#include <tessera/io/file.hpp>
#include <tessera/io/hdf5.hpp>

#include <hdf5.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

namespace tessera::io {
namespace {

constexpr std::size_t most_attribute_bytes = 1 << 20;

/// Any HDF5 identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  ~Handle() { H5Idec_ref(id_); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

template <class T>
hid_t native_type() {
  if constexpr (std::is_floating_point_v<T>) return H5T_NATIVE_DOUBLE;
  return std::is_signed_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

/// The compound that h5py reads as complex128.
Handle complex_type() {
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)));
  H5Tinsert(type, "r", 0, H5T_IEEE_F64LE);
  H5Tinsert(type, "i", sizeof(double), H5T_IEEE_F64LE);
  return type;
}

/// With no extents, a scalar.
Handle dataspace(const std::vector<std::uint64_t>& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

/// Without time stamps, equal contents give equal files.
Handle timeless_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties, false);
  return properties;
}

std::uint64_t series_checksum(std::span<const double> values) { return crc32(std::as_bytes(values)); }

}  // namespace

/// One operation on an object. It keeps HDF5 from printing its errors, and turns them into exceptions.
class Hdf5File::Access {
 public:
  Access(const Hdf5File& file, std::string object) : file_(file), object_(std::move(object)) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    errno = 0;
  }
  ~Access() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  template <class Result>
  Result check(Result result) const {
    if (result >= 0) return result;
    const int system_error = errno;
    std::string cause;
    const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
      if (depth == 0) *static_cast<std::string*>(text) = error->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
    if (file_.mode_ == Mode::read) refuse(cause);
    throw Error("cannot write {}: {}", file_.path_, system_error != 0 ? std::strerror(system_error) : cause);
  }
  Handle own(hid_t id) const { return Handle(check(id)); }
  Handle open() const { return own(H5Oopen(file_.id_, object_.c_str(), H5P_DEFAULT)); }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError("{}: cannot read the HDF5 object '{}': {}", file_.path_, object_, cause);
  }

  Handle create_dataset(hid_t type, const std::vector<std::uint64_t>& shape) const {
    const Handle properties = timeless_properties(H5P_DATASET_CREATE);
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    return own(H5Dcreate2(file_.id_, object_.c_str(), type, dataspace(shape), H5P_DEFAULT, properties, H5P_DEFAULT));
  }
  std::vector<std::uint64_t> shape(hid_t dataset) const {
    hsize_t extents[H5S_MAX_RANK];
    const int rank = check(H5Sget_simple_extent_dims(own(H5Dget_space(dataset)), extents, nullptr));
    return {extents, extents + rank};
  }

  template <class T>
  void write_attribute(hid_t object, const std::string& name, const T& value) const {
    const auto write = [&](hid_t type, const std::vector<std::uint64_t>& shape, const void* data) {
      const Handle id = own(H5Acreate2(object, name.c_str(), type, dataspace(shape), H5P_DEFAULT, H5P_DEFAULT));
      check(H5Awrite(id, type, data));
    };
    if constexpr (std::is_same_v<T, std::string>) {
      // Strings of variable length would lie in a heap that has no checksum.
      const Handle type = own(H5Tcopy(H5T_C_S1));
      H5Tset_size(type, value.size() + 1);
      H5Tset_cset(type, H5T_CSET_UTF8);
      write(type, {}, value.c_str());
    } else if constexpr (std::is_arithmetic_v<T>) {
      write(native_type<T>(), {}, &value);
    } else if (!value.empty()) {
      write(native_type<typename T::value_type>(), {value.size()}, value.data());
    }
  }

  std::optional<Attribute> read_attribute(hid_t id) const {
    if (H5Aget_storage_size(id) > most_attribute_bytes) return std::nullopt;
    const Handle type = own(H5Aget_type(id)), space = own(H5Aget_space(id));
    const bool scalar = H5Sget_simple_extent_type(space) == H5S_SCALAR;
    const auto numbers = [&]<class T>(T /*zero*/) {
      std::vector<T> values(check(H5Sget_simple_extent_npoints(space)));
      if (!values.empty()) check(H5Aread(id, native_type<T>(), values.data()));
      return values;
    };
    const H5T_class_t kind = H5Tget_class(type);
    if (kind == H5T_FLOAT) return scalar ? Attribute(numbers(0.0)[0]) : numbers(0.0);
    if (kind == H5T_INTEGER && scalar && H5Tget_sign(type) == H5T_SGN_NONE) return numbers(std::uint64_t{})[0];
    if (kind == H5T_INTEGER) return scalar ? Attribute(numbers(std::int64_t{})[0]) : numbers(std::int64_t{});
    if (kind != H5T_STRING || !scalar || H5Tis_variable_str(type) != 0) return std::nullopt;
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(id, type, text.data()));
    return text.substr(0, text.find('\0'));
  }

 private:
  const Hdf5File& file_;
  std::string object_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

Hdf5File::Hdf5File(std::string path, Mode mode) : path_(std::move(path)), mode_(mode) {
  const Access access(*this, "/");
  const Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  // The oldest format whose metadata has checksums.
  H5Pset_libver_bounds(properties, H5F_LIBVER_V18, mode == Mode::read ? H5F_LIBVER_LATEST : H5F_LIBVER_V18);
  id_ = access.check(mode == Mode::create
                         ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, timeless_properties(H5P_FILE_CREATE), properties)
                         : H5Fopen(path_.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, properties));
}

Hdf5File::~Hdf5File() {
  H5E_BEGIN_TRY { H5Fclose(id_); }
  H5E_END_TRY
}

void Hdf5File::close() { Access(*this, "/").check(H5Fclose(std::exchange(id_, H5I_INVALID_HID))); }

bool Hdf5File::contains(const std::string& name) const {
  return Access(*this, name).check(H5Lexists(id_, name.c_str(), H5P_DEFAULT)) > 0;
}

void Hdf5File::create_group(const std::string& name) {
  const Access access(*this, name);
  access.own(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, timeless_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
}

void Hdf5File::add_attributes(const std::string& object, const Attributes& attributes) {
  const Access access(*this, object);
  const Handle id = access.open();
  for (const auto& entry : attributes)
    std::visit([&](const auto& value) { access.write_attribute(id, entry.first, value); }, entry.second);
}

Attributes Hdf5File::attributes(const std::string& object) const {
  const Access access(*this, object);
  const Handle id = access.open();
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  access.check(H5Aiterate2(id, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
  Attributes result;
  for (const std::string& name : names)
    if (auto value = access.read_attribute(access.own(H5Aopen(id, name.c_str(), H5P_DEFAULT)))) result[name] = *value;
  return result;
}

void Hdf5File::write_series(const std::string& name, std::span<const double> values) {
  const Access access(*this, name);
  const Handle dataset = access.create_dataset(H5T_IEEE_F64LE, {values.size()});
  access.write_attribute(dataset, "crc32", series_checksum(values));
  if (!values.empty()) access.check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  // Closing the dataset would write its buffer too, but hide a failure.
  access.check(H5Dflush(dataset));
}

std::vector<double> Hdf5File::read_series(const std::string& name, std::uint64_t length) const {
  const Access access(*this, name);
  const Handle dataset = access.open();
  if (access.shape(dataset) != std::vector{length} || length > File(path_).size() / sizeof(double))
    access.refuse(fmt::format("it should hold {} values", length));
  std::vector<double> values(length);
  if (length > 0) access.check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  if (series_checksum(values) != attribute<std::uint64_t>(name, "crc32")) access.refuse("its checksum does not match");
  return values;
}

std::uint64_t Hdf5File::reserve_array(const std::string& name, const std::vector<std::uint64_t>& shape) {
  const Access access(*this, name);
  return H5Dget_offset(access.create_dataset(complex_type(), shape));
}

Hdf5File::ComplexArray Hdf5File::locate_array(const std::string& name) const {
  const Access access(*this, name);
  const Handle dataset = access.open();
  if (H5Tequal(access.own(H5Dget_type(dataset)), complex_type()) <= 0) access.refuse("it is not of type complex128");
  const haddr_t offset = H5Dget_offset(dataset);
  if (offset == HADDR_UNDEF) access.refuse("it is compressed or in chunks; undo that with h5repack -f NONE -l CONTI");
  return {access.shape(dataset), offset};
}

std::string hdf5_version() { return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE); }

void skip_hdf5_cleanup_at_exit() { H5dont_atexit(); }

}  // namespace tessera::io
