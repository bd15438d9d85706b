#include "lattice/cases.hpp"
#include "lattice/host_fields.hpp"

#include <tessera/lattice/sweeps.hpp>

#include <limits>

namespace tessera::test {
using namespace lattice;

TEST_CASE("Links take at most 1.3 times their own size, however few factors of two the extents have") {
  std::vector<Extents> cases = {{18, 18, 18, 36}, {10, 10, 10, 14}, {14, 14, 14, 14}, {22, 22, 22}, {50, 50}};
  for (int extent = 20; extent <= 66; extent += 2) cases.emplace_back(4, extent);
  for (const Extents& extents : cases) {
    CAPTURE(extents);
    const Lattice lattice = world_lattice(extents);
    const FieldShape shape = GaugeField::shape(lattice, Group::su3);
    CHECK(10 * Field<double>::storage_size(lattice, shape) <=
          13U * static_cast<std::size_t>(lattice.volume()) * shape.components * shape.reals);
  }
}

TEST_CASE("Boxes overhang only where they cannot fill the lanes, and never into ghosts") {
  CHECK(world_lattice({22, 22}).seams(Parity::both).empty() == (lane_count == 1));
  CHECK(world_lattice({22, 22}, {.self_exchange = true}).seams(Parity::both).empty());
  CHECK(world_lattice({22, 16}).seams(Parity::both).empty());
}

TEST_CASE("What spare lanes hold reaches no result", "[mpi]") {
  const Lattice lattice = world_lattice(GENERATE(from_range(awkward_extents())));
  const Theory theory = GENERATE(from_range(theories()));
  CAPTURE(lattice.extents(), theory.group, theory.doublets());
  Configuration clean = random_configuration(lattice, theory.group, theory.doublets());
  Configuration poisoned(lattice, theory.group, theory.doublets());
  const auto copy_onto_nans = [](Field<double>& to, const Field<double>& from) {
    Kokkos::deep_copy(to.storage(), std::numeric_limits<double>::quiet_NaN());
    to.upload(from.download());
  };
  copy_onto_nans(poisoned.links.field(), clean.links.field());
  if (theory.doublets() > 0) copy_onto_nans(poisoned.higgs.field(), clean.higgs.field());

  const Action action(lattice, theory.couplings);
  for (Configuration* configuration : {&clean, &poisoned}) {
    heatbath(*configuration, action, {1});
    overrelax(*configuration, action, {2});
  }
  CHECK(checksum(poisoned) == checksum(clean));
  CHECK(by_name(measure(poisoned)) == by_name(measure(clean)));
  CHECK(polyakov_loop(poisoned.links) == polyakov_loop(clean.links));
}

}  // namespace tessera::test
