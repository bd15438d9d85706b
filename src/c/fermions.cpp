// Operators, vectors and solves.
#include <tessera/c/handles.hpp>
#include <tessera/dirac/action.hpp>
#include <tessera/dirac/solver.hpp>

#include <variant>

namespace tessera::c {

using dirac::ActionKind, dirac::Fermion, dirac::Method, dirac::Precision;

static_assert(TESSERA_MOBIUS == static_cast<int>(ActionKind::mobius) &&
              TESSERA_BLOCK_CG == static_cast<int>(Method::block_cg) &&
              TESSERA_HALF == static_cast<int>(Precision::half));

/// An operator, with the solver that it used last.
template <int Spins>
struct Dirac {
  using Vector = Fermion<double, Spins>;

  std::shared_ptr<const dirac::EvenOddSystem<Spins>> system;
  std::optional<dirac::Solver<Spins>> solver = {};
  std::tuple<int, Method, Precision> solver_kind = {};

  dirac::Solver<Spins>& solver_for(int members, const dirac::SolverOptions& options) {
    if (const std::tuple kind(members, options.method, options.precision); !solver || kind != solver_kind) {
      solver_kind = kind;
      return solver.emplace(system, members, options);
    }
    return *solver;
  }
};

}  // namespace tessera::c

// NOLINTBEGIN(readability-identifier-naming): these are the names that C sees
struct tessera_operator {
  tessera_links links;
  std::variant<tessera::c::Dirac<1>, tessera::c::Dirac<4>> dirac;
};

struct tessera_vector {
  tessera_lattice owner;
  std::variant<tessera::c::Dirac<1>::Vector, tessera::c::Dirac<4>::Vector> field;
};
// NOLINTEND(readability-identifier-naming)

namespace tessera::c {
namespace {

dirac::Action action_of(const tessera_action& given) {
  const bool periodic = constant(given.time_boundary, TESSERA_PERIODIC, "time_boundary") == TESSERA_PERIODIC;
  dirac::Action action{.kind = static_cast<ActionKind>(constant(given.kind, TESSERA_MOBIUS, "kind")),
                       .mass = given.mass,
                       .time_boundary = periodic ? dirac::TimeBoundary::periodic : dirac::TimeBoundary::antiperiodic,
                       .csw = given.csw,
                       .twisted_mass = given.twisted_mass,
                       .naik_epsilon = given.naik_epsilon,
                       .tadpole = given.tadpole,
                       .ls = given.ls,
                       .m5 = given.m5,
                       .b5 = given.b5,
                       .c5 = given.c5};
  dirac::Action::for_each_parameter(action, [&](const std::string& name, auto& value) {
    if (value == 0 && (name == "tadpole" || !has_parameter(action.kind, name))) value.reset();
  });
  return action;
}

/// Calls `work(operator, result, input)` with the fields of two vectors that fit the operator and each other.
template <class Operator, class Work>
void with_fields(Operator* handle, tessera_vector* result, const tessera_vector* input, const Work& work) {
  const auto visit = [&]<class D>(D& op) {
    auto* const out = std::get_if<typename D::Vector>(&required(result, "the result").field);
    const auto* const in = std::get_if<typename D::Vector>(&required(input, "the input").field);
    for (const typename D::Vector* field : {static_cast<const D::Vector*>(out), in})
      if (field == nullptr || field->even.lattice() != op.system->lattice() ||
          field->even.shape().slices != op.system->slices())
        throw InputError("a vector was made for an operator of another lattice, or of other spins or slices");
    if (out == in) throw InputError("the result and the input must be different vectors");
    if (out->even.batch() != in->even.batch())
      throw InputError("the result has {} members, and the input {}", out->even.batch(), in->even.batch());
    work(op, *out, *in);
  };
  std::visit(visit, required(handle, "the operator").dirac);
}

/// Calls `move(field, layout, spinors)` for one member. If it fails on any rank, it does on all.
template <class Vector, class Move>
tessera_status move_member(Vector* vector, int member, const tessera_layout* layout, const Move& move) {
  const auto visit = [&](auto& field) {
    const dirac::Batch shape = field.even.shape();
    field.even.communicator().together([&] {
      if (member < 0 || member >= shape.members)
        throw InputError("member is {}; this vector has the members 0 to {}", member, shape.members - 1);
      move(field, layout_of(layout, shape.slices), dirac::Range{member * shape.slices, shape.slices});
    });
  };
  return guarded([&] { std::visit(visit, required(vector, "vector").field); });
}

}  // namespace
}  // namespace tessera::c

using namespace tessera;
using c::required;

tessera_status tessera_operator_create(tessera_operator** dirac, const tessera_links* links,
                                       const tessera_action* action) {
  return c::create(dirac, [&] {
    const lattice::GaugeField& field = *required(links, "links").field;
    const dirac::Action chosen = c::action_of(required(action, "action"));
    if (chosen.is_staggered()) return tessera_operator{*links, c::Dirac<1>{dirac::make_system<1>(field, chosen)}};
    return tessera_operator{*links, c::Dirac<4>{dirac::make_system<4>(field, chosen)}};
  });
}

void tessera_operator_destroy(tessera_operator* dirac) { delete dirac; }

tessera_status tessera_vector_create(tessera_vector** vector, const tessera_operator* dirac, int members) {
  const auto zeros = [&]<class D>(const D& op) {
    return tessera_vector{dirac->links.owner, typename D::Vector(op.system->lattice(), {members, op.system->slices()})};
  };
  return c::create(vector, [&] { return std::visit(zeros, required(dirac, "the operator").dirac); });
}

tessera_status tessera_vector_load(tessera_vector* vector, int member, const void* data, const tessera_layout* layout) {
  return c::move_member(vector, member, layout, [&](auto& field, const dirac::SiteLayout& sites, dirac::Range spinors) {
    import_spinors(field, data, sites, spinors);
  });
}

tessera_status tessera_vector_store(const tessera_vector* vector, int member, void* data,
                                    const tessera_layout* layout) {
  return c::move_member(vector, member, layout, [&](auto& field, const dirac::SiteLayout& sites, dirac::Range spinors) {
    export_spinors(field, data, sites, spinors);
  });
}

void tessera_vector_destroy(tessera_vector* vector) { delete vector; }

tessera_status tessera_apply(const tessera_operator* dirac, tessera_vector* out, const tessera_vector* in, int dagger) {
  return c::guarded([&] {
    c::with_fields(dirac, out, in, [&](const auto& op, auto& result, const auto& input) {
      op.system->apply(result, input, dagger != 0 ? dirac::Dagger::yes : dirac::Dagger::no);
    });
  });
}

tessera_status tessera_solve(tessera_operator* dirac, tessera_vector* x, const tessera_vector* b,
                             const tessera_solve_options* options, tessera_solve_report* report) {
  return c::guarded([&] {
    const tessera_solve_options given = options != nullptr ? *options : tessera_solve_options{};
    const dirac::SolverOptions kind{
        static_cast<dirac::Method>(c::constant(given.method, TESSERA_BLOCK_CG, "method")),
        static_cast<dirac::Precision>(c::constant(given.precision, TESSERA_HALF, "precision"))};
    solvers::Stopping stopping;
    if (given.tolerance != 0) stopping.tolerance = given.tolerance;
    if (given.max_iterations != 0) stopping.max_iterations = given.max_iterations;
    c::with_fields(dirac, x, b, [&](auto& op, auto& solution, const auto& source) {
      const solvers::Report done = op.solver_for(source.even.batch(), kind).solve(solution, source, stopping);
      if (report != nullptr) *report = {done.iterations, done.true_residual};
    });
  });
}
