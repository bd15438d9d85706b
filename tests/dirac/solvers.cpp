#include "dirac/host_wilson.hpp"
#include "lattice/cases.hpp"

#include <tessera/dirac/domain_wall.hpp>
#include <tessera/dirac/shifted_solver.hpp>
#include <tessera/dirac/staggered.hpp>
#include <tessera/dirac/wilson_solver.hpp>

#include <catch2/catch_template_test_macros.hpp>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;
using solvers::PerMember, solvers::Report;

namespace {

template <int Spins>
using System = std::shared_ptr<const EvenOddSystem<Spins>>;

constexpr std::array all_methods = {Method::automatic, Method::cg,         Method::cgne, Method::cgnr,
                                    Method::bicgstab,  Method::bicgstab_l, Method::gcr,  Method::block_cg};
constexpr std::array all_precisions = {Precision::fp64, Precision::fp32, Precision::half};

GaugeField random_links(const Lattice& lattice) { return std::move(random_configuration(lattice, Group::su3).links); }

/// Calls `visit(system)` for each action.
template <class Visit>
void for_each_action(const GaugeField& links, const Visit& visit) {
  const auto named = [&](const std::string& action, const auto& system) {
    CAPTURE(action);
    visit(system);
  };
  named("wilson", wilson_system(links, {.mass = -0.5}));
  named("clover", wilson_system(links, {.mass = -0.3, .csw = 1.2}));
  named("twisted", wilson_system(links, {.mass = -0.5, .twisted_mass = 0.3}));
  named("twisted clover", wilson_system(links, {.mass = -0.3, .csw = 1.2, .twisted_mass = -0.2}));
  named("naive", staggered_system(links, {.mass = 0.4, .improvement = Improvement::none}));
  named("asqtad", staggered_system(links, {.mass = 0.4, .improvement = Improvement::asqtad, .tadpole = 0.9}));
  named("hisq", staggered_system(links, {.mass = 0.4, .naik_epsilon = -0.1}));
  for (const auto kind : {Preconditioning::symmetric, Preconditioning::asymmetric}) {
    CAPTURE(kind);
    named("shamir", domain_wall_system(links, {.mass = 0.2, .slices = 2, .m5 = 1, .preconditioning = kind}));
    named("moebius", domain_wall_system(
                         links, {.mass = 0.2, .slices = 3, .m5 = 1, .b5 = 1.5, .c5 = 0.5, .preconditioning = kind}));
  }
}

/// The largest root of a / b.
double worst_ratio(const PerMember& a, const PerMember& b, int batch) {
  double worst = 0;
  for (int m = 0; m < batch; ++m) {
    REQUIRE(std::isfinite(a[m]));
    worst = std::max(worst, std::sqrt(a[m] / b[m]));
  }
  return worst;
}

/// Solves for random sources, and checks the residual with the whole operator.
template <int Spins>
Report checked_solve(const System<Spins>& system, int batch, const SolverOptions& options, double tolerance = 1e-13) {
  CAPTURE(name_of(options.method), name_of(options.precision));
  const Batch shape(batch, system->slices());
  Fermion<double, Spins> x(system->lattice(), shape), b(system->lattice(), shape), r(system->lattice(), shape);
  for (auto* field : {&b.even, &b.odd, &x.odd}) field->randomise({1});
  const Report report = Solver<Spins>(system, batch, options).solve(x, b, {tolerance});

  system->apply(r, x);
  for (const Parity parity : {Parity::even, Parity::odd}) solvers::combine(r[parity], 1, r[parity], -1, b[parity]);
  solvers::MemberSummer summer(r.odd);
  const auto norms2 = [&](const auto& psi) { return summer.dot(psi.even, psi.even) + summer.dot(psi.odd, psi.odd); };
  const double residual = worst_ratio(norms2(r), norms2(b), batch);
  CHECK(residual <= tolerance);
  CHECK_THAT(report.true_residual, WithinAbs(residual, 0.01 * tolerance));
  return report;
}

template <int Spins>
void check_shifted_solve(const System<Spins>& system, Precision precision) {
  CAPTURE(name_of(precision));
  using Half = SpinorField<double, Spins>;
  const std::vector shifts{0.3, 0.0, 500.0};
  Half b(system->lattice(), Parity::odd, {2, system->slices()});
  const auto like_b = [&] { return b.template zeros_like<double>("tessera::test::spinors"); };
  b.randomise({1});
  std::array x{like_b(), like_b(), like_b()};
  const Report report = ShiftedSolver<Spins>(system, shifts, 2, precision).solve(x, b, {1e-12});

  const auto m = system->template schur<double>(2);
  solvers::MemberSummer summer(b);
  Half mx = like_b(), r = like_b();
  double worst = 0;
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    const bool normal = system->spectrum() != Spectrum::positive;
    m->apply(normal ? mx : r, x.at(k));
    if (normal) m->apply(r, mx, Dagger::yes);
    solvers::combine(r, 1, r, shifts[k], x.at(k));
    solvers::combine(r, 1, r, -1, b);
    worst = std::max(worst, worst_ratio(summer.dot(r, r), summer.dot(b, b), 2));
  }
  CHECK(worst <= 1e-12);
  CHECK_THAT(report.true_residual, WithinAbs(worst, 1e-14));
}

