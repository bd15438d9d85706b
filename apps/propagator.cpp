#include "commands.hpp"
#include "lattice_flags.hpp"
#include "progress.hpp"

#include <tessera/dirac/propagator.hpp>
#include <tessera/lattice/files/files.hpp>

namespace tessera::apps {

Report propagator(CommandLine& line, const Communicator& world) {
  using dirac::Precision, dirac::TimeBoundary;
  std::string path, action = "wilson", solver = "cg";
  std::vector<int> source(4, 0);
  lattice::LoadOptions load;
  dirac::PropagatorOptions options{};
  line.argument("file", path, "A file of su3 links in four dimensions");
  line.choice<std::string>("action", action, {{"wilson", "wilson"}}, "The Dirac operator");
  line.option("mass", options.action.mass, "The bare mass, 1 / (2 kappa) - 4").required();
  line.option("source", source, "The site x,y,z,t of the point source");
  line.choice("time-bc", options.action.time_boundary,
              {{"antiperiodic", TimeBoundary::antiperiodic}, {"periodic", TimeBoundary::periodic}},
              "The fermions' boundary condition in time");
  line.choice<std::string>("solver", solver, {{"cg", "cg"}}, "Conjugate gradient on the even-odd normal equations");
  line.option("tolerance", options.stopping.tolerance, "For the true residual |b - D x| / |b| of each source");
  line.option("max-iterations", options.stopping.max_iterations, "A solve that needs more is an error");
  line.choice("precision", options.precision, {{"mixed", Precision::mixed}, {"fp64", Precision::fp64}},
              "What the solver iterates in; results are in double precision either way");
  line.option("batch", options.batch, "Sources solved at once: 12, 6, 4, 2, or 0 for as many as fit in memory");
  load_options(line, load);
  line.parse();
  if (source.size() != 4)
    throw InputError("--source is {}; it needs four coordinates, x,y,z,t", fmt::join(source, ","));
  std::ranges::copy(source, options.source.begin());

  const lattice::Configuration configuration = lattice::load_configuration(Execution(), world, path, load);
  Progress progress(world, "percent");
  options.stopping.on_progress = [&](double done) { progress.show(static_cast<int>(100 * done), 100); };
  const dirac::MesonCorrelators result = dirac::wilson_correlators(configuration.links, options);

  Report report;
  report.add("lattice", configuration.lattice().extents());
  report.add("batch", result.batch);
  report.add("iterations", result.solves.iterations);
  report.add("true_residual", result.solves.true_residual);
  report.add("pion", result.pion);
  report.add("rho_x", result.rho_x);
  return report;
}

}  // namespace tessera::apps
