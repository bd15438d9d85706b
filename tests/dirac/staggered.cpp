#include "dirac/host_staggered.hpp"
#include "lattice/cases.hpp"

#include <tessera/dirac/fattening.hpp>
#include <tessera/dirac/solver.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <numbers>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;

namespace {

using Whole = StaggeredFermion<double>;

constexpr auto antiperiodic = TimeBoundary::antiperiodic;
constexpr std::array<StaggeredOptions, 3> actions{{{0.3, antiperiodic, Improvement::none},
                                                   {0.3, antiperiodic, Improvement::asqtad, 0, 0.87},
                                                   {0.3, antiperiodic, Improvement::hisq, -0.2}}};

template <class Storage>
constexpr double rounding = std::is_same_v<Storage, double> ? 1e-13 : (std::is_same_v<Storage, float> ? 1e-6 : 2e-4);

/// Matrices of 3 rows, from the reals of a field with `each` of them a site.
std::vector<Matrix> matrices(const std::vector<double>& reals, int columns, int each = 1, int which = 0) {
  std::vector<Matrix> result(reals.size() / (6 * columns * each), Matrix{3, columns});
  for (std::size_t x = 0; x < result.size(); ++x)
    for (std::size_t i = (x * each + which) * 6 * columns; Number& z : result[x].entries)
      z = {reals[i], reals[i + 1]}, i += 2;
  return result;
}

std::vector<double> own_reals(const Lattice& lattice, const std::vector<Matrix>& all, Parity parity = Parity::both) {
  std::vector<double> reals;
  for (const Matrix& matrix : all)
    for (const Number z : matrix.entries) reals.insert(reals.end(), {z.real(), z.imag()});
  return own_part(lattice, reals, parity);
}

HostColours on_host(const Whole& chi, int member = 0) {
  std::vector<double> reals = gather(chi.even.field(), Parity::even);
  std::ranges::transform(reals, gather(chi.odd.field(), Parity::odd), reals.begin(), std::plus());
  return matrices(reals, 1, chi.even.batch(), member);
}

Whole on_device(const Lattice& lattice, const HostColours& host) {
  Whole chi(lattice);
  for (const Parity parity : {Parity::even, Parity::odd}) chi[parity].upload(own_reals(lattice, host, parity));
  return chi;
}

/// |a - b| / |b|
double distance(const std::vector<Matrix>& a, const std::vector<Matrix>& b) {
  double difference = 0, size = 0;
  for (std::size_t x = 0; x < a.size(); ++x) difference += norm2(a[x] + -1.0 * b[x]), size += norm2(b[x]);
  return std::sqrt(difference / size);
}

/// The largest such distance among the members.
template <class Storage>
double distance(const StaggeredField<Storage>& a, const StaggeredField<Storage>& b) {
  auto difference = a.template zeros_like<Storage>("test");
  solvers::combine(difference, 1, a, -1, b);
  solvers::MemberSummer summer(a);
  const auto errors = summer.dot(difference, difference), sizes = summer.dot(b, b);
  double largest = 0;
  for (int k = 0; k < a.batch(); ++k)
    if (const double relative = std::sqrt(errors[k] / sizes[k]); !(relative <= largest)) largest = relative;
  return largest;
}

template <class Storage = double>
StaggeredFermion<Storage> noise(const Lattice& lattice, int batch = 1, std::uint64_t seed = 1) {
  StaggeredFermion<Storage> chi(lattice, batch);
  chi.even.randomise({seed});
  chi.odd.randomise({seed});
  return chi;
}

template <class Storage>
Whole applied(const StaggeredOperator<Storage>& dirac, const StaggeredFermion<Storage>& chi,
              Dagger dagger = Dagger::no) {
  StaggeredFermion<Storage> result(dirac.lattice(), chi.even.batch());
  dirac.apply(result, chi, dagger);
  Whole widened(dirac.lattice(), chi.even.batch());
  for (const Parity parity : {Parity::even, Parity::odd}) solvers::copy(widened[parity], result[parity]);
  return widened;
}

}  // namespace