/// Counts the Views that are made while it lives, and the most bytes that they held at once.
class Allocations {
 public:
  Allocations() {
    count = held = peak = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          count += bytes > 0 ? 1 : 0;  // on a GPU, Kokkos reports an empty one for each team launch
          peak = std::max(peak, held += bytes);
        });
    Kokkos::Tools::Experimental::set_deallocate_data_callback(
        [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) { held -= bytes; });
  }
  ~Allocations() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
  }

  static inline std::int64_t count, held, peak;
};

}  // namespace

TEST_CASE("Every method solves every action to 1e-13, in every precision") {
  for_each_action(random_links(world_lattice({4, 4, 4, 4})), [](const auto& system) {
    for (const Precision precision : all_precisions) {
      for (const Method method : all_methods)
        CHECK(checked_solve(system, 2, {method, precision}).precision == precision);
      check_shifted_solve(system, precision);
    }
  });
}

TEST_CASE("Every method works on awkward extents, and across ranks", "[mpi]") {
  const GaugeField links = random_links(world_lattice(GENERATE(Extents{6, 2, 6, 4}, Extents{2, 22, 2, 6})));
  const auto clover = wilson_system(links, {.mass = 1, .csw = 1});
  for (const Method method : all_methods) checked_solve(clover, 3, {method, Precision::half}, 1e-8);
  check_shifted_solve(clover, Precision::fp32);
  const auto moebius = domain_wall_system(links, {.mass = 0.5, .slices = 3, .m5 = 0.2, .b5 = 1.5, .c5 = 0.5});
  for (const Method method : {Method::automatic, Method::block_cg}) checked_solve(moebius, 2, {method}, 1e-8);
  checked_solve(staggered_system(random_links(world_lattice({4, 6, 6, 8})), {.mass = 1}), 3, {}, 1e-8);
}

TEST_CASE("The solver reports the true residual, for sources of any size", "[mpi]") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const WilsonOptions options{-1.5};
  const std::array scales = {1.0, 1e-60, 1e60, 0.0};
  std::vector<HostFermion> sources;
  for (const double scale : scales)
    for (Matrix& spinor : sources.emplace_back(to_host(noise<double>(lattice, 1, sources.size()))))
      spinor = scale * spinor;
  const Fermion<double> b = from_host(lattice, sources);
  Fermion<double> x = noise<double>(lattice, scales.size());

  WilsonSolver solver(configuration.links, options, scales.size(), GENERATE(Precision::mixed, Precision::half));
  const Report report = solver.solve(x, b, {.tolerance = 1e-13});
  double worst = 0;
  for (int member = 0; member < 3; ++member)
    worst = std::max(
        worst,
        relative_distance(host_wilson(HostConfiguration(configuration), options, to_host(x, member)), sources[member]));
  CHECK(worst < 1e-13);
  CHECK_THAT(report.true_residual, WithinRel(worst, 0.01));
  CHECK(inner_product(to_host(x, 3), to_host(x, 3)) == 0.0);

  const std::vector<double> first = x.odd.download();
  CHECK(solver.solve(x, b, {.tolerance = 1e-13}).iterations == report.iterations);
  CHECK(x.odd.download() == first);
}

