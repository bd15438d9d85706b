#include "harness.hpp"

#include <tessera/dirac/wilson_solver.hpp>
#include <tessera/lattice/sweeps.hpp>

#include <fmt/format.h>

namespace tessera::bench {
namespace {

using namespace dirac;

constexpr double hop_flops = 1320, hop_link_reals = 8 * 12;

template <class Real>
void time_hop(Run& run, const lattice::Lattice& lattice, int sources) {
  lattice::GaugeField links(lattice, lattice::Group::su3);
  links.randomise({1});
  const WilsonOperator<Real> wilson(links, {0});
  SpinorField<Real> in(lattice, Parity::odd, sources), out(lattice, Parity::even, sources),
      back(lattice, Parity::odd, sources);
  in.randomise({2});
  const double sites = 0.5 * static_cast<double>(lattice.volume());
  run.time({sites * sizeof(Real) * (hop_link_reals + 2 * spinor_reals * sources), sites * sources * hop_flops},
           [&] { wilson.hop(out, in); });

  wilson.hop(back, out, Dagger::yes);
  solvers::MemberSummer summer(in);
  const auto in2 = summer.dot(in, in), out2 = summer.dot(out, out), round_trip = summer.dot(in, back);
  for (int k = 0; k < sources; ++k) {
    run.check(std::abs(round_trip[k] / out2[k] - 1) < 100 * std::numeric_limits<Real>::epsilon(),
              "<x, H^dagger H x> is not |H x|^2");
    run.check(std::abs(out2[k] / in2[k] / 16 - 1) < 0.02, "eight random hops do not multiply |x|^2 by 16");
  }
}

/// A whole solve, on links of beta = 6.0 and at a pion mass of about 0.4 in lattice units.
void time_solve(Run& run, const lattice::Lattice& lattice, int sources) {
  lattice::Configuration fields(lattice, lattice::Group::su3);
  const lattice::Action action(lattice, {6.0});
  for (std::uint32_t sweep = 0; sweep < 30; ++sweep) heatbath(fields, action, {1, sweep});
  WilsonSolver solver(fields.links, {-0.75}, sources);
  Fermion<double> x(lattice, sources), b(lattice, sources);
  b.even.randomise({2});
  b.odd.randomise({2});
  solvers::Report report = solver.solve(x, b);
  // An iteration has four hops, two of them with an addend, and ten passes of vector algebra.
  const double sites = 0.5 * static_cast<double>(lattice.volume()) * report.iterations;
  run.time({sites * sizeof(float) * (4 * hop_link_reals + 20 * spinor_reals * sources),
            sites * sources * (4 * hop_flops + 14 * spinor_reals)},
           [&] { report = solver.solve(x, b); });
  run.report("solver_iterations", report.iterations);
  run.check(report.true_residual <= 1e-10, "the residual is over the tolerance");
}

}  // namespace

void add_wilson(Suite& suite) {
  const auto add = [&](const std::string& name, void (*body)(Run&, const lattice::Lattice&, int)) {
    for (const int extent : {8, 16, 18, 24, 32})
      for (const int sources : {1, 12})
        suite.add(fmt::format("{}/{}/{}", name, extent, sources), [=, world = suite.world()](Run& run) {
          body(run, lattice::Lattice(Execution(), world, lattice::Extents(4, extent)), sources);
        });
  };
  add("wilson/hop/fp64", time_hop<double>);
  add("wilson/hop/fp32", time_hop<float>);
  add("wilson/solve", time_solve);
}

}  // namespace tessera::bench
