#include "solvers/plain.hpp"

#include <tessera/solvers/methods.hpp>
#include <tessera/solvers/multi_shift_cg.hpp>
#include <tessera/solvers/reliable_solver.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tessera::test {
using namespace solvers;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Reals = PlainReal<double>;
using Complexes = PlainComplex<double>;

namespace {

constexpr int size = 48;

/// Eigenvalue i is `eigenvalue(i)`; the eigenvectors are the columns of a random reflection.
template <class V, class Eigenvalue>
SmallMatrix hermitian(const Eigenvalue& eigenvalue) {
  std::mt19937 random(1);
  const SmallMatrix v = random_matrix<V>(size, 1, random);
  SmallMatrix reflection = v * v.adjoint(), diagonal(size, size);
  const double norm2 = (v.adjoint() * v)(0, 0).real();
  for (int i = 0; i < size; ++i) {
    diagonal(i, i) = eigenvalue(i);
    for (int j = 0; j < size; ++j) reflection(i, j) = (i == j ? 1.0 : 0.0) - 2 / norm2 * reflection(i, j);
  }
  return reflection * diagonal * reflection;
}

/// Eigenvalues from 1 / condition to 1.
template <class V>
SmallMatrix positive(double condition) {
  return hermitian<V>([&](int i) { return std::pow(condition, -i / (size - 1.0)); });
}

/// Eigenvalues in a disc around 1.
template <class V>
SmallMatrix unsymmetric() {
  std::mt19937 random(2);
  SmallMatrix matrix = random_matrix<V>(size, size, random);
  for (int i = 0; i < size; ++i)
    for (int j = 0; j < size; ++j) matrix(i, j) = (i == j ? 1.0 : 0.0) + 0.1 * matrix(i, j);
  return matrix;
}

template <class V>
SmallMatrix random_sources(int batch) {
  std::mt19937 random(3);
  return random_matrix<V>(size, batch, random);
}

struct Solution {
  SmallMatrix x;
  Report report;
};

template <class V>
Solution solve_in_stages(const SmallMatrix& a, const SmallMatrix& sources, const Stages& stages,
                         const Stopping& stopping, const typename ReliableSolver<V>::MakeIteration& make) {
  const V b(sources);
  V x = b.template zeros_like<double>("x");
  ReliableSolver<V> solver(b.template zeros_like<double>("work"), stages, make);
  DenseOperator<V> precise(a);
  LinearEquations<V> equations(precise, x, b);
  const Report report = solver.solve(equations, solver.summer().dot(b, b), stopping);
  const double residual = column_distance(a * x.columns(), sources);
  CHECK(residual <= stopping.tolerance);
  CHECK_THAT(report.true_residual, WithinAbs(residual, 0.01 * stopping.tolerance));
  return {x.columns(), report};
}

/// Checks the residual. Single precision sees `rounded` in the place of a.
template <class V>
Solution solve(const SmallMatrix& a, Positive sign, const SmallMatrix& sources, const SolverOptions& options,
               const Stopping& stopping = {1e-12}, const std::optional<SmallMatrix>& rounded = {}) {
  return solve_in_stages<V>(
      a, sources, rising_precision(options), stopping, [&](const SolverOptions& stage, const V& model) {
        if (stage.precision == Precision::fp64)
          return make_iteration<double>(stage, std::make_shared<DenseOperator<V>>(a), sign, model);
        return make_iteration<float>(stage, std::make_shared<DenseOperator<StoredAs<V, float>>>(rounded.value_or(a)),
                                     sign, model);
      });
}

/// `count` random vectors, and for each member a matrix with those as its columns.
template <class V>
struct RandomList {
  std::vector<V> vectors;

  RandomList(int count, int rows, int batch, std::mt19937& random) {
    for (int k = 0; k < count; ++k) vectors.emplace_back(random_matrix<V>(rows, batch, random));
  }
  template <class Pointer = const V*>
  std::vector<Pointer> list() {
    std::vector<Pointer> pointers;
    pointers.reserve(vectors.size());
    for (V& vector : vectors) pointers.push_back(&vector);
    return pointers;
  }
  /// Column k batch + m is member m of vector k.
  SmallMatrix all() const {
    SmallMatrix rows(0, vectors[0].size());
    for (const V& vector : vectors) rows = stacked(rows, vector.columns().adjoint());
    return rows.adjoint();
  }
  SmallMatrix member(int m) const {
    const SmallMatrix columns = all();
    SmallMatrix result(columns.rows(), vectors.size());
    for (int i = 0; i < result.rows(); ++i)
      for (int k = 0; k < result.columns(); ++k) result(i, k) = columns(i, k * vectors[0].batch() + m);
    return result;
  }
};

}  // namespace