TEST_CASE("Low precisions need few more iterations than double precision") {
  const auto system = wilson_system(random_links(world_lattice({4, 4, 4, 8})), {-1.8});
  const Method method = GENERATE(Method::cgne, Method::cgnr);
  const int precise = checked_solve(system, 1, {method, Precision::fp64}).iterations;
  for (const Precision precision : {Precision::fp32, Precision::half})
    CHECK(checked_solve(system, 1, {method, precision}).iterations < 1.2 * precise);
}

TEST_CASE("Block CG takes equal, zero and dependent sources") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const WilsonOptions options{.mass = -1, .csw = 1};
  const HostFermion one = to_host(noise<double>(lattice, 1, 1)), other = to_host(noise<double>(lattice, 1, 2));
  std::vector<HostFermion> sources{one, one, HostFermion(one.size(), Matrix{4, 3}), other, other};
  for (std::size_t site = 0; site < one.size(); ++site) sources[4][site] = other[site] + Number(1, 2) * one[site];
  Fermion<double> x(lattice, sources.size());
  const SolverOptions block{Method::block_cg, GENERATE(from_range(all_precisions))};
  Solver<spins>(wilson_system(configuration.links, options), sources.size(), block)
      .solve(x, from_host(lattice, sources));
  for (const int member : {0, 1, 3, 4})
    CHECK(relative_distance(host_wilson(HostConfiguration(configuration), options, to_host(x, member)),
                            sources[member]) < 1e-10);
  CHECK(inner_product(to_host(x, 2), to_host(x, 2)) == 0.0);
}

TEST_CASE("16 bits give way to a higher precision where they cannot tell the operator from a singular one", "[mpi]") {
  // On a pure gauge, the least eigenvalue is the mass.
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  Configuration configuration(lattice, Group::su3);
  HostConfiguration host(configuration);
  host.gauge_transform(random_transformation(lattice, Group::su3));
  host.copy_to(configuration);
  const auto system = wilson_system(configuration.links, {1e-6, TimeBoundary::periodic});
  CHECK(checked_solve(system, 1, {Method::cg, Precision::half}, 1e-8).precision != Precision::half);
}

TEST_CASE("The default falls back to CG where BiCGStab fails") {
  const GaugeField links = random_links(world_lattice({4, 4, 4, 4}));
  CHECK(checked_solve(wilson_system(links, {-1}), 1, {}).method == Method::bicgstab);
  // Far beyond the critical mass, the eigenvalues surround the origin.
  CHECK(checked_solve(wilson_system(links, {-2.6}), 1, {}, 1e-6).method != Method::bicgstab);
}

TEST_CASE("A solver takes the memory that it says, and none while it solves") {
  const Lattice lattice = world_lattice({8, 8, 8, 8});
  const auto system = wilson_system(random_links(lattice), {.mass = 10, .csw = 1});
  Fermion<double> x(lattice, 3), b = noise<double>(lattice, 3);
  const SolverOptions options{GENERATE(from_range(all_methods)), GENERATE(Precision::fp64, Precision::half)};
  CAPTURE(name_of(options.method), name_of(options.precision));
  Solver<spins>(system, 3, options).solve(x, b);  // Kokkos keeps scratch memory from its first launches

  const Allocations allocations;
  Solver<spins> solver(system, 3, options);
  // Sums and padding take a little more, which does not grow with the lattice.
  const double said = Solver<spins>::bytes(*system, 3, options), for_sums = on_gpu ? 3e6 : 2.5e5;
  CHECK_THAT(Allocations::peak, WithinAbs(said, for_sums));
  const auto made = Allocations::count;
  solver.solve(x, b);
  CHECK(Allocations::count == made);
}

