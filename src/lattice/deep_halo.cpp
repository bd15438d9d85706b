#include <tessera/core/error.hpp>
#include <tessera/lattice/deep_halo.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::lattice {
namespace {

/// Where boxes overhang, it also fills each box's ghosts from the boxes next to it.
template <class Real>
struct CopyToPadded {
  RawView<Real> from, to;
  Padding padding;
  int reals;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const auto copy = [&](int offset, Integers lanes) {
      const Address padded{padding.index(x.x) + offset, x.parity, x.member};
      for (int k = 0; k < reals; ++k) *to.pointer(padded, 0, k, reals) = permute(*from.pointer(x, 0, k, reals), lanes);
    };
    copy(0, geometry.same_lanes);
    for (int mu = 0; lane_count > 1 && mu < max_dimensions; ++mu) {
      if (geometry.ghosts[mu] != 0) continue;
      const int box = geometry.box[mu], depth = padding.ghosts[mu];
      if (x.x[mu] < depth) copy(box * padding.stride[mu], geometry.lanes_above[mu]);
      if (x.x[mu] >= box - depth) copy(-box * padding.stride[mu], geometry.lanes_below[mu]);
    }
  }
};

/// Lists the sites of one parity that are up to `padding.ghosts` along mu from the block's part of each box, except
/// those that CopyToPadded fills.
std::vector<Ghost> ghosts_along(const Lattice& lattice, const Padding& padding, int mu, Parity parity) {
  std::vector<Ghost> ghosts;
  const Geometry& geometry = lattice.geometry();
  const int depth = padding.ghosts[mu], extent = lattice.extents()[mu], box = geometry.box[mu];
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
      const bool in_next_box = global[mu] >= 0 && global[mu] < extent && x[mu] >= -box && x[mu] < 2 * box;
      if (geometry.ghosts[mu] == 0 && in_next_box) continue;
      global[mu] = (global[mu] % extent + extent) % extent;
      ghosts.push_back(
          {{padding.index(x), static_cast<std::uint8_t>(parity), 0, static_cast<std::uint8_t>(i)}, global});
    }
  }
  return ghosts;
}

}  // namespace

template <class Real>
DeepHalo<Real>::DeepHalo(const Lattice& lattice) : lattice_(lattice), exchange_(lattice.communicator()) {
  const Geometry& geometry = lattice.geometry();
  for (int mu = 0; mu < max_dimensions; ++mu) {
    const bool overhangs = geometry.box[mu] * lattice.boxes()[mu] != lattice.block().extents[mu];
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
const DeepHalo<Real>::Plan& DeepHalo<Real>::plan_for(Parity parity) {
  auto& plan = plans_.at(static_cast<int>(parity));
  if (plan) return *plan;
  Locator locator = lattice_.locator();
  locator.stride = padding_.stride;
  locator.first = padding_.first;
  std::vector<Ghost> remote;
  std::vector<Seam> seams;
  for (int mu = 0; mu < max_dimensions; ++mu) {
    for (const Ghost& ghost : ghosts_along(lattice_, padding_, mu, parity)) {
      if (lattice_.geometry().ghosts[mu] != 0) {
        remote.push_back(ghost);
      } else {
        seams.push_back({locator(ghost.original - lattice_.block().origin), ghost.slot});
      }
    }
  }
  plan = Plan{plan_ghosts(lattice_, remote), std::move(seams)};
  return *plan;
}

template <class Real>
RawView<Real> DeepHalo<Real>::padded_copy(const Field<Real>& input, Parity parity) {
  // Components follow each other, so enough of them are one longer one.
  FieldShape shape = input.shape();
  shape.components = static_cast<int>((padded_sites_ / 2 - 1) / lattice_.stored_sites() + 1);
  if (!memory_ || memory_->shape().reals != shape.reals || memory_->shape().batch < shape.batch) {
    memory_.reset();
    memory_.emplace(lattice_, shape, "tessera::lattice::padded_copy");
  }
  RawView<Real> copy = memory_->raw();
  copy.batch = shape.batch;
  for_each_site("tessera::lattice::copy_to_padded", lattice_, {.parity = parity, .batch = shape.batch},
                CopyToPadded<Real>{input.raw(), copy, padding_, shape.reals});
  return copy;
}

template class DeepHalo<float>;
template class DeepHalo<double>;

}  // namespace tessera::lattice
