#include <tessera/solvers/device_tables.hpp>

namespace tessera::solvers {
namespace {

template <class To, class From>
void copy_part(const Execution& space, const To& to, const From& from, std::size_t first, std::size_t count) {
  const std::pair range(first, first + count);
  Kokkos::deep_copy(space, Kokkos::subview(to, range), Kokkos::subview(from, range));
}

}  // namespace

Scalars::Scalars(const Execution& space, int rows)
    : space_(space),
      on_device_(Kokkos::view_alloc(space, "tessera::solvers::scalars"), rows),
      on_host_("tessera::solvers::scalars", rows) {}

void Scalars::upload(int first, std::initializer_list<PerMember> values) {
  std::copy(values.begin(), values.end(), &on_host_(first));
  copy_part(space_, on_device_, on_host_, first, values.size());
}

PerMember Scalars::download(int index) {
  copy_part(space_, on_host_, on_device_, index, 1);
  space_.fence("tessera::solvers::look");
  return on_host_(index);
}

Parcel::Parcel(const Execution& space, std::size_t bytes) : space_(space) { open(bytes); }

void Parcel::open(std::size_t bytes) {
  space_.fence("tessera::solvers::await_parcel");
  used_ = 0;
  if (bytes <= on_host_.size()) return;
  on_device_ = decltype(on_device_)(Kokkos::view_alloc(space_, "tessera::solvers::parcel"), bytes);
  on_host_ = decltype(on_host_)("tessera::solvers::parcel", bytes);
}

void* Parcel::add(std::span<const std::byte> bytes) {
  const std::size_t offset = std::exchange(used_, used_ + padded(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(on_host_.data() + offset));
  return on_device_.data() + offset;
}

void Parcel::close() { copy_part(space_, on_device_, on_host_, 0, used_); }

}  // namespace tessera::solvers
