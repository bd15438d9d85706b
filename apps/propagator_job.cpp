#include "propagator_job.hpp"

#include "lattice_flags.hpp"

#include <tessera/io/output.hpp>

#include <filesystem>
#include <set>

namespace tessera::apps {
namespace {

namespace fs = std::filesystem;
using dirac::Action, dirac::Momentum;

template <class Enum>
std::vector<std::pair<std::string, Enum>> solver_names(std::initializer_list<Enum> values) {
  std::vector<std::pair<std::string, Enum>> choices;
  for (const Enum value : values) choices.emplace_back(name_of(value), value);
  return choices;
}

/// The flags of the action. Those that are lists have one entry, or one for each quark.
struct ActionFlags {
  Action common{dirac::ActionKind::wilson, 0};
  std::vector<double> mass, twisted_mass, naik_epsilon;

  explicit ActionFlags(CommandLine& line) {
    using enum dirac::ActionKind;
    line.choice("action", common.kind, named({wilson, clover, twisted, staggered, asqtad, hisq, shamir, mobius}),
                "The Dirac operator");
    line.option("mass", mass, "The bare masses; for Wilson fermions 1 / (2 kappa) - 4").required();
    line.choice("time-bc", common.time_boundary,
                named({dirac::TimeBoundary::antiperiodic, dirac::TimeBoundary::periodic}),
                "The fermions' boundary condition in time");
    line.option("csw", common.csw, "The clover coefficient: required for clover, and for twisted 0 by default");
    line.option("twisted-mass", twisted_mass, "For twisted: mu, in i mu gamma_5");
    line.option("naik-epsilon", naik_epsilon, "For hisq: one value, or one for each mass (default: 0)");
    line.option("tadpole", common.tadpole, "For asqtad: u0 (default: 1)");
    line.option("ls", common.ls, "For shamir and mobius: slices in the fifth dimension (default: 8)");
    line.option("m5", common.m5, "For shamir and mobius: the height of the wall (default: 1.8)");
    line.option("b5", common.b5, "For mobius: b (default: 1.5)");
    line.option("c5", common.c5, "For mobius: c (default: 0.5)");
  }

  std::vector<Action> actions() const {
    if (mass.empty()) throw InputError("--mass is an empty list");
    std::vector<Action> all(std::max(mass.size(), twisted_mass.size()), common);
    const auto spread = [&](const char* flag, const std::vector<double>& values, auto member) {
      if (values.size() > 1 && values.size() != all.size())
        throw InputError("{} has {} entries; it needs one, or one for each of the {} quarks", flag, values.size(),
                         all.size());
      for (std::size_t i = 0; i < all.size() && !values.empty(); ++i) all[i].*member = values[i % values.size()];
    };
    spread("--mass", mass, &Action::mass);
    spread("--twisted-mass", twisted_mass, &Action::twisted_mass);
    spread("--naik-epsilon", naik_epsilon, &Action::naik_epsilon);
    for (Action& action : all) action = with_defaults(action);
    return all;
  }
};

struct SolverFlags {
  std::optional<int> degree, restart;

  SolverFlags(CommandLine& line, dirac::SolveOptions& target) {
    using enum dirac::Method;
    using enum dirac::Precision;
    line.choice("solver", target.solver.method,
                solver_names({automatic, cg, cgne, cgnr, bicgstab, bicgstab_l, gcr, block_cg}), "The Krylov method");
    const dirac::SolverOptions usual;
    line.option("degree", degree, fmt::format("For bicgstab_l: l (default: {})", usual.degree));
    line.option("restart", restart, fmt::format("For gcr: the directions that it keeps (default: {})", usual.restart));
    line.option("tolerance", target.stopping.tolerance, "For the true residual |b - D x| / |b| of each source");
    line.option("max-iterations", target.stopping.max_iterations, "A solve that needs more is an error");
    line.choice("precision", target.solver.precision, solver_names({mixed, fp64, fp32, half}),
                "What the solver iterates in; results are in double precision either way");
    line.option("batch", target.batch, "Sources solved at once, or 0 for as many as fit in memory");
  }