TEMPLATE_TEST_CASE("Algebra on lists of vectors matches loops on the host", "", Reals, Complexes) {
  const auto [inputs, outputs, batch, rows] =
      GENERATE(table<int, int, int, int>({{1, 1, 1, 3}, {5, 3, 7, 603}, {17, 9, 12, 51}, {4, 37, 2, 900}}));
  std::mt19937 random(4);
  RandomList<TestType> in(inputs, rows, batch, random), out(outputs, rows, batch, random);
  MultiBlas<TestType> blas(in.vectors[0]);

  const MemberMatrices products = blas.inner_products(in.list(), out.list());
  for (int m = 0; m < batch; ++m) CHECK(column_distance(products[m], in.member(m).adjoint() * out.member(m)) < 1e-13);
  CHECK(column_distance(blas.block_inner_products(in.list(), out.vectors[0]),
                        in.all().adjoint() * out.vectors[0].columns()) < 1e-13);

  const Update update = GENERATE(Update::assign, Update::add);
  const auto expected = [&](const SmallMatrix& before, const SmallMatrix& vectors, const SmallMatrix& c) {
    if (update == Update::assign) return vectors * c;
    return stacked(before.adjoint(), vectors.adjoint()).adjoint() * stacked(SmallMatrix::identity(c.columns()), c);
  };
  MemberMatrices c, combined;
  for (int m = 0; m < batch; ++m)
    combined.push_back(
        expected(out.member(m), in.member(m), c.emplace_back(random_matrix<TestType>(inputs, outputs, random))));
  blas.combine(out.template list<TestType*>(), update, in.list(), c);
  for (int m = 0; m < batch; ++m) CHECK(column_distance(out.member(m), combined[m]) < 1e-14);

  const SmallMatrix block = random_matrix<TestType>(inputs * batch, batch, random);
  const SmallMatrix mixed = expected(out.vectors[0].columns(), in.all(), block);
  blas.block_combine(out.vectors[0], update, in.list(), block);
  CHECK(column_distance(out.vectors[0].columns(), mixed) < 1e-14);

  CHECK_THROWS_WITH(blas.block_combine(in.vectors[0], update, in.list(), block), ContainsSubstring("overwrite"));
  CHECK_THROWS_WITH(blas.combine({&out.vectors[0]}, update, {}, c), ContainsSubstring("needs 0 by 1 coefficients"));
}

TEMPLATE_TEST_CASE("Every method finds a known solution, for sources of any size", "", Reals, Complexes) {
  using enum Method;
  const SolverOptions options{GENERATE(cg, cgne, cgnr, bicgstab, bicgstab_l, gcr, block_cg),
                              GENERATE(Precision::fp64, Precision::fp32), GENERATE(1, 4), 5};
  const Positive sign = GENERATE(Positive::yes, Positive::no);
  CAPTURE(name_of(options.method), name_of(options.precision), options.degree, sign);
  const SmallMatrix a = sign == Positive::yes ? positive<TestType>(20) : unsymmetric<TestType>();
  SmallMatrix scales(4, 4);
  for (int m = 0; const double scale : {1.0, 1e-60, 0.0, 1e60}) scales(m, m) = scale, ++m;
  const SmallMatrix known = random_sources<TestType>(4) * scales;

  const auto [x, report] = solve<TestType>(a, sign, a * known, options);
  CHECK(column_distance(x, known) < 20 * 1e-12);
  CHECK(report.precision == options.precision);
}

TEMPLATE_TEST_CASE("A Krylov space ends after as many steps as there are eigenvalues", "", Reals, Complexes) {
  using enum Method;
  const Method method = GENERATE(cg, cgne, cgnr, bicgstab, bicgstab_l, gcr, block_cg);
  CAPTURE(name_of(method));
  const SmallMatrix a = hermitian<TestType>([](int i) { return 1 + i % 6; });
  const Stopping six_steps{1e-9, 6};
  CHECK(solve<TestType>(a, Positive::yes, random_sources<TestType>(2), {method, Precision::fp64}, six_steps)
            .report.iterations == 6);
}

