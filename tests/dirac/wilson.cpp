#include "dirac/host_wilson.hpp"
#include "dirac/schur_checks.hpp"

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::GaugeField, lattice::Group, lattice::Lattice;

namespace {

std::vector<WilsonOptions> actions() {
  return {{-0.3, TimeBoundary::periodic},
          {.mass = -0.3, .csw = 1.3},
          {.mass = 0.1, .twisted_mass = 0.4},
          {.mass = -0.2, .csw = 1.7, .twisted_mass = -0.3}};
}

WilsonOptions adjoint_flavour(WilsonOptions options) {
  options.twisted_mass *= -1;
  return options;
}

/// By Gaussian elimination with pivoting.
double log_determinant(Matrix a) {
  double sum = 0;
  for (int k = 0; k < a.rows; ++k) {
    int pivot = k;
    for (int row = k; row < a.rows; ++row) pivot = std::abs(a(row, k)) > std::abs(a(pivot, k)) ? row : pivot;
    for (int column = 0; column < a.rows; ++column) std::swap(a(k, column), a(pivot, column));
    sum += std::log(std::abs(a(k, k)));
    for (int row = k + 1; row < a.rows; ++row)
      for (int column = a.rows - 1; column >= k; --column) a(row, column) -= a(row, k) / a(k, k) * a(k, column);
  }
  return sum;
}

template <class Storage>
void check_against_host(const Configuration& configuration, const WilsonOptions& options, int batch,
                        const HostFermion& expected, const HostFermion& expected_adjoint) {
  const WilsonOperator<Storage> wilson(configuration.links, options);
  const Fermion<Storage> in = noise<Storage>(configuration.lattice(), batch);
  Fermion<Storage> out(configuration.lattice(), batch);
  wilson.apply(out, in);
  CHECK(relative_distance(to_host(out, batch - 1), expected) < 4 * rounding<Storage>);
  wilson.apply(out, in, Dagger::yes);
  CHECK(relative_distance(to_host(out), expected_adjoint) < 4 * rounding<Storage>);
}

}  // namespace

TEST_CASE("Wilson-like operators and their adjoints match the plain formula in each precision", "[mpi]") {
  const auto [extents, batch, self_exchange] = GENERATE(table<Extents, int, bool>({{{4, 4, 4, 8}, 1, false},
                                                                                   {{6, 2, 6, 10}, 3, true},
                                                                                   {{12, 4, 2, 2}, 12, false},
                                                                                   {{6, 6, 6, 2}, 7, false},
                                                                                   {{4, 2, 4, 6}, 12, true},
                                                                                   {{22, 2, 2, 22}, 2, false}}));
  const WilsonOptions options = GENERATE(from_range(actions()));
  CAPTURE(extents, self_exchange, options.csw, options.twisted_mass);
  const Lattice lattice = world_lattice(extents, {.self_exchange = self_exchange});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const HostConfiguration host(configuration);
  const Fermion<double> in = noise<double>(lattice, batch);
  const HostFermion expected = host_wilson(host, options, to_host(in, batch - 1));
  const HostFermion adjoint = times_gamma5(host_wilson(host, adjoint_flavour(options), times_gamma5(to_host(in))));
  check_against_host<double>(configuration, options, batch, expected, adjoint);
  check_against_host<float>(configuration, options, batch, expected, adjoint);
  check_against_host<Fixed16>(configuration, options, batch, expected, adjoint);

  const auto system = wilson_system(configuration.links, options);
  check_reduction(*system, batch);
  check_schur<double>(*system, batch, 4 * rounding<double>);
  check_schur<float>(*system, batch, 4 * rounding<float>);
  check_schur<Fixed16>(*system, batch, 4 * rounding<Fixed16>);
}

TEST_CASE("Wilson-like operators are gauge covariant and gamma_5-Hermitian", "[mpi]") {
  const Lattice lattice = world_lattice({4, 6, 2, 8});
  const WilsonOptions options = GENERATE(from_range(actions()));
  Configuration configuration = random_configuration(lattice, Group::su3);
  const auto apply = [&](const WilsonOptions& flavour, const HostFermion& psi) {
    Fermion<double> out(lattice);
    WilsonOperator<double>(configuration.links, flavour).apply(out, from_host(lattice, {psi}));
    return to_host(out);
  };
  HostFermion psi = to_host(noise<double>(lattice, 1)), d_psi = apply(options, psi);
  const HostFermion chi = to_host(noise<double>(lattice, 1, 2));
  const Number forward = inner_product(chi, times_gamma5(d_psi));
  CHECK(std::abs(forward - inner_product(times_gamma5(apply(adjoint_flavour(options), chi)), psi)) <
        1e-12 * std::abs(forward));

  const std::vector<Matrix> g = random_transformation(lattice, Group::su3);
  HostConfiguration host(configuration);
  host.gauge_transform(g);
  host.copy_to(configuration);
  for (HostFermion* field : {&psi, &d_psi})
    for (std::size_t x = 0; x < g.size(); ++x) (*field)[x] = rotated(g[x], (*field)[x]);
  CHECK(relative_distance(apply(options, psi), d_psi) < 1e-14);
}