  void complete(dirac::SolverOptions& options) const {
    const auto take = [&](const char* flag, std::optional<int> given, dirac::Method owner, int& target) {
      if (given && options.method != owner) throw InputError("{} needs --solver {}", flag, name_of(owner));
      target = given.value_or(target);
    };
    take("--degree", degree, dirac::Method::bicgstab_l, options.degree);
    take("--restart", restart, dirac::Method::gcr, options.restart);
  }
};

Momentum parse_momentum(std::string text) {
  const std::string given = text;
  std::ranges::replace(text, ':', ',');
  std::vector<int> n;
  parse_value(text, n);
  if (n.size() != 3) throw InputError("'{}' is not a momentum such as 1:0:-1; commas separate momenta", given);
  return {n[0], n[1], n[2]};
}

void replace_all(std::string& text, const std::string& mark, const std::string& value) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size()))
    text.replace(at, mark.size(), value);
}

}  // namespace

PropagatorJob::PropagatorJob(CommandLine& line) {
  using enum dirac::SourceType;
  std::vector<int> site(4, 0);
  std::vector<Momentum> listed;
  int largest_square = 0;
  line.arguments("file", files, "Files of su3 links on one lattice of four dimensions");
  ActionFlags action_flags(line);
  line.option("source", site, "The site x,y,z,t of the source");
  line.choice("source-type", source.type, named({point, wall, z2, gaussian}), "Its shape on that time slice");
  line.option("seed", source.seed, "For z2: the seed of the noise (default: 1)");
  line.option("source-width", source.width, "For gaussian: w in exp(-r^2 / w^2)");
  line.option("source-steps", source.steps, "For gaussian: steps of the smearing (default: 3 w^2)");
  line.add({"momenta", "LIST", "Momenta beside zero, in units of 2 pi / L, such as 1:0:0,1:1:0",
            [&](const std::string& text) {
              for (const std::string& entry : split_list(text)) listed.push_back(parse_momentum(entry));
            }});
  line.option("max-p2", largest_square, "Also take all momenta whose square is at most this");
  SolverFlags solver_flags(line, solve);
  line.option("output", output_pattern,
              "An HDF5 file for each result, with {file}, {mass}, {mu} and {epsilon} filled in");
  line.toggle("save-propagator", save_propagator, "Put the propagator into the output too");
  line.toggle("overwrite", overwrite, "Replace existing outputs");
  load_options(line, load);
  line.parse();

  if (files.empty()) throw InputError("the list of files is empty");
  actions = action_flags.actions();
  solver_flags.complete(solve.solver);
  if (site.size() != 4) throw InputError("--source is {}; it needs four coordinates, x,y,z,t", fmt::join(site, ","));
  std::ranges::copy(site, source.site.begin());
  momenta = dirac::momenta_up_to(largest_square);
  for (const Momentum& n : listed)
    if (std::ranges::count(momenta, n) == 0) momenta.push_back(n);
  if ((save_propagator || overwrite) && output_pattern.empty())
    throw InputError("--save-propagator and --overwrite need an --output");
}

std::string PropagatorJob::output(const std::string& file, const Action& action) const {
  std::string path = output_pattern;
  replace_all(path, "{mass}", fmt::format("{}", action.mass));
  replace_all(path, "{mu}", fmt::format("{}", action.twisted_mass.value_or(0)));
  replace_all(path, "{epsilon}", fmt::format("{}", action.naik_epsilon.value_or(0)));
  replace_all(path, "{file}", fs::path(file).filename());
  return path;
}

void PropagatorJob::check_outputs(const Communicator& world) const {
  if (output_pattern.empty()) return;
  world.on_root([&] {
    const auto resolved = [](const std::string& path) {
      std::error_code ignored;
      return fs::weakly_canonical(fs::absolute(path), ignored);
    };
    std::set<fs::path> inputs, outputs;
    for (const std::string& file : files) inputs.insert(resolved(file));
    for (const std::string& file : files) {
      for (const Action& action : actions) {
        const std::string path = output(file, action);
        if (inputs.contains(resolved(path))) throw InputError("the output {} is one of the gauge files", path);
        const io::Output trial(Communicator(), path, overwrite);
        if (!outputs.insert(resolved(path)).second)
          throw InputError(
              "two results would go to {}; tell them apart with {{file}}, {{mass}}, {{mu}} or {{epsilon}} in --output",
              path);
      }
    }
  });
}

}  // namespace tessera::apps
