#include "lattice/cases.hpp"
#include "lattice/host_fields.hpp"

#include <tessera/dirac/action.hpp>
#include <tessera/dirac/solver.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <tessera.h>

#include <cstring>

namespace tessera::test {
using namespace dirac;
using lattice::Configuration, lattice::Extents, lattice::Group;

namespace {

void require_ok(tessera_status status) {
  INFO(tessera_message());
  REQUIRE(status == TESSERA_SUCCESS);
}

void check_bad(tessera_status status, const std::string& cause) {
  CHECK_THAT(tessera_message(), ContainsSubstring(cause));
  CHECK(status == TESSERA_BAD_ARGUMENT);
}

/// Handles, and the same lattice and links in C++.
struct Caller {
  Configuration configuration;
  HostConfiguration host{configuration};
  tessera_lattice* lattice = nullptr;
  tessera_links* links = nullptr;
  tessera_operator* dirac = nullptr;
  tessera_vector *in = nullptr, *out = nullptr;

  explicit Caller(const Extents& extents, const tessera_ranks* ranks = nullptr)
      : configuration(random_configuration(world_lattice(extents), Group::su3)) {
    require_ok(tessera_lattice_create(&lattice, extents.data(), ranks));
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    tessera_lattice_destroy(lattice);
    tessera_links_destroy(links);
    tessera_operator_destroy(dirac);
    tessera_vector_destroy(in);
    tessera_vector_destroy(out);
  }

  /// The numbers on the whole lattice of this rank's sites, in the order of its records.
  std::vector<int> sites(int order = TESSERA_LEXICOGRAPHIC) const {
    std::array<int, 4> origin{}, extents{};
    require_ok(tessera_lattice_block(lattice, origin.data(), extents.data()));
    std::vector<int> own;
    for (int x = 0; x < host.sites.count(); ++x) {
      const auto inside = [&](int mu) {
        const int local = host.sites.coordinate(x, mu) - origin.at(mu);
        return local >= 0 && local < extents.at(mu);
      };
      if (inside(0) && inside(1) && inside(2) && inside(3)) own.push_back(x);
    }
    if (order == TESSERA_EVEN_THEN_ODD)
      std::ranges::sort(own, {}, [&](int x) { return std::pair(host.sites.parity(x), x); });
    return own;
  }

  std::vector<Number> packed_links() const {
    std::vector<Number> entries;
    for (const int x : sites())
      for (const Matrix& link : host.u[x]) entries.insert(entries.end(), link.entries.begin(), link.entries.end());
    return entries;
  }