TEMPLATE_TEST_CASE("Block CG shares its Krylov space, also among dependent sources", "", Reals, Complexes) {
  const SmallMatrix a = positive<TestType>(1e3), sources = random_sources<TestType>(12);
  const SolverOptions block{Method::block_cg, GENERATE(Precision::fp64, Precision::fp32)};
  const int alone =
      solve<TestType>(a, Positive::yes, sources, {Method::cg, block.precision}, {1e-10}).report.iterations;
  if (block.precision == Precision::fp64) solve<TestType>(a, Positive::yes, sources, block, {1e-7, size / 12});

  // Two new sources, a copy, zero, a sum, a near copy, and an eigenvector, which converges at once.
  SmallMatrix mixing(13, 7);
  mixing(0, 0) = mixing(1, 1) = mixing(0, 2) = mixing(0, 4) = mixing(1, 5) = mixing(12, 6) = 1;
  mixing(1, 4) = -3;
  mixing(2, 5) = 1e-9;
  const SmallMatrix eigenvector = hermitian<TestType>([](int i) { return i == 5 ? 1 : 0; }).part(0, 0, 1, size);
  const SmallMatrix dependent = stacked(sources.adjoint(), eigenvector).adjoint() * mixing;
  const Report report = solve<TestType>(a, Positive::yes, dependent, block, {1e-10}).report;
  CHECK(report.iterations < alone / 2);
  CHECK(report.precision == block.precision);
}

TEST_CASE("GCR takes a preconditioner that changes from step to step") {
  struct RoughInverse : Operator<Reals> {
    std::mt19937 random{5};
    void apply(const Destination<Reals>& to, const Reals& in, Dagger /*dagger*/) override {
      std::uniform_real_distribution<double> error(0.95, 1.05);
      to.out.assign(hermitian<Reals>([&](int i) { return error(random) * std::pow(1e3, i / (size - 1.0)); }) *
                    in.columns());
    }
  };
  const SmallMatrix a = positive<Reals>(1e3);
  const auto make = [&](const SolverOptions& stage, const Reals& model) {
    return std::make_unique<Gcr<double, Reals>>(std::make_shared<DenseOperator<Reals>>(a), model, stage.restart,
                                                std::make_shared<RoughInverse>());
  };
  // Each step leaves at most a twentieth of the residual.
  CHECK(solve_in_stages<Reals>(a, random_sources<Reals>(3), {{Method::gcr, Precision::fp64, 1, 3}}, {1e-10}, make)
            .report.iterations <= 8);
}

TEST_CASE("BiCGStab(l) solves a system whose eigenvalues are nearly imaginary") {
  SmallMatrix a(size, size);
  for (int i = 0; i < size; ++i) {
    a(i, i) = 1e-3;
    a(i, i ^ 1) = (i % 2 == 0 ? 1 : -1) * (1 + (i >> 1) / 24.0);
  }
  CHECK(
      solve<Reals>(a, Positive::no, random_sources<Reals>(1), {Method::bicgstab_l, Precision::fp64}).report.iterations <
      size * 2);
}

TEMPLATE_TEST_CASE("Multi-shift CG solves for all shifts in the steps of the least", "", Reals, Complexes) {
  const Positive sign = GENERATE(Positive::yes, Positive::no);
  const SmallMatrix m = sign == Positive::yes ? positive<TestType>(50) : unsymmetric<TestType>();
  const auto with_shift = [&](double shift) {
    SmallMatrix a = sign == Positive::yes ? m : m.adjoint() * m;
    for (int i = 0; i < size; ++i) a(i, i) += shift;
    return a;
  };
  const std::vector shifts{0.5, 1e8, 0.01, 30.0, 0.01};
  SmallMatrix scales(3, 3);
  scales(0, 0) = 1e-30;
  scales(2, 2) = 1;
  const TestType b(random_sources<TestType>(3) * scales);
  std::vector<TestType> x;
  while (x.size() < shifts.size()) x.emplace_back(random_sources<TestType>(3));

  MultiShiftCg<double, TestType> multi_shift(std::make_shared<DenseOperator<TestType>>(m), sign, b, shifts.size());
  const Report alone =
      solve<TestType>(with_shift(0.01), Positive::yes, b.columns(), {Method::cg, Precision::fp64}, {1e-11}).report;
  multi_shift.approach(x, b, shifts, {1e-11, alone.iterations + 2});
  for (std::size_t k = 0; k < shifts.size(); ++k)
    CHECK(column_distance(with_shift(shifts[k]) * x[k].columns(), b.columns()) < 1e-11);
}