TEST_CASE("Staggered operators match the sum over paths, in all precisions", "[mpi]") {
  // Full and idle lanes, overhangs, boxes that a long link wraps around twice, and an interior 3 sites from the ghosts.
  const auto [extents, batch] = GENERATE(table<Extents, int>({{{4, 4, 4, 8}, 1},
                                                              {{6, 2, 6, 6}, 3},
                                                              {{12, 4, 2, 2}, 12},
                                                              {{2, 2, 2, 26}, 4},
                                                              {{22, 2, 2, 10}, 1},
                                                              {{8, 2, 2, 32}, 2}}));
  StaggeredOptions options = GENERATE(from_range(actions));
  if (options.improvement == Improvement::asqtad && batch != 12) return;  // it has the kernels of HISQ
  const HostStaggered host(HostConfiguration(random_configuration(world_lattice(extents), Group::su3)), options);
  for (const bool self_exchange : {false, true}) {
    const Lattice lattice = world_lattice(extents, {.self_exchange = self_exchange});
    const Configuration configuration = random_configuration(lattice, Group::su3);
    const Whole chi = noise(lattice, batch);
    for (const TimeBoundary boundary : {TimeBoundary::periodic, antiperiodic}) {
      CAPTURE(extents, options.improvement, self_exchange, boundary);
      options.time_boundary = boundary;
      const StaggeredOperator<double> dirac(configuration.links, options);
      const Whole result = applied(dirac, chi),
                  single = applied(StaggeredOperator<float>(dirac), noise<float>(lattice, batch)),
                  half = applied(StaggeredOperator<Fixed16>(dirac), noise<Fixed16>(lattice, batch));
      for (int member = 0; member < batch; ++member) {
        const HostColours expected = host.apply(options.mass, boundary, on_host(chi, member));
        CHECK(distance(on_host(result, member), expected) < rounding<double>);
        CHECK(distance(on_host(single, member), expected) < rounding<float>);
        CHECK(distance(on_host(half, member), expected) < rounding<Fixed16>);
      }
    }
  }
}

TEST_CASE("Staggered operators are gauge covariant", "[mpi]") {
  const StaggeredOptions options = GENERATE(from_range(actions));
  const Lattice lattice = world_lattice({6, 4, 2, 10});
  Configuration configuration = random_configuration(lattice, Group::su3);
  const std::vector<Matrix> g = random_transformation(lattice, Group::su3);
  const auto transformed = [&](const Whole& chi) {
    HostColours host = on_host(chi);
    std::ranges::transform(g, host, host.begin(), std::multiplies());
    return host;
  };
  const Whole chi = noise(lattice), before = applied(StaggeredOperator<double>(configuration.links, options), chi);
  HostConfiguration host(configuration);
  host.gauge_transform(g);
  host.copy_to(configuration);
  const StaggeredOperator<double> dirac(configuration.links, options);
  CHECK(distance(on_host(applied(dirac, on_device(lattice, transformed(chi)))), transformed(before)) < 1e-13);
}

TEST_CASE("A plane wave has the free staggered eigenvalue", "[mpi]") {
  StaggeredOptions options = GENERATE(from_range(actions));
  options.tadpole = 1;
  const Sites sites{{8, 6, 4, 10}};
  const Lattice lattice = world_lattice(sites.extents);
  const double naik = options.improvement == Improvement::none ? 0 : (1 + options.naik_epsilon) / 24;
  const std::array<double, 4> turns{1, 2, 1, 1.5};
  HostColours wave(sites.count(), Matrix{3, 1, {1, {0, 2}, -1}});
  double eigenvalue = options.mass * options.mass;
  for (int mu = 0; mu < 4; ++mu) {
    const double p = 2 * std::numbers::pi * turns.at(mu) / sites.extents[mu];
    eigenvalue += std::pow((1 + 3 * naik) * std::sin(p) - naik * std::sin(3 * p), 2);
    for (int x = 0; x < sites.count(); ++x) wave[x] = std::polar(1.0, p * sites.coordinate(x, mu)) * wave[x];
  }
  const StaggeredOperator<double> dirac(GaugeField(lattice, Group::su3), options);
  Whole chi = on_device(lattice, wave), schur(lattice);
  const Whole normal = applied(dirac, applied(dirac, chi), Dagger::yes);
  dirac.apply_schur(schur.odd, chi.odd, schur.even);
  solvers::combine(chi.odd, eigenvalue, chi.odd, 0, chi.odd);
  CHECK(distance(normal.odd, chi.odd) < 1e-14);
  CHECK(distance(schur.odd, chi.odd) < 1e-14);
}