  void make_operator(const tessera_action& action, int members = 1) {
    if (links == nullptr) require_ok(tessera_links_create(&links, lattice, packed_links().data(), nullptr));
    require_ok(tessera_operator_create(&dirac, links, &action));
    require_ok(tessera_vector_create(&in, dirac, members));
    require_ok(tessera_vector_create(&out, dirac, members));
  }
};

/// One member at the caller's sites.
template <int Spins>
std::vector<double> member_of(const Fermion<double, Spins>& field, int member, const std::vector<int>& sites) {
  const std::vector<double> even = gather(field.even.field(), Parity::even),
                            odd = gather(field.odd.field(), Parity::odd);
  const int width = 6 * Spins * field.even.shape().slices;
  std::vector<double> values;
  for (const int x : sites)
    for (int k = 0, i = (x * field.even.batch() + member) * width; k < width; ++k, ++i)
      values.push_back(even[i] + odd[i]);
  return values;
}

template <int Spins>
void compare_interfaces(const tessera_action& c_action, const Action& action) {
  Caller caller({4, 6, 2, 4});
  caller.make_operator(c_action, 2);
  const std::vector<int> sites = caller.sites();
  const auto system = make_system<Spins>(caller.configuration.links, action);
  Fermion<double, Spins> in(system->lattice(), {2, system->slices()}), out(system->lattice(), in.even.shape());
  in.even.randomise({1});
  in.odd.randomise({1});
  for (const int member : {0, 1})
    require_ok(tessera_vector_load(caller.in, member, member_of(in, member, sites).data(), nullptr));
  const auto check_results = [&] {
    for (const int member : {0, 1}) {
      const std::vector<double> expected = member_of(out, member, sites);
      std::vector<double> got(expected.size());
      require_ok(tessera_vector_store(caller.out, member, got.data(), nullptr));
      CHECK(got == expected);
    }
  };
  for (const int dagger : {0, 1}) {
    require_ok(tessera_apply(caller.dirac, caller.out, caller.in, dagger));
    system->apply(out, in, dagger != 0 ? Dagger::yes : Dagger::no);
    check_results();
  }
  const tessera_solve_options options{
      .tolerance = 1e-8, .max_iterations = 0, .method = TESSERA_CG, .precision = TESSERA_FP32};
  tessera_solve_report report{};
  require_ok(tessera_solve(caller.dirac, caller.out, caller.in, &options, &report));
  const solvers::Report expected = Solver<Spins>(system, 2, {Method::cg, Precision::fp32}).solve(out, in, {1e-8});
  CHECK((report.iterations == expected.iterations && report.true_residual == expected.true_residual));
  check_results();
}

tessera_action c_action(int kind, double mass, const std::function<void(tessera_action&)>& change = {}) {
  tessera_action action{};
  action.kind = kind;
  action.mass = mass;
  if (change) change(action);
  return action;
}

template <class Real>
struct MilcSite {
  std::array<Real, 3> before;
  std::complex<Real> link_t[9];
  std::array<Real, 1> between;
  std::complex<Real> link_xyz[3][9], phi[3], chi[3];
  std::array<Real, 2> after;
};

}  // namespace

TEST_CASE("Every action gives through C what it gives in C++", "[mpi]") {
  using enum ActionKind;
  compare_interfaces<4>(c_action(TESSERA_WILSON, 0.1, [](auto& a) { a.time_boundary = TESSERA_PERIODIC; }),
                        {wilson, 0.1, TimeBoundary::periodic});
  compare_interfaces<4>(c_action(TESSERA_CLOVER, 0.1, [](auto& a) { a.csw = 1.2; }),
                        {.kind = clover, .mass = 0.1, .csw = 1.2});
  compare_interfaces<4>(c_action(TESSERA_TWISTED, 0.1, [](auto& a) { a.twisted_mass = 0.3; }),
                        {.kind = twisted, .mass = 0.1, .twisted_mass = 0.3});
  compare_interfaces<1>(c_action(TESSERA_STAGGERED, 0.2), {staggered, 0.2});
  compare_interfaces<1>(c_action(TESSERA_ASQTAD, 0.2), {asqtad, 0.2});
  compare_interfaces<1>(c_action(TESSERA_HISQ, 0.2, [](auto& a) { a.naik_epsilon = -0.1; }),
                        {.kind = hisq, .mass = 0.2, .naik_epsilon = -0.1});
  compare_interfaces<4>(c_action(TESSERA_SHAMIR, 0.2, [](auto& a) { a.ls = 4, a.m5 = 1.5; }),
                        {.kind = shamir, .mass = 0.2, .ls = 4, .m5 = 1.5});
  compare_interfaces<4>(c_action(TESSERA_MOBIUS, 0.2, [](auto& a) { a.ls = 3, a.m5 = 1.5, a.b5 = 1.25, a.c5 = 0.25; }),
                        {.kind = mobius, .mass = 0.2, .ls = 3, .m5 = 1.5, .b5 = 1.25, .c5 = 0.25});
}

TEMPLATE_TEST_CASE("Site structures with MILC's phases are used in place, and no other byte changes", "[mpi]", float,
                   double) {
  using Site = MilcSite<TestType>;
  // The caller counts its ranks backwards.
  const int size = world().size();
  const std::array position = {0, 0, 0, size - 1 - world().rank()};
  const tessera_ranks ranks{nullptr, {1, 1, 1, size}, position.data()};
  Caller caller(GENERATE(Extents{6, 2, 4, 10}, Extents{22, 2, 2, 8}), &ranks);
  const int order = GENERATE(as<int>{}, TESSERA_LEXICOGRAPHIC, TESSERA_EVEN_THEN_ODD);
  const bool on_device = GENERATE(false, true);
  const Sites& all = caller.host.sites;
  const std::vector<int> sites = caller.sites(order);
  CHECK((sites[0] == 0) == (position[3] == 0));

  const auto phased = [&](int x, int mu) {
    int exponent = mu < 3 ? all.coordinate(x, 3) : (all.coordinate(x, 3) + 1) / all.extents[3];
    for (int nu = 0; nu < mu && mu < 3; ++nu) exponent += all.coordinate(x, nu);
    return (exponent % 2 == 0 ? 1.0 : -1.0) * caller.host.u[x][mu];
  };
  const auto phi = [](int x) { return Matrix{3, 1, {{std::sin(x), 1}, {0.5, std::cos(3 * x)}, std::sin(x * 0.1)}}; };
  const Kokkos::View<Site*, Kokkos::HostSpace> records("tessera::test::records", sites.size());
  std::memset(static_cast<void*>(records.data()), 0x5a, sites.size() * sizeof(Site));
  for (int i = 0; const int x : sites) {
    for (int mu = 0; mu < 4; ++mu)
      std::ranges::copy(phased(x, mu).entries, mu == 3 ? records(i).link_t : records(i).link_xyz[mu]);
    std::ranges::copy(phi(x).entries, records(i++).phi);
  }
  const std::vector<Site> before(records.data(), records.data() + sites.size());
  const Kokkos::View<char*, Kokkos::HostSpace> bytes(reinterpret_cast<char*>(records.data()),
                                                     sites.size() * sizeof(Site));
  const auto mirror = Kokkos::create_mirror_view_and_copy(Memory(), bytes);
  char* const data = on_device ? mirror.data() : bytes.data();

  constexpr std::size_t xyz = offsetof(Site, link_xyz), link = 18 * sizeof(TestType);
  const std::array link_offsets = {xyz, xyz + link, xyz + 2 * link, offsetof(Site, link_t)};
  const std::array vector_offsets = {offsetof(Site, phi), offsetof(Site, chi)};
  const auto layout = [&](const std::size_t* offsets) {
    return tessera_layout{sizeof(TestType) == 4 ? TESSERA_FLOAT : TESSERA_DOUBLE, order, sizeof(Site), offsets, 1};
  };
  const tessera_layout of_links = layout(link_offsets.data()), of_phi = layout(vector_offsets.data()),
                       of_chi = layout(&vector_offsets[1]);
  require_ok(tessera_links_create(&caller.links, caller.lattice, data, &of_links));
  caller.make_operator(c_action(TESSERA_STAGGERED, 0.3));
  require_ok(tessera_vector_load(caller.in, 0, data, &of_phi));
  require_ok(tessera_apply(caller.dirac, caller.out, caller.in, 0));
  require_ok(tessera_vector_store(caller.out, 0, data, &of_chi));
  if (on_device) Kokkos::deep_copy(bytes, mirror);

  const double rounding = 100 * std::numeric_limits<TestType>::epsilon();
  double plaquette = 0, worst = 0;
  require_ok(tessera_links_plaquette(caller.links, &plaquette));
  CHECK_THAT(plaquette, WithinAbs(caller.host.plaquette(), rounding));
  for (int i = 0; const int x : sites) {
    Matrix chi = 0.3 * phi(x);
    for (int mu = 0; mu < 4; ++mu) {
      const int below = all.step(x, mu, -1);
      chi = chi + 0.5 * phased(x, mu) * phi(all.step(x, mu)) + -0.5 * dagger(phased(below, mu)) * phi(below);
    }
    for (int c = 0; c < 3; ++c) worst += std::abs(Number(records(i).chi[c]) - chi.entries[c]);
    std::ranges::copy(before[i].chi, records(i).chi);
    ++i;
  }
  CHECK(worst / sites.size() < rounding);
  CHECK(std::memcmp(bytes.data(), before.data(), bytes.size()) == 0);

  std::vector<Site> stored(sites.size());
  require_ok(tessera_links_store(caller.links, stored.data(), &of_links));
  worst = 0;
  for (std::size_t i = 0; i < sites.size(); ++i)
    for (int k = 0; k < 9; ++k)
      worst += std::abs(stored[i].link_t[k] - before[i].link_t[k]) + std::abs(stored[i].between[0]) +
               std::abs(stored[i].link_xyz[k % 3][k] - before[i].link_xyz[k % 3][k]);
  CHECK(worst / sites.size() < rounding);
}

TEST_CASE("Bad arguments give a status and a message on all ranks", "[mpi]") {
  Caller caller({4, 4, 2, 8});
  const std::array odd_extents = {4, 4, 4, 5}, extents = {4, 4, 2, 8}, far = {0, 0, 0, 9};
  tessera_lattice* lattice = caller.lattice;
  check_bad(tessera_lattice_create(&lattice, odd_extents.data(), nullptr), "the extent 5");
  CHECK(lattice == nullptr);
  check_bad(tessera_lattice_create(nullptr, extents.data(), nullptr), "null pointer");
  for (const auto& [ranks, cause] : {std::pair{tessera_ranks{nullptr, {1, 1, 1, 3}, nullptr}, "rank grid 1x1x1x3"},
                                     {tessera_ranks{nullptr, {1, 1, 1, 4}, far.data()}, "position 0,0,0,9"}})
    check_bad(tessera_lattice_create(&lattice, extents.data(), &ranks), cause);

  std::vector<Number> data = caller.packed_links();
  const std::array<std::size_t, 4> overlapping = {0, 144, 280, 432};
  for (const auto& [layout, cause] : {std::pair{tessera_layout{2, 0, 0, nullptr, 0}, "real is 2"},
                                      {{0, 0, 580, nullptr, 0}, "aligned to 8"},
                                      {{0, 0, 288, nullptr, 0}, "overlap"},
                                      {{0, 0, 0, overlapping.data(), 0}, "overlap"},
                                      {{0, 0, 0, nullptr, 1}, "away from su3"}})
    check_bad(tessera_links_create(&caller.links, caller.lattice, data.data(), &layout), cause);
  check_bad(tessera_links_create(&caller.links, caller.lattice, world().is_root() ? nullptr : data.data(), nullptr),
            "null");
  if (world().is_root()) data[7] = std::nan("");
  check_bad(tessera_links_create(&caller.links, caller.lattice, data.data(), nullptr), "away from su3");

  caller.make_operator(c_action(TESSERA_WILSON, -1));
  tessera_operator* dirac = nullptr;
  for (const auto& [action, cause] : {std::pair{c_action(8, 0), "kind is 8"},
                                      {c_action(TESSERA_WILSON, -5), "the mass is -5"},
                                      {c_action(TESSERA_HISQ, 1, [](auto& a) { a.csw = 1; }), "hisq has no csw"},
                                      {c_action(TESSERA_SHAMIR, 1), "ls is 0"}})
    check_bad(tessera_operator_create(&dirac, caller.links, &action), cause);
  tessera_vector* vector = nullptr;
  check_bad(tessera_vector_create(&vector, caller.dirac, 13), "batch of 13");
  check_bad(tessera_vector_load(caller.in, 1, data.data(), nullptr), "member is 1");
  check_bad(tessera_apply(caller.dirac, caller.in, caller.in, 0), "different vectors");
  check_bad(tessera_apply(caller.dirac, caller.out, nullptr, 0), "the input is a null pointer");
  Caller other({4, 4, 2, 8});
  other.make_operator(c_action(TESSERA_WILSON, 0));
  check_bad(tessera_solve(caller.dirac, other.out, caller.in, nullptr, nullptr), "another lattice");

  require_ok(tessera_vector_load(caller.in, 0, caller.packed_links().data(), nullptr));
  const tessera_solve_options negative{-1, 0, 0, 0}, hasty{0, 2, 0, 0};
  check_bad(tessera_solve(caller.dirac, caller.out, caller.in, &negative, nullptr), "the tolerance is -1");
  CHECK(tessera_solve(caller.dirac, caller.out, caller.in, &hasty, nullptr) == TESSERA_FAILURE);
  CHECK_THAT(tessera_message(), ContainsSubstring("converge"));
  require_ok(tessera_solve(caller.dirac, caller.out, caller.in, nullptr, nullptr));
}

}  // namespace tessera::test