TEST_CASE("A precision that fails is raised, and its progress is kept") {
  const SmallMatrix a = positive<Reals>(10), b = random_sources<Reals>(2);
  const SolverOptions single{GENERATE(Method::cg, Method::bicgstab, Method::gcr), Precision::fp32};
  SECTION("if it is blind to the true residual") {
    // Its solutions are 3 times too small, so each gains little.
    const SmallMatrix wrong = hermitian<Reals>([](int i) { return 3 * std::pow(10, -i / (size - 1.0)); });
    CHECK(solve<Reals>(a, Positive::yes, b, single, {1e-12}, wrong).report.precision == Precision::fp64);
  }
  SECTION("if it breaks down") {
    const SmallMatrix overflowing = hermitian<Reals>([](int /*i*/) { return 1e60; });
    CHECK(solve<Reals>(a, Positive::yes, b, single, {1e-12}, overflowing).report.precision == Precision::fp64);
  }
  SECTION("if it is wrong only for a small part of the source") {
    const SmallMatrix wrong = hermitian<Reals>([](int i) { return i == 0 ? 30 : std::pow(10, -i / (size - 1.0)); });
    const SmallMatrix source = hermitian<Reals>([](int i) { return i == 0 ? 1e-9 : 1; }) * b;
    std::vector<double> progress;
    const Stopping watched{1e-12, 1000, [&](double part) { progress.push_back(part); }};
    CHECK(solve<Reals>(a, Positive::yes, source, single, watched, wrong).report.precision == Precision::fp64);
    const auto half_way = std::ranges::find_if(progress, [](double part) { return part > 0.6; });
    REQUIRE(half_way != progress.end());
    CHECK(*std::min_element(half_way, progress.end()) > 0.5);
  }
}

TEST_CASE("A host that lets the device run ahead looks seldom, and yet stops in time") {
  const double fall_an_iteration = GENERATE(0.01, 0.8, 0.99);
  const auto norm2 = [&](int iterations) { return PerMember{{std::pow(fall_an_iteration, iterations)}}; };
  Monitor monitor({1e-10}, 1, 32, norm2(0), norm2(0));
  Verdict verdict = monitor.begin(pace_of({Method::cg, Precision::fp32}, false), 0);
  int iterations = 0, looks = 0, updates = 0;
  for (; verdict == Verdict::iterate; ++updates) {
    monitor.aim(norm2(iterations));
    for (; verdict == Verdict::iterate; ++looks) {
      iterations = monitor.next_look();
      verdict = monitor.look(norm2(iterations), iterations);
    }
    verdict = monitor.record(verdict, norm2(iterations));
  }
  const double needed = std::log(1e-20) / std::log(fall_an_iteration);
  CHECK(verdict == Verdict::reached);
  CHECK(iterations < 1.005 * needed + 2);
  CHECK(looks < needed / 32 + 20);
  CHECK(updates >= 2);
}

TEST_CASE("A method that fails says why") {
  using enum Method;
  const SmallMatrix b = random_sources<Reals>(2), a = positive<Reals>(100);
  const auto run = [&](const SmallMatrix& matrix, const SolverOptions& options, const Stopping& stopping = {}) {
    return solve<Reals>(matrix, Positive::yes, b, options, stopping);
  };
  const SolverOptions any{GENERATE(cg, cgne, cgnr, bicgstab, bicgstab_l, gcr, block_cg), Precision::fp32};
  CAPTURE(name_of(any.method));
  CHECK_THROWS_WITH(run(a, any, {1e-10, 4}), ContainsSubstring("did not converge in 4 iterations"));
  CHECK_THROWS_WITH(run(a, any, {1e-16}), ContainsSubstring("1e-16 is out of reach"));
  CHECK_THROWS_WITH(run(SmallMatrix(size, size), any), ContainsSubstring("broke down"));
  SmallMatrix spoilt = a;
  spoilt(3, 3) = std::nan("");
  CHECK_THROWS_WITH(run(spoilt, any), ContainsSubstring("not finite"));
  if (any.method != cg) return;

  CHECK_THROWS_WITH(run(hermitian<Reals>([](int i) { return i - 20.5; }), any), ContainsSubstring("indefinite"));
  // Each residual is nearly orthogonal to its image.
  SmallMatrix turn(size, size);
  for (int i = 0; i < size; ++i) {
    turn(i, i) = 1e-3;
    turn(i, i ^ 1) = i % 2 == 0 ? 1 : -1;
  }
  CHECK_THROWS_WITH(run(turn, {gcr, Precision::fp64, 1, 1}), ContainsSubstring("gcr stagnates"));
  CHECK_THROWS_WITH(run(a, {bicgstab_l, Precision::fp64, 9}), ContainsSubstring("BiCGStab(l) is 9"));
  CHECK_THROWS_WITH(run(a, {gcr, Precision::fp64, 1, 0}), ContainsSubstring("after 0 directions"));
  CHECK_THROWS_WITH(run(a, any, {0}), ContainsSubstring("the tolerance is 0"));
}

}  // namespace tessera::test