TEMPLATE_TEST_CASE("The staggered hop is anti-Hermitian, and fuses a solver's step", "[mpi]", double, float, Fixed16) {
  const auto [extents, batch] =
      GENERATE(table<Extents, int>({{{8, 2, 2, 32}, 1}, {{6, 2, 6, 6}, 12}, {{22, 2, 2, 10}, 5}}));
  const StaggeredOptions options = GENERATE(actions[0], actions[2]);
  CAPTURE(extents, options.improvement);
  const Lattice lattice = world_lattice(extents);
  const StaggeredOperator<TestType> dirac(random_configuration(lattice, Group::su3).links, options);
  const auto chi = noise<TestType>(lattice, batch, 1);
  auto hopped = noise<TestType>(lattice, batch);
  dirac.hop(hopped.even, chi.odd);
  dirac.hop(hopped.odd, hopped.even);
  solvers::MemberSummer summer(chi.odd);
  const auto there = summer.dot(hopped.even, hopped.even), back = summer.dot(chi.odd, hopped.odd);
  for (int k = 0; k < batch; ++k) CHECK_THAT(back[k], WithinRel(-there[k], rounding<TestType> / 10));

  // The first three rows get the sums; the others are rr, pq and the goal of a step of length 1/2.
  const Kokkos::View<solvers::PerMember*, PinnedMemory> rows("test", 6);
  for (int k = 0; k < batch; ++k) rows[3][k] = 1, rows[4][k] = 2;
  auto fused = noise<TestType>(lattice, batch, 2), expected = noise<TestType>(lattice, batch, 2);
  StaggeredFermion<RealOf<TestType>> solution(lattice, batch), step(lattice, batch);
  Destination to(fused.odd);
  to.summer = &summer, to.sums = rows.data(), to.partner = &chi.odd;
  to.solution = &solution.odd, to.direction = &chi.odd, to.alpha = {rows[3].values, rows[4].values, rows[5].values};
  dirac.apply_schur(to, chi.odd, fused.even);

  dirac.apply_schur(hopped.odd, chi.odd, hopped.even);
  solvers::combine(expected.odd, 1, expected.odd, -0.5, hopped.odd);
  CHECK(distance(fused.odd, expected.odd) < rounding<TestType>);
  solvers::copy(step.odd, chi.odd);
  solvers::combine(step.odd, 0.5, step.odd, 0, step.odd);
  CHECK(distance(solution.odd, step.odd) < rounding<TestType>);
  const auto norms = summer.dot(expected.odd, expected.odd), products = summer.dot(chi.odd, expected.odd);
  for (int k = 0; k < batch; ++k) {
    CHECK_THAT(rows[0][k], WithinRel(norms[k], rounding<TestType>));
    CHECK_THAT(rows[1][k], WithinAbs(products[k], rounding<TestType> * norms[k]));
  }
}

TEST_CASE("A staggered system corrects by the Schur complement, for masses that share their links", "[mpi]") {
  const Lattice lattice = world_lattice({6, 4, 2, 10});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const StaggeredOperator<double> heavy(hisq_links(configuration.links), 1, antiperiodic);
  const auto system = staggered_system(heavy.with_mass(0.05));
  const Whole b = noise(lattice, 2);
  Whole x = noise(lattice, 2, 2), y = noise(lattice, 2, 3), expected(lattice, 2), r(lattice, 2);
  system->start(x, b);
  system->residual(r.odd, x, b);
  system->schur<double>(2)->apply(expected.odd, y.odd);
  solvers::combine(expected.odd, 1, r.odd, -1, expected.odd);
  system->correct(x, y.odd);
  system->residual(r.odd, x, b);
  CHECK(distance(r.odd, expected.odd) < 1e-14);

  Whole image = applied(StaggeredOperator<double>(configuration.links, {0.05}), x);
  CHECK(distance(image.even, b.even) < 1e-14);
  solvers::combine(image.odd, 1, b.odd, -1, image.odd);
  CHECK(distance(image.odd, r.odd) < 1e-14);
}

