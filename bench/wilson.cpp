#include "harness.hpp"

#include <tessera/dirac/domain_wall.hpp>

#include <fmt/format.h>

namespace tessera::bench {
namespace {

using namespace dirac;

constexpr double hop_flops = 1320, clover_flops = 504;

template <class Storage, int Numbers, lattice::Scaling How = lattice::Scaling::by_element>
constexpr double bytes_of = sizeof(RealOf<Storage>) * lattice::StoredView<Storage, Numbers, How>::stored_reals;
template <class Storage>
constexpr double spinor_bytes = bytes_of<Storage, spinor_reals>;
template <class Storage>
constexpr double hop_link_bytes = 8 * bytes_of<Storage, 12, lattice::Scaling::unit>;

lattice::GaugeField random_links(const lattice::Lattice& lattice) {
  lattice::GaugeField links(lattice, lattice::Group::su3);
  links.randomise({1});
  return links;
}

/// Times `apply(out, in, dagger)`, whose cost is given for a site of one parity, and holds it against its adjoint.
/// Returns |out|^2 / |in|^2 of the first member.
template <class Storage, class Apply>
double time_operator(Run& run, const lattice::Lattice& lattice, Parity to, const Batch& batch, Cost cost,
                     const Apply& apply) {
  SpinorField<Storage> in(lattice, Parity::odd, batch), out(lattice, to, batch), back(lattice, Parity::odd, batch);
  in.randomise({2});
  const double sites = 0.5 * static_cast<double>(lattice.volume());
  run.time({sites * cost.bytes, sites * cost.flops}, [&] { apply(out, in, Dagger::no); });

  apply(back, out, Dagger::yes);
  solvers::MemberSummer summer(in);
  const auto out2 = summer.dot(out, out), round_trip = summer.dot(in, back);
  for (int k = 0; k < batch.members; ++k)
    run.check(std::abs(round_trip[k] / out2[k] - 1) < 100 * std::numeric_limits<RealOf<Storage>>::epsilon(),
              "<x, M^dagger M x> is not |M x|^2");
  return out2[0] / summer.dot(in, in)[0];
}

template <class Storage>
void time_hop(Run& run, const lattice::Lattice& lattice, int sources) {
  const WilsonOperator<Storage> wilson(random_links(lattice), {0});
  const Cost cost{hop_link_bytes<Storage> + 2 * spinor_bytes<Storage> * sources, sources * hop_flops};
  const double growth = time_operator<Storage>(
      run, lattice, Parity::even, sources, cost,
      [&](SpinorField<Storage>& out, const SpinorField<Storage>& in, Dagger dagger) { wilson.hop(out, in, dagger); });
  run.check(std::abs(growth / 16 - 1) < 0.02, "eight random hops do not multiply |x|^2 by 16");
}

/// `extra` is what the site terms add to the two hops.
template <class Storage, class Dirac>
void time_schur(Run& run, const Dirac& dirac, const Batch& batch, double diagonal, Cost extra) {
  SpinorField<Storage> scratch(dirac.lattice(), Parity::even, batch);
  const Cost cost{2 * hop_link_bytes<Storage> + 5 * spinor_bytes<Storage> * batch.spinors() + extra.bytes,
                  batch.spinors() * (2 * hop_flops + extra.flops)};
  const double growth = time_operator<Storage>(run, dirac.lattice(), Parity::odd, batch, cost,
                                               [&](SpinorField<Storage>& out, const SpinorField<Storage>& in,
                                                   Dagger dagger) { dirac.apply_schur(out, in, scratch, dagger); });
  run.check(std::abs(std::sqrt(growth) / diagonal - 1) < 0.3,
            "on random links the Schur complement is not near its diagonal");
}

template <class Storage>
void time_clover(Run& run, const lattice::Lattice& lattice, int sources) {
  time_schur<Storage>(run, WilsonOperator<Storage>(random_links(lattice), {.mass = 0, .csw = 1}), sources, 1,
                      {bytes_of<Storage, clover_reals> + bytes_of<Storage, clover_inverse_reals>, 2 * clover_flops});
}

template <class Storage>
void time_mobius(Run& run, const lattice::Lattice& lattice, int slices) {
  const DomainWallOptions options{.mass = 0.01, .slices = slices, .b5 = 1.5, .c5 = 0.5};
  time_schur<Storage>(run, DomainWallOperator<Storage>(random_links(lattice), options), {1, slices},
                      4 - options.m5 + 1 / options.b5, {0, 4.0 * spinor_reals * slices});
}

void time_clover_setup(Run& run, const lattice::Lattice& lattice, int /*sources*/) {
  const lattice::GaugeField links = random_links(lattice);
  const auto sites = static_cast<double>(lattice.volume());
  std::optional<WilsonOperator<double>> clover;
  run.time({sites * sizeof(double) * (48 + clover_reals + 0.5 * clover_inverse_reals), sites * 15'000},
           [&] { clover.emplace(links, WilsonOptions{.mass = 0, .csw = 1}); });
  run.check(clover && std::abs(trace_log(*clover, Parity::both) / (12 * sites) - std::log(4)) < 0.05,
            "the eigenvalues of the site term are not near 4 + mass");
}

}  // namespace

void add_wilson(Suite& suite) {
  const auto add = [&](const std::string& name, void (*body)(Run&, const lattice::Lattice&, int),
                       const std::vector<int>& counts = {1, 12}) {
    for (const int extent : {8, 16, 18, 24, 32})
      for (const int count : counts)
        suite.add(fmt::format("{}/{}/{}", name, extent, count), [=, world = suite.world()](Run& run) {
          body(run, lattice::Lattice(Execution(), world, lattice::Extents(4, extent)), count);
        });
  };
  const auto add_precision = [&]<class Storage>(const std::string& precision, Storage /*storage*/) {
    add("wilson/hop/" + precision, time_hop<Storage>, {1, 4, 12});
    add("clover/schur/" + precision, time_clover<Storage>);
    add("mobius/schur/" + precision, time_mobius<Storage>, {8, 12, 24});
  };
  add_precision("fp64", double{});
  add_precision("fp32", float{});
  add_precision("half", Fixed16{});
  add("clover/setup", time_clover_setup, {1});
}

}  // namespace tessera::bench
