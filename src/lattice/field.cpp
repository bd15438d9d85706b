#include <tessera/core/error.hpp>
#include <tessera/core/launch.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/lattice/field.hpp>
#include <tessera/lattice/halo.hpp>

namespace tessera::lattice {
namespace {

/// Elements of one component and parity. The padding keeps them from lying a power of two apart, where they would
/// compete for the same cache sets.
std::size_t plane_elements(const Lattice& lattice, const FieldShape& shape) {
  const std::size_t blocks =
      (std::size_t{lattice.stored_sites()} * shape.batch + interleaved_elements - 1) / interleaved_elements;
  return (on_gpu ? blocks : blocks | 7) * interleaved_elements;
}

template <class Real>
Kokkos::View<Real*> allocate(const Lattice& lattice, const FieldShape& shape, const std::string& label) {
  Kokkos::View<Real*> storage;
  lattice.communicator().together([&] {
    const std::size_t size = Field<Real>::storage_size(lattice, shape);
    require_memory(size * sizeof(Real), fmt::format("{} on the lattice {}", label, to_string(lattice.extents())));
    storage = Kokkos::View<Real*>(Kokkos::view_alloc(lattice.space(), Kokkos::WithoutInitializing, label), size);
    prefer_huge_pages(storage.data(), size * sizeof(Real));
  });
  return storage;
}

TESSERA_INLINE int component_at(const Slot& slot, std::uint32_t component_by_corner) {
  return static_cast<int>(component_by_corner >> 2 * slot.corner & 3);
}

/// Moves a list of sites between a field and a buffer that holds them as [site][component][member][real].
template <class Real, class Slots>
struct Transfer {
  RawView<Real> field;
  FieldShape shape;
  Slots slots;
  Real* buffer;
  bool into_field;
  bool by_corner = false;
  std::uint32_t component_by_corner = 0;

  /// On a GPU, neighbouring threads take neighbouring numbers of the buffer, which is across a bus.
  TESSERA_INLINE int reals_per_thread() const { return on_gpu ? 1 : shape.reals; }
  TESSERA_INLINE int reals_per_site() const { return (by_corner ? 1 : shape.components) * shape.batch * shape.reals; }

  TESSERA_INLINE void operator()(std::int64_t thread) const {
    const std::int64_t first = thread * reals_per_thread();
    const Slot slot = slots(first / reals_per_site());
    const int in_site = static_cast<int>(first % reals_per_site()), element = in_site / shape.reals;
    const int component = by_corner ? component_at(slot, component_by_corner) : element / shape.batch;
    if (component >= shape.components) return;
    for (int k = 0; k < reals_per_thread(); ++k) {
      Real& value = field.real(slot, component, element % shape.batch, in_site % shape.reals + k, shape.reals);
      if (into_field) {
        value = buffer[first + k];
      } else {
        buffer[first + k] = value;
      }
    }
  }

  void run(const std::string& label, const Execution& space, std::int64_t sites) const {
    using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
    Kokkos::parallel_for(label, Range(space, 0, sites * reals_per_site() / reals_per_thread()), *this);
  }
};

template <class Real>
auto halo_transfer(const RawView<Real>& field, const FieldShape& shape, const HaloPart& part,
                   const Kokkos::View<Slot*>& slots, bool into_field) {
  return Transfer<Real, Kokkos::View<Slot*>>{field,
                                             shape,
                                             slots,
                                             nullptr,
                                             into_field,
                                             part.component_by_corner.has_value(),
                                             part.component_by_corner.value_or(0)};
}

template <class Real>
struct CopySeams {
  RawView<Real> field;
  FieldShape shape;
  HaloPart part;
  const Seam* seams;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const auto [original, copy] = seams[i];
    for (int component = 0; component < shape.components; ++component) {
      if (part.component_by_corner && component != component_at(copy, *part.component_by_corner)) continue;
      for (int member = 0; member < shape.batch; ++member)
        for (int k = 0; k < shape.reals; ++k)
          field.real(copy, component, member, k, shape.reals) = field.real(original, component, member, k, shape.reals);
    }
  }
};

/// The sites of a block, or those of one parity, with x fastest.
struct BlockSlots {
  Locator locator;
  Coordinates extents;
  Parity parity;