TEST_CASE("A light staggered quark reaches a true residual of 1e-13") {
  const Lattice lattice = world_lattice({4, 2, 2, 8});
  const StaggeredOperator<double> dirac(random_configuration(lattice, Group::su3).links, {1e-4});
  const Whole b = noise(lattice);
  Whole x(lattice);
  Solver<1>(staggered_system(dirac)).solve(x, b, {1e-13});
  CHECK(distance(on_host(applied(dirac, x)), on_host(b)) < 1.1e-13);
}

TEST_CASE("The projection to U(3) survives singular links") {
  const auto values = GENERATE(table<double, double, double>({{2, 1, 0.5},
                                                              {1, 1, 1},
                                                              {1, 1 - 1e-9, 1e-7},
                                                              {1e-8, 1, 1e-8},
                                                              {1, 1e-15, 0.3},
                                                              {0, 1, 1},
                                                              {0, 0, 3},
                                                              {0, 0, 0},
                                                              {1e-30, 2e-30, 3e-30},
                                                              {1e30, 1e10, 1}}));
  const auto [a, b, c] = values;
  CAPTURE(a, b, c);
  const Lattice lattice = world_lattice({4, 2, 2, 6});
  const HostLinks u = HostConfiguration(random_configuration(lattice, Group::su3)).u;
  // V = left diag(a, b, c) right, whose factor is left right. Unit matrices leave exact zeros in rows or columns.
  std::vector<Matrix> v, expected;
  for (const auto& site : u) {
    for (const Matrix& left : {Number(0.6, 0.8) * site[0], identity(3)}) {
      for (const Matrix& right : {site[1], identity(3)}) {
        v.push_back(left * Matrix{3, 3, {a, 0, 0, 0, b, 0, 0, 0, c}} * right);
        expected.push_back(left * right);
      }
    }
  }
  LinkMatrices links(lattice, "test");
  links.upload(own_reals(lattice, v));
  project_to_u3(links);
  const std::vector<Matrix> w = matrices(gather(links), 3);

  double defect = 0, excess = 0;
  for (std::size_t i = 0; i < w.size(); ++i) {
    defect += norm2(dagger(w[i]) * w[i] + -1.0 * identity(3));
    excess += std::abs(trace(dagger(w[i]) * v[i]) - (a + b + c));  // zero only for a nearest unitary matrix
  }
  CHECK(std::sqrt(defect / w.size()) < 3e-15);
  CHECK(excess / w.size() <= 3e-15 * (a + b + c));
  CHECK(distance(w, expected) * std::min({a, b, c}) <= 2e-15 * std::max({a, b, c}));
}

TEST_CASE("Bad input to staggered operators is named") {
  const Lattice lattice = world_lattice({4, 2, 2, 4});
  const GaugeField links(lattice, Group::su3);
  const auto [options, cause] = GENERATE(
      table<StaggeredOptions, std::string>({{{0}, "mass is 0"},
                                            {{std::nan("")}, "mass is nan"},
                                            {{1, antiperiodic, Improvement::hisq, -1}, "epsilon is -1"},
                                            {{1, antiperiodic, Improvement::asqtad, 0, 0}, "tadpole factor is 0"},
                                            {{1, antiperiodic, Improvement::none, -0.1}, "only HISQ"},
                                            {{1, antiperiodic, Improvement::hisq, 0, 0.9}, "only asqtad"}}));
  CHECK_THROWS_WITH(staggered_system(links, options), ContainsSubstring(cause));
  CHECK_THROWS_WITH(hisq_links(GaugeField(lattice, Group::su2)), ContainsSubstring("not su2"));

  ImprovedLinks smeared = hisq_links(links);
  smeared.naik_weight *= 2;
  CHECK_THROWS_WITH(StaggeredOperator<double>(smeared, 1, antiperiodic), ContainsSubstring("unitary"));

  const StaggeredOperator<double> dirac(links, {1});
  Whole one(lattice), two(lattice, 2);
  CHECK_THROWS_WITH(dirac.with_mass(-1), ContainsSubstring("mass is -1"));
  CHECK_THROWS_WITH(dirac.hop(one.even, one.even), ContainsSubstring("parity"));
  CHECK_THROWS_WITH(dirac.hop(one.even, two.odd), ContainsSubstring("batch"));
  CHECK_THROWS_WITH(dirac.apply(one, one), ContainsSubstring("the field that it reads"));
}

}  // namespace tessera::test
