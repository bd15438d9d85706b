#include "harness.hpp"

#include <tessera/dirac/fattening.hpp>
#include <tessera/dirac/staggered.hpp>

#include <fmt/format.h>

namespace tessera::bench {
namespace {

using namespace dirac;

lattice::GaugeField random_links(const lattice::Lattice& lattice) {
  lattice::GaugeField links(lattice, lattice::Group::su3);
  links.randomise({1});
  return links;
}

template <class Storage, Improvement Action>
void time_hop(Run& run, const lattice::Lattice& lattice, int sources) {
  const StaggeredOperator<double> precise(random_links(lattice), {.mass = 1, .improvement = Action});
  const StaggeredOperator<Storage> dirac(precise);  // NOLINT(performance-unnecessary-copy-initialization)
  StaggeredFermion<Storage> chi(lattice, sources);
  chi.odd.randomise({2});
  constexpr bool improved = Action != Improvement::none, fixed = std::is_same_v<Storage, Fixed16>;
  constexpr double number_bytes = fixed ? 2 : sizeof(Storage), site_bytes = 6 * number_bytes + (fixed ? 4 : 0);
  const double sites = 0.5 * static_cast<double>(lattice.volume());
  run.time({sites * (8 * (improved ? 30 : 12) * number_bytes + 2 * site_bytes * sources),
            sites * sources * (improved ? 1146 : 570)},
           [&] { dirac.hop(chi.even, chi.odd); });

  StaggeredFermion<double> given(lattice, sources), back(lattice, sources);
  solvers::copy(given.even, chi.even);
  solvers::copy(given.odd, chi.odd);
  precise.hop(back.odd, given.even);
  solvers::MemberSummer summer(given.odd);
  const auto there = summer.dot(given.even, given.even), round_trip = summer.dot(given.odd, back.odd);
  for (int k = 0; k < sources; ++k)
    run.check(std::abs(round_trip[k] / there[k] + 1) < (std::is_same_v<Storage, double> ? 1e-12 : 1e-5),
              "<x, H H x> is not -|H x|^2");
}

/// Both levels of smearing, the projection and the long links. The floor reads the thin links and writes the results;
/// the flops are those of 2 x 48 staples and 8 more products.
void time_links(Run& run, const lattice::Lattice& lattice, int /*sources*/) {
  const lattice::GaugeField links = random_links(lattice);
  ImprovedLinks smeared = hisq_links(links);
  const auto sites = static_cast<double>(lattice.volume());
  run.time({sites * 4 * (12 + 2 * 18) * sizeof(double), sites * (2 * 48 * 4 + 8) * 198},
           [&] { smeared = hisq_links(links); });
  double squares = 0;
  for (const double real : smeared.naik.download()) squares += real * real;
  run.check(std::abs(lattice.communicator().all_reduce(squares, MPI_SUM) * 24 * 24 / (12 * sites) - 1) < 1e-8,
            "the long links are not unitary");
}

}  // namespace

void add_staggered(Suite& suite) {
  const auto add = [&](const std::string& pattern, void (*body)(Run&, const lattice::Lattice&, int),
                       std::initializer_list<int> batches) {
    for (const int extent : {8, 16, 18, 24, 32})
      for (const int sources : batches)
        suite.add(fmt::format(fmt::runtime(pattern), extent, sources), [=, world = suite.world()](Run& run) {
          body(run, lattice::Lattice(Execution(), world, lattice::Extents(4, extent)), sources);
        });
  };
  add("hisq/hop/fp64/{}/{}", time_hop<double, Improvement::hisq>, {1, 3, 12});
  add("hisq/hop/fp32/{}/{}", time_hop<float, Improvement::hisq>, {1, 3, 12});
  add("hisq/hop/half/{}/{}", time_hop<Fixed16, Improvement::hisq>, {1, 3, 12});
  add("staggered/hop/fp32/{}/{}", time_hop<float, Improvement::none>, {1, 12});
  add("hisq/links/{}", time_links, {1});
}

}  // namespace tessera::bench
