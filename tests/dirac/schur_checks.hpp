// Holds the Schur complements of an EvenOddSystem against its whole operator, which other tests hold against the host.
#pragma once

#include "lattice/cases.hpp"

#include <tessera/dirac/even_odd.hpp>

namespace tessera::test {

/// The largest |a - b| / |b| of the members.
template <class A, class B>
double worst_distance(const A& a, const B& b) {
  auto difference = a.template zeros_like<double>("a"), wide = b.template zeros_like<double>("b");
  solvers::copy(difference, a);
  solvers::copy(wide, b);
  solvers::combine(difference, 1, difference, -1, wide);
  solvers::MemberSummer summer(wide);
  const solvers::PerMember errors = summer.dot(difference, difference), norms = summer.dot(wide, wide);
  double worst = 0;
  for (int member = 0; member < a.batch(); ++member) {
    REQUIRE(norms[member] > 0);
    REQUIRE(errors[member] >= 0);
    worst = std::max(worst, std::sqrt(errors[member] / norms[member]));
  }
  return worst;
}

/// In double precision: a correction y lowers the residual by M y and keeps the even equations; M has its adjoint.
template <int Spins>
void check_reduction(const dirac::EvenOddSystem<Spins>& system, int members) {
  using namespace dirac;
  const Batch batch(members, system.slices());
  Fermion<double, Spins> x(system.lattice(), batch), b(system.lattice(), batch), dx(system.lattice(), batch);
  b.even.randomise({3});
  b.odd.randomise({3});
  const auto like_odd = [&] { return b.odd.template zeros_like<double>("odd"); };
  auto before = like_odd(), after = like_odd(), y = like_odd(), my = like_odd();
  const auto schur = system.template schur<double>(members);

  y.randomise({4});
  schur->apply(my, y);
  schur->apply(before, b.odd, Dagger::yes);
  solvers::MemberSummer summer(y);
  CHECK_THAT(summer.dot(before, y)[0], WithinAbs(summer.dot(b.odd, my)[0], 1e-13 * summer.dot(my, my)[0]));

  system.start(x, b);
  system.residual(before, x, b);
  system.correct(x, y);
  system.residual(after, x, b);
  system.apply(dx, x);
  CHECK(worst_distance(dx.even, b.even) < 1e-13);
  solvers::combine(dx.odd, 1, dx.odd, 1, after);
  CHECK(worst_distance(dx.odd, b.odd) < 1e-13);
  solvers::combine(before, 1, before, -1, after);
  system.precondition(before);
  CHECK(worst_distance(before, my) < 1e-13);
}

/// M and its adjoint in any precision, plain and with all that a Destination can fuse.
template <class Storage, int Spins>
void check_schur(const dirac::EvenOddSystem<Spins>& system, int members, double tolerance) {
  using namespace dirac;
  using Half = SpinorField<Storage, Spins>;
  SpinorField<double, Spins> in(system.lattice(), Parity::odd, {members, system.slices()});
  auto expected = in.template zeros_like<double>("expected");
  Half rounded = in.template zeros_like<Storage>("in"), out = in.template zeros_like<Storage>("out");
  rounded.randomise({5});
  solvers::copy(in, rounded);
  const auto precise = system.template schur<double>(members);
  const auto schur = system.template schur<Storage>(members);
  solvers::MemberSummer summer(in);
  const Kokkos::View<solvers::PerMember*, PinnedMemory> rows("rows", 6);
  for (int member = 0; member < members; ++member) {
    rows(3)[member] = 1;
    rows(4)[member] = 2;
  }

  for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
    precise->apply(expected, in, dagger);
    schur->apply(out, rounded, dagger);
    CHECK(worst_distance(out, expected) < tolerance);

    solvers::SolutionOf<Half> solution = in.template zeros_like<typename Half::Real>("solution");
    Destination<Half> to(out);
    to.summer = &summer;
    to.sums = rows.data();
    to.partner = to.direction = &rounded;
    to.solution = &solution;
    to.alpha = {rows(3).values, rows(4).values, rows(5).values};
    schur->apply(to, rounded, dagger);
    solvers::combine(expected, 0.5, expected, 0, expected);
    CHECK(worst_distance(out, expected) < 3 * tolerance);
    solvers::combine(solution, 2, solution, 0, solution);
    CHECK(worst_distance(solution, in) < tolerance);
    const solvers::PerMember norms = summer.dot(expected, expected), products = summer.dot(in, expected);
    for (int member = 0; member < members; ++member) {
      CHECK_THAT(rows(0)[member], WithinRel(norms[member], 10 * tolerance));
      CHECK_THAT(rows(1)[member], WithinAbs(products[member], 10 * tolerance * norms[member]));
    }

    Destination<Half> continued(out);
    continued.summer = &summer;
    continued.sums = rows.data();
    continued.beta = {rows(3).values, rows(4).values, rows(5).values, rows(5).values};
    schur->apply(continued, rounded, dagger);
    solvers::combine(expected, 4, expected, 0, expected);
    CHECK(worst_distance(out, expected) < 3 * tolerance);
  }
}

}  // namespace tessera::test