  BlockSlots(const Lattice& lattice, const FieldShape& shape, Parity which)
      : locator(lattice.locator()), extents(lattice.block().extents), parity(which) {
    if (shape.half == (parity == Parity::both)) throw InputError("name a parity for a half field, and for no other");
  }
  std::int64_t size() const { return volume_of(extents) / (parity == Parity::both ? 1 : 2); }
  TESSERA_INLINE Slot operator()(std::int64_t i) const {
    if (parity == Parity::both) return locator(coordinates_of(i, extents));
    Coordinates x = coordinates_of(2 * i, extents);
    x[0] += parity_of(x) ^ static_cast<int>(parity);
    return locator(x);
  }
};

template <class Real>
Kokkos::View<Real*> staging_buffer(const FieldShape& shape, const BlockSlots& slots) {
  return Kokkos::View<Real*>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::lattice::staging"),
                             slots.size() * shape.components * shape.batch * shape.reals);
}

}  // namespace

template <class Real>
std::size_t Field<Real>::storage_size(const Lattice& lattice, const FieldShape& shape) {
  if (shape.reals < 1 || shape.components < 0 || shape.batch < 1)
    throw InputError("a field cannot have {} reals, {} components and a batch of {}", shape.reals, shape.components,
                     shape.batch);
  const std::size_t per_component = plane_elements(lattice, shape) * (shape.half ? 1 : 2);
  if (per_component >> 31 != 0 || per_component * shape.components >> 32 != 0)
    throw InputError("a rank's part of a field on the lattice {} is over the limit of 2^32 elements; use more ranks",
                     to_string(lattice.extents()));
  return per_component * shape.components * shape.reals * lane_count;
}

template <class Real>
Field<Real>::Field(const Lattice& lattice, const FieldShape& shape, const std::string& label)
    : Field(lattice, shape, allocate<Real>(lattice, shape, label)) {
  set_zero();
}

template <class Real>
Field<Real>::Field(const Lattice& lattice, const FieldShape& shape, const Kokkos::View<Real*>& storage)
    : lattice_(lattice), shape_(shape), storage_(storage), raw_{}, exchange_(lattice.communicator()) {
  constexpr std::size_t alignment = on_gpu ? 16 : sizeof(Lanes<Real>);
  if (storage.size() != storage_size(lattice, shape) ||
      reinterpret_cast<std::uintptr_t>(storage.data()) % alignment != 0)
    throw InputError("the View '{}' has {} entries; this field needs {}, aligned to {} bytes", storage.label(),
                     storage.size(), storage_size(lattice, shape), alignment);
  const auto plane = static_cast<std::uint32_t>(plane_elements(lattice, shape));
  raw_ = {reinterpret_cast<Lanes<Real>*>(storage.data()), shape.half ? plane : 2 * plane, shape.half ? 0 : plane,
          static_cast<std::uint32_t>(shape.batch)};
}

template <class Real>
void Field<Real>::copy_from(const Field& other) {
  if (other.lattice_ != lattice_ || other.shape_ != shape_)
    throw InputError("cannot copy '{}' into '{}': their lattices or shapes differ", other.storage_.label(),
                     storage_.label());
  Kokkos::deep_copy(lattice_.space(), storage_, other.storage_);
}

// Kokkos would clear host memory on one thread, and so place all of it next to that thread's core.
template <class Real>
void Field<Real>::set_zero() {
  using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
  Lanes<Real>* const data = raw_.data;
  Kokkos::parallel_for(
      "tessera::lattice::set_zero", Range(lattice_.space(), 0, storage_.size() / lane_count),
      KOKKOS_LAMBDA(std::int64_t i) { data[i] = Lanes<Real>{}; });
}

template <class Real>
std::vector<Real> Field<Real>::download(Parity parity) const {
  const BlockSlots slots(lattice_, shape_, parity);
  const auto buffer = staging_buffer<Real>(shape_, slots);
  Transfer<Real, BlockSlots>{raw_, shape_, slots, buffer.data(), false}.run("tessera::lattice::download",
                                                                            lattice_.space(), slots.size());
  std::vector<Real> values(buffer.size());
  Kokkos::deep_copy(Kokkos::View<Real*, Kokkos::HostSpace>(values.data(), values.size()), buffer);
  return values;
}

