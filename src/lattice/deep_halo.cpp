#include <tessera/core/error.hpp>
#include <tessera/lattice/deep_halo.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::lattice {
namespace {

template <class Real>
struct CopyToPadded {
  RawView<Real> from, to;
  Padding padding;
  int reals;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    const Address padded{padding.index(x.x), x.parity, x.member};
    for (int k = 0; k < reals; ++k) *to.pointer(padded, 0, k, reals) = *from.pointer(x, 0, k, reals);
  }
};

/// Adds the sites of one parity within `padding.ghosts` of the part of each box that is in the block, along mu.
void add_ghosts(std::vector<Ghost>& ghosts, const Lattice& lattice, const Padding& padding, int mu, Parity parity) {
  const Geometry& geometry = lattice.geometry();
  const int depth = padding.ghosts[mu], extent = lattice.extents()[mu];
  Coordinates layers = geometry.box;
  layers[mu] = 2 * depth;
  for (std::int64_t site = 0; site < volume_of(layers); ++site) {
    const Coordinates in_layers = coordinates_of(site, layers);
    Coordinates on_face = in_layers;
    on_face[mu] = 0;
    const Mask owned = geometry.owns(geometry.site(on_face));
    for (int i = 0; i < lane_count; ++i) {
      Coordinates x = in_layers;
      x[mu] += (x[mu] < depth ? 0 : static_cast<int>(lane(geometry.owned[mu], i))) - depth;
      if (!lane(owned, i) || parity_of(x) != static_cast<int>(parity)) continue;
      Coordinates global;
      for (int nu = 0; nu < max_dimensions; ++nu) global[nu] = static_cast<int>(lane(geometry.origin[nu], i)) + x[nu];
      global[mu] = (global[mu] % extent + extent) % extent;
      ghosts.push_back(
          {{padding.index(x), static_cast<std::uint8_t>(parity), 0, static_cast<std::uint8_t>(i)}, global});
    }
  }
}

}  // namespace

template <class Real>
DeepHalo<Real>::DeepHalo(const Lattice& lattice) : lattice_(lattice), exchange_(lattice.communicator()) {
  const Geometry& geometry = lattice.geometry();
  for (int mu = 0; mu < max_dimensions; ++mu) {
    const bool overhangs = geometry.box[mu] * lattice.boxes()[mu] != lattice.block().extents[mu];
    overhangs_ |= overhangs;
    padding_.ghosts[mu] = overhangs || geometry.ghosts[mu] != 0 ? depth : 0;
    padding_.stride[mu] = static_cast<int>(padded_sites_);
    padding_.first += padded_sites_ * padding_.ghosts[mu];
    padded_sites_ *= geometry.box[mu] + 2 * padding_.ghosts[mu];
  }
  if (lattice.communicator().any(padded_sites_ >> 31 != 0))
    throw InputError("a rank's part of the lattice {} has over 2^31 sites with its ghosts; use more ranks",
                     to_string(lattice.extents()));
}

template <class Real>
const HaloPlan& DeepHalo<Real>::plan(Parity parity) {
  auto& cached = plans_.at(static_cast<int>(parity));
  if (!cached) {
    std::vector<Ghost> ghosts;
    for (int mu = 0; mu < max_dimensions; ++mu) add_ghosts(ghosts, lattice_, padding_, mu, parity);
    cached = plan_ghosts(lattice_, ghosts);
  }
  return *cached;
}

template <class Real>
RawView<Real> DeepHalo<Real>::send_and_copy(const Field<Real>& input, Parity parity) {
  // Components follow each other, so enough of them are one longer one.
  FieldShape shape = input.shape();
  shape.components = static_cast<int>((padded_sites_ / 2 - 1) / lattice_.stored_sites() + 1);
  if (!memory_ || memory_->shape().reals != shape.reals || memory_->shape().batch < shape.batch) {
    memory_.reset();
    memory_.emplace(lattice_, shape, "tessera::lattice::padded_copy");
  }
  RawView<Real> copy = memory_->raw();
  copy.batch = shape.batch;
  send_sites(input, exchange_, plan(parity), {});
  for_each_site("tessera::lattice::copy_to_padded", lattice_, {.parity = parity, .batch = shape.batch},
                CopyToPadded<Real>{input.raw(), copy, padding_, shape.reals});
  return copy;
}

template class DeepHalo<float>;
template class DeepHalo<double>;

}  // namespace tessera::lattice