TEST_CASE("Each time slice is accurate for its own size, in every action") {
  // Over 20 slices, a heavy quark's propagator falls far below the rounding errors at its source.
  const Lattice lattice = world_lattice({4, 4, 4, 40});
  const GaugeField links = random_links(lattice);
  const auto check_slices = []<int Spins>(const System<Spins>& system) {
    // The second member has its source where the first is smallest.
    const Batch shape(2, system->slices());
    const std::size_t member_reals = 6 * Spins * system->slices();
    Fermion<double, Spins> x(system->lattice(), shape), b(system->lattice(), shape), dx(system->lattice(), shape);
    std::vector<double> point(b.even.download().size());
    point[0] = point[point.size() / 2 + member_reals] = 1;
    b.even.upload(point);
    Solver<Spins>(system, 2).solve(x, b);
    system->apply(dx, x);
    const auto largest_on_slice = [&](const Fermion<double, Spins>& psi, int t) {
      double largest = 0;
      for (const std::vector<double>& values : {psi.even.download(), psi.odd.download()})
        for (std::size_t i = t * point.size() / 40; i < (t + 1) * point.size() / 40; ++i)
          if (i / member_reals % 2 == 0) largest = std::max(largest, std::abs(values[i]));
      return largest;
    };
    CHECK(largest_on_slice(x, 20) < 1e-18);
    for (int t = 1; t <= 20; ++t) CHECK(largest_on_slice(dx, t) < 1e-5 * largest_on_slice(x, t - 1));
  };
  check_slices(wilson_system(links, {.mass = 10, .csw = 1}));
  check_slices(staggered_system(links, {.mass = 10, .improvement = Improvement::none}));
  check_slices(domain_wall_system(links, {.mass = 0.5, .slices = 2, .m5 = -10}));
}

TEST_CASE("A solve that fails says why", "[mpi]") {
  const Lattice lattice = world_lattice({4, 4, 4, 4});
  const GaugeField links = random_links(lattice);
  WilsonSolver solver(links, {-1});
  Fermion<double> b = noise<double>(lattice, 1), x(lattice), pair(lattice, 2);
  CHECK_THROWS_WITH(solver.solve(x, b, {.max_iterations = 3}), ContainsSubstring("did not converge in 3 iterations"));
  Fermion<double> tiny(lattice);
  solvers::combine(tiny.odd, 1e-170, b.odd, 0, b.odd);
  CHECK_THROWS_WITH(solver.solve(x, tiny), ContainsSubstring("scale it up"));
  CHECK_THROWS_WITH(solver.solve(x, b, {.tolerance = 1e-16}), ContainsSubstring("out of reach"));
  CHECK_THROWS_WITH(solver.solve(x, b, {.tolerance = 0}), ContainsSubstring("the tolerance is 0"));
  CHECK_THROWS_WITH(solver.solve(pair, b), ContainsSubstring("batches of 1"));
  CHECK_THROWS_WITH(solver.solve(b, b), ContainsSubstring("overwrite its source"));
  CHECK(solver.solve(x, b).method == Method::bicgstab);

  // Massless free quarks have a zero mode.
  WilsonSolver singular(GaugeField(lattice, Group::su3), {0, TimeBoundary::periodic});
  CHECK_THROWS_WITH(singular.solve(x, b, {.max_iterations = 2000}), ContainsSubstring("iteration"));

  ShiftedSolver<spins> shifted(wilson_system(links, {-1}), {0.1});
  CHECK_THROWS_WITH(shifted.solve({}, b.odd), ContainsSubstring("0 fields for the solutions of 1 shifts"));
  CHECK_THROWS_WITH(shifted.solve({&x.even, 1}, b.odd), ContainsSubstring("odd sites"));
  CHECK_THROWS_WITH(shifted.solve({&x.odd, 1}, b.odd, {.max_iterations = 3}),
                    ContainsSubstring("converge in 3 iterations"));
  CHECK_THROWS_WITH(ShiftedSolver<spins>(wilson_system(links, {-1}), {-50}).solve({&x.odd, 1}, b.odd),
                    ContainsSubstring("indefinite"));

  b.even.upload(std::vector<double>(b.even.download().size(), std::nan("")));
  CHECK_THROWS_WITH(solver.solve(x, b), ContainsSubstring("not finite"));
}

}  // namespace tessera::test
