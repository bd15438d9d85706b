#include "lattice/cases.hpp"
#include "lattice/host_fields.hpp"

#include <tessera/core/error.hpp>

namespace tessera::test {
using namespace lattice;

namespace {

void check_observables(const Configuration& configuration, const HostConfiguration& host) {
  const auto close_to = [](double value) { return WithinAbs(value, 1e-13); };
  const Observables measured = measure(configuration);
  CHECK_THAT(measured.plaquette, close_to(host.plaquette()));
  CHECK_THAT(plaquette(configuration.links), close_to(host.plaquette()));
  CHECK_THAT(std::abs(polyakov_loop(configuration.links) - host.polyakov_loop()), close_to(0));
  REQUIRE(measured.doublets.size() == host.h[0].size());
  for (int i = 0; const DoubletObservables& doublet : measured.doublets) {
    const DoubletObservables expected = host.doublet(i++);
    CHECK_THAT(doublet.rho2, close_to(expected.rho2));
    CHECK_THAT(doublet.l_phi, close_to(expected.l_phi));
    CHECK_THAT(doublet.l_alpha, close_to(expected.l_alpha));
  }
  CHECK(measured.s12.has_value() == (measured.doublets.size() == 2));
  if (measured.s12) CHECK_THAT(*measured.s12, close_to(host.s12()));
}

}  // namespace

TEST_CASE("Observables match the plain formulas and are gauge invariant", "[mpi]") {
  const Extents extents = GENERATE(from_range(awkward_extents()));
  const Theory theory = GENERATE(from_range(theories()));
  const bool self_exchange = GENERATE(false, true);
  CAPTURE(extents, theory.group, theory.doublets(), self_exchange);
  const Lattice lattice = world_lattice(extents, {.self_exchange = self_exchange});
  Configuration configuration = random_configuration(lattice, theory.group, theory.doublets());
  const HostConfiguration host(configuration);
  check_observables(configuration, host);
  CHECK_THAT(link_trace(configuration.links), WithinAbs(host.link_trace(), 1e-13));

  HostConfiguration transformed = host;
  transformed.gauge_transform(random_transformation(lattice, theory.group));
  const std::uint64_t before = checksum(configuration);
  transformed.copy_to(configuration);
  CHECK(checksum(configuration) != before);
  check_observables(configuration, host);
}

TEST_CASE("Ranks can split any direction", "[mpi]") {
  Extents grid(4, 1);
  grid[GENERATE(0, 1, 2, 3)] = world().size();
  Extents extents;
  for (const int ranks : grid) extents.push_back(ranks > 1 ? 10 : 4);
  const Configuration configuration = random_configuration(world_lattice(extents, {.grid = grid}), Group::su2, 1);
  check_observables(configuration, HostConfiguration(configuration));
}

TEST_CASE("The checksum sees one bit, and an exchange of two sites", "[mpi]") {
  Configuration configuration = random_configuration(world_lattice({4, 4, 4}), Group::su2, 1);
  const std::uint64_t original = checksum(configuration);
  Field<double>& field = GENERATE(true, false) ? configuration.links.field() : configuration.higgs.field();
  std::vector<double> reals = gather(field);
  SECTION("bit") { reals[77] = std::nextafter(reals[77], 2.0); }
  SECTION("sites") {
    const int width = 4 * field.shape().components;
    std::swap_ranges(reals.begin(), reals.begin() + width, reals.end() - width);
  }
  field.upload(own_part(field.lattice(), reals));
  CHECK(checksum(configuration) != original);
}

TEST_CASE("Links can live in the caller's View") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const Kokkos::View<double*> memory("links",
                                     Field<double>::storage_size(lattice, GaugeField::shape(lattice, Group::su3)));
  GaugeField first(lattice, Group::su3, memory);
  first.set_unit();
  CHECK(first.field().storage().data() == memory.data());
  CHECK(plaquette(GaugeField(lattice, Group::su3, memory)) == 1);
  CHECK_THROWS_WITH(GaugeField(lattice, Group::su2, memory), ContainsSubstring("this field needs"));
}

TEST_CASE("Impossible lattices are refused before anything is allocated", "[mpi]") {
  CHECK(parse_extents("4x6x8") == Extents{4, 6, 8});
  for (const char* text :
       {"", "8", "8x", "8x7", "8x0", "8x-8", "8x8x8x8x8", "8,8", "8x8y", "99999999999x8", "65536x65536x65536"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(check_extents(parse_extents(text)), InputError);
  }
  CHECK_THROWS_AS(GaugeField(world_lattice({1024, 1024, 1024, 1024}), Group::su3), InputError);
  CHECK_THROWS_AS(world_lattice({4, 4}, {.grid = {3, 1}}), InputError);
  CHECK_THROWS_AS(Decomposition({2, 2}, 2), InputError);
  CHECK_THROWS_WITH(Configuration(world_lattice({4, 4}), Group::su3, 1), ContainsSubstring("need the group su2"));
}

}  // namespace tessera::test