template <class Real>
void Field<Real>::upload(std::span<const Real> values, Parity parity) {
  const BlockSlots slots(lattice_, shape_, parity);
  const auto buffer = staging_buffer<Real>(shape_, slots);
  if (lattice_.communicator().any(values.size() != buffer.size()))
    throw InputError("a rank gave the wrong number of values for '{}'; this one gave {} and needs {}", storage_.label(),
                     values.size(), buffer.size());
  Kokkos::deep_copy(buffer, Kokkos::View<const Real*, Kokkos::HostSpace>(values.data(), values.size()));
  Transfer<Real, BlockSlots>{raw_, shape_, slots, buffer.data(), true}.run("tessera::lattice::upload", lattice_.space(),
                                                                           slots.size());
  lattice_.space().fence("tessera::lattice::upload");
  exchange({parity});
}

template <class Real>
void send_sites(const Field<Real>& from, Exchange& exchange, const HaloPlan& plan, const HaloPart& part) {
  const Execution& space = from.lattice().space();
  auto pack = halo_transfer(from.raw(), from.shape(), part, plan.sent, false);
  const std::size_t site_bytes = pack.reals_per_site() * sizeof(Real);
  exchange.reserve(space, plan.counts, site_bytes);
  pack.buffer = static_cast<Real*>(exchange.outbox());
  pack.run("tessera::lattice::pack_halo", space, plan.sent.size());
  exchange.start(space, plan.counts, site_bytes);
}

template <class Real>
void receive_sites(const Execution& space, const RawView<Real>& to, const FieldShape& shape, Exchange& exchange,
                   const HaloPlan& plan, const HaloPart& part) {
  exchange.finish();
  auto unpack = halo_transfer(to, shape, part, plan.received, true);
  unpack.buffer = static_cast<Real*>(exchange.inbox());
  unpack.run("tessera::lattice::unpack_halo", space, plan.received.size());
}

template <class Real>
void Field<Real>::start_exchange(const HaloPart& part) const {
  if (lattice_.has_ghosts() && shape_.components != 0) send_sites(*this, exchange_, lattice_.halo(part.parity), part);
}

template <class Real>
void Field<Real>::receive_ghosts(const HaloPart& part) const {
  if (lattice_.has_ghosts() && shape_.components != 0)
    receive_sites(lattice_.space(), raw_, shape_, exchange_, lattice_.halo(part.parity), part);
}

template <class Real>
void fill_seams(const Execution& space, const RawView<Real>& field, const FieldShape& shape,
                std::span<const Seam> seams, const HaloPart& part) {
  if (seams.empty() || shape.components == 0) return;
  for_each_index("tessera::lattice::copy_seams", space, seams.size(),
                 CopySeams<Real>{field, shape, part, seams.data()});
}

template <class Real>
void Field<Real>::copy_seams(const HaloPart& part) const {
  fill_seams(lattice_.space(), raw_, shape_, lattice_.seams(part.parity), part);
}

template <class Real>
void Field<Real>::finish_exchange(const HaloPart& part) const {
  receive_ghosts(part);
  copy_seams(part);
}

template <class Real>
void Field<Real>::exchange(const HaloPart& part) const {
  start_exchange(part);
  finish_exchange(part);
}

template class Field<float>;
template class Field<double>;
template void fill_seams(const Execution&, const RawView<float>&, const FieldShape&, std::span<const Seam>,
                         const HaloPart&);
template void fill_seams(const Execution&, const RawView<double>&, const FieldShape&, std::span<const Seam>,
                         const HaloPart&);
template void send_sites(const Field<float>&, Exchange&, const HaloPlan&, const HaloPart&);
template void send_sites(const Field<double>&, Exchange&, const HaloPlan&, const HaloPart&);
template void receive_sites(const Execution&, const RawView<float>&, const FieldShape&, Exchange&, const HaloPlan&,
                            const HaloPart&);
template void receive_sites(const Execution&, const RawView<double>&, const FieldShape&, Exchange&, const HaloPlan&,
                            const HaloPart&);

}  // namespace tessera::lattice
