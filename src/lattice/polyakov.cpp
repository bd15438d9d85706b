#include <tessera/core/exact_sum.hpp>
#include <tessera/kernels/lattice/polyakov.hpp>
#include <tessera/lattice/observables.hpp>

namespace tessera::lattice {
namespace {

/// For each lane, the one whose box comes just before it in time.
Integers earlier_lanes(const Lattice& lattice) {
  const int lanes_per_slice = lattice.locator().lane_stride[lattice.dimensions() - 1];
  Integers earlier{};
  for (int i = lanes_per_slice; i < lane_count; ++i) set_lane(earlier, i, i - lanes_per_slice);
  return earlier;
}

template <class G>
std::complex<double> polyakov_sum(const GaugeField& links) {
  const Lattice& lattice = links.lattice();
  const Communicator& world = lattice.communicator();
  const Geometry& geometry = lattice.geometry();
  const Block& block = lattice.block();
  const int time = lattice.dimensions() - 1, blocks = lattice.decomposition().grid()[time];
  const int ranks_per_slice = world.size() / blocks, own_block = world.rank() / ranks_per_slice;

  PolyakovLines<G> lines{geometry,
                         links.view<G>(),
                         geometry.box,
                         block.extents,
                         block.origin,
                         block.extents[time],
                         (block.extents[time] - 1) / geometry.box[time] + 1,
                         earlier_lanes(lattice),
                         nullptr,
                         own_block == 0,
                         own_block == blocks - 1};
  lines.box_slice[time] = lines.block_slice[time] = 1;
  Kokkos::View<double*, PinnedMemory> products;
  if (blocks > 1)
    products = decltype(products)("tessera::lattice::polyakov_lines", volume_of(lines.block_slice) * G::stored_reals);
  lines.products = products.data();

  // The blocks take turns in order of time. The sum of the last turn is that of the whole loops.
  constexpr int tag = 0x7e56;
  const auto reals = static_cast<int>(products.size());
  Vec<double, 2> sum{};
  for (int turn = 0; turn < blocks; ++turn) {
    if (turn > 0 && turn == own_block + 1)
      MPI_Send(products.data(), reals, MPI_DOUBLE, world.rank() + ranks_per_slice, tag, world.handle());
    if (turn > 0 && turn == own_block)
      MPI_Recv(products.data(), reals, MPI_DOUBLE, world.rank() - ranks_per_slice, tag, world.handle(),
               MPI_STATUS_IGNORE);
    sum = lattice.summer().sum<2>("tessera::lattice::polyakov_loop", turn == own_block ? volume_of(lines.box_slice) : 0,
                                  lines);
  }
  return {sum[0], sum[1]};
}

}  // namespace

std::complex<double> polyakov_loop(const GaugeField& links) {
  const std::int64_t lines = links.lattice().volume() / links.lattice().extents().back();
  return with_group(links.group(),
                    [&]<class G>() { return polyakov_sum<G>(links) / static_cast<double>(lines * G::colours); });
}

}  // namespace tessera::lattice