TEST_CASE("On unit links, Wilson-like operators multiply plane waves", "[mpi]") {
  const Lattice lattice = world_lattice({6, 4, 2, 10});
  const WilsonOptions options = GENERATE(from_range(actions()));
  const PlaneWave wave({lattice.extents()}, options.time_boundary);
  const Matrix factor = wave.wilson_factor(options.mass) + Number(0, options.twisted_mass) * gamma5_matrix();
  HostFermion expected = wave.psi;
  for (Matrix& spinor : expected) spinor = factor * spinor;
  Fermion<double> out(lattice);
  WilsonOperator<double>(GaugeField(lattice, Group::su3), options).apply(out, from_host(lattice, {wave.psi}));
  CHECK(relative_distance(to_host(out), expected) < 1e-14);
}

TEST_CASE("The trace-log and the inverse hold where the clover term is indefinite", "[mpi]") {
  const Lattice lattice = world_lattice({6, 2, 2, 4});
  const WilsonOptions options =
      GENERATE(WilsonOptions{.mass = -3, .csw = 3}, WilsonOptions{.mass = 1, .twisted_mass = 2},
               WilsonOptions{.mass = -3, .csw = 3, .twisted_mass = 0.5});
  const Configuration configuration = random_configuration(lattice, Group::su3);
  const HostConfiguration host(configuration);
  std::array<double, 2> expected{};
  for (int x = 0; x < host.sites.count(); ++x) {
    Matrix a{12, 12};
    for (int column = 0; column < 12; ++column) {
      Matrix unit{4, 3};
      unit.entries[column] = 1;
      const Matrix image = host_site_term(host, options, x, unit);
      for (int row = 0; row < 12; ++row) a(row, column) = image.entries[row];
    }
    expected.at(host.sites.parity(x)) += log_determinant(a);
  }
  const WilsonOperator<double> wilson(configuration.links, options);
  CHECK_THAT(trace_log(wilson, Parity::even), WithinAbs(expected[0], 1e-9));
  CHECK_THAT(trace_log(wilson, Parity::odd), WithinAbs(expected[1], 1e-9));
  CHECK_THAT(trace_log(wilson, Parity::both), WithinAbs(expected[0] + expected[1], 1e-9));

  Fermion<double> x(lattice), dx(lattice);
  const Fermion<double> b = noise<double>(lattice, 1);
  wilson_system(configuration.links, options)->start(x, b);
  wilson.apply(dx, x);
  CHECK(worst_distance(dx.even, b.even) < 1e-12);
}

TEST_CASE("Wilson-like operators name what is wrong with their arguments") {
  const Lattice lattice = world_lattice({2, 2, 2, 4});
  const GaugeField links(lattice, Group::su3);
  using Wilson = WilsonOperator<double>;
  CHECK_THROWS_WITH(Wilson(GaugeField(lattice, Group::su2), {0.1}), ContainsSubstring("need su3"));
  CHECK_THROWS_WITH(Wilson(links, {-4}), ContainsSubstring("the mass is -4"));
  CHECK_THROWS_WITH(Wilson(links, {.mass = 0, .csw = std::nan("")}), ContainsSubstring("csw is nan"));
  const Wilson clover(links, {.mass = 0, .csw = 1});
  Fermion<double> one(lattice), two(lattice, 2);
  CHECK_THROWS_WITH(clover.apply(one, two), ContainsSubstring("batches of one size"));
  CHECK_THROWS_WITH(clover.apply_schur(one.even, one.even, one.odd), ContainsSubstring("even sites only"));
}

TEST_CASE("16-bit storage rounds to nearest, without bias, at any scale") {
  const Lattice lattice = world_lattice({8, 8, 8, 8});
  const double size = GENERATE(1.0, 3e-20, 7e20);
  SpinorField<double> exact(lattice, Parity::even), back(lattice, Parity::even);
  SpinorField<Fixed16> packed(lattice, Parity::even);
  exact.randomise({9});
  solvers::combine(exact, size, exact, 0, exact);
  solvers::copy(packed, exact);
  solvers::copy(back, packed);
  const std::vector<double> before = exact.download(), after = back.download();

  double largest = 0, mean = 0, outwards = 0;
  const auto count = static_cast<double>(before.size());
  for (std::size_t first = 0; first < before.size(); first += spinor_reals) {
    double step = 0;
    for (int k = 0; k < spinor_reals; ++k) step = std::max(step, std::abs(before[first + k]) / 32767);
    for (std::size_t i = first; i < first + spinor_reals; ++i) {
      const double error = (after[i] - before[i]) / step;
      largest = std::max(largest, std::abs(error));
      mean += error / count;
      outwards += (before[i] > 0 ? error : -error) / count;
    }
  }
  // Floats add up to 0.01 steps. Truncation would have a bias of half a step, which is 400 standard deviations.
  CHECK_THAT(largest, WithinAbs(0.5, 0.01));
  CHECK(std::abs(mean) < 4 / std::sqrt(12 * count));
  CHECK(std::abs(outwards) < 4 / std::sqrt(12 * count));
}

}  // namespace tessera::test
