#include "commands.hpp"
#include "lattice_flags.hpp"
#include "progress.hpp"
#include "signals.hpp"

#include <tessera/lattice/ensemble.hpp>

namespace tessera::apps {
namespace {

struct HiggsFlags {
  std::vector<double> kappa, eta, xi;
  double mu = 0;

  void declare(CommandLine& line) {
    line.option("kappa", kappa, "The hopping parameter of each Higgs doublet");
    line.option("eta", eta, "The quartic coupling of each doublet");
    line.option("mu", mu, "The mass mixing of two doublets");
    line.option("xi", xi, "The five quartic couplings between two doublets (default: 0,0,0,0,0)");
  }

  void add_to(lattice::Couplings& couplings) const {
    if (kappa.size() != eta.size())
      throw InputError("--kappa has {} entries and --eta {}; give one of each for every doublet", kappa.size(),
                       eta.size());
    for (std::size_t i = 0; i < kappa.size(); ++i) couplings.doublets.push_back({kappa[i], eta[i]});
    if (!xi.empty() && xi.size() != 5) throw InputError("--xi has {} entries; give the five of xi1 to xi5", xi.size());
    if (mu != 0 || std::ranges::any_of(xi, [](double value) { return value != 0; }))
      std::ranges::copy(xi, couplings.mixing.emplace(lattice::Mixing{.mu = mu}).xi.values);
  }
};

void algorithm_options(CommandLine& line, lattice::ChainOptions& chain) {
  using lattice::Algorithm;
  using lattice::Integrator;
  line.choice("algorithm", chain.algorithm, named({Algorithm::heatbath, Algorithm::hmc}), "How to update");
  line.option("overrelax", chain.overrelax, "Overrelaxation sweeps after each heatbath sweep");
  line.choice("integrator", chain.integrator, named({Integrator::leapfrog, Integrator::omf2, Integrator::omf4}),
              "For HMC");
  line.option("trajectory-length", chain.trajectory_length, "For HMC");
  line.option("steps", chain.steps, "Steps in an HMC trajectory; 0 tunes them during thermalisation");
}

void output_options(CommandLine& line, lattice::EnsembleOptions& options) {
  line.option("output", options.output, "The HDF5 file for the history and the checkpoint");
  line.toggle("resume", options.resume, "Continue the chain in the output, if that exists");
  line.toggle("overwrite", options.overwrite, "Replace existing files, other than a chain that is resumed");
  line.option("checkpoint-seconds", options.checkpoint_seconds, "Time between checkpoints; 0 for no limit");
  line.option("checkpoint-every", options.checkpoint_every, "Updates between checkpoints; 0 for no limit");
  line.option("save-every", options.save_every, "Keep the configuration of every so many measured updates");
}

Report summarise(const lattice::EnsembleOptions& options, const lattice::Extents& extents,
                 const lattice::EnsembleSummary& summary) {
  Report report;
  const std::int64_t measured = summary.last - options.chain.thermalize;
  report.add("group", to_string(options.chain.group));
  report.add("lattice", extents);
  report.add("thermalize", options.chain.thermalize);
  report.add("updates", measured);
  if (summary.trajectory_steps > 0) report.add("steps", summary.trajectory_steps);
  if (!options.output.empty()) report.add("output", options.output);
  report.add("state_checksum", fmt::format("{:016x}", summary.state_checksum));
  std::vector<std::string> doubtful;
  for (const auto& [name, estimate] : summary.observables) {
    const std::string key = "observables/" + name;
    report.add(key + "/mean", estimate.mean);
    report.add(key + "/error", estimate.error);
    report.add(key + "/tau_int", estimate.tau_int);
    report.add(key + "/reliable", estimate.reliable);
    if (!estimate.reliable) doubtful.push_back(name);
  }
  if (summary.first == summary.last && summary.first > 0)
    report.notes.push_back(
        fmt::format("{} already has {} updates; raise --updates for more", options.output, measured));
  if (!doubtful.empty())
    report.notes.push_back(fmt::format("the chain is too short to trust the error and tau_int of {}; raise --updates",
                                       fmt::join(doubtful, ", ")));
  return report;
}

}  // namespace

Report generate(CommandLine& line, const Communicator& world) {
  lattice::EnsembleOptions options{.chain = {.group = lattice::Group::su3, .couplings = {.beta = 0}}};
  lattice::ChainOptions& chain = options.chain;
  const lattice::ChainOptions usual = chain;
  std::optional<lattice::Group> group;
  lattice::Extents extents, grid;
  HiggsFlags higgs;
  std::string start = "cold";
  group_option(line, group, "The gauge group (default: su2 with doublets, else su3)");
  extents_option(line, "lattice", extents, "2, 3 or 4 even extents, such as 8x8x8x16").required();
  line.option("beta", chain.couplings.beta, "The coupling of the Wilson gauge action").required();
  higgs.declare(line);
  line.option("thermalize", chain.thermalize, "Updates before the measured ones");
  line.option("updates", options.updates, "Measured updates in all, those of earlier runs included");
  line.option("seed", chain.seed, "Of the random numbers");
  line.option("start", start, "cold, hot, or a file with the first configuration");
  algorithm_options(line, chain);
  output_options(line, options);
  grid_option(line, grid);
  line.parse();

  if (chain.algorithm != lattice::Algorithm::hmc &&
      (chain.integrator != usual.integrator || chain.trajectory_length != usual.trajectory_length ||
       chain.steps != usual.steps))
    throw InputError("--integrator, --trajectory-length and --steps need --algorithm hmc");
  higgs.add_to(chain.couplings);
  chain.group = group.value_or(higgs.kappa.empty() ? chain.group : lattice::Group::su2);
  chain.hot_start = start == "hot";
  if (start != "hot" && start != "cold") options.start_file = start;

  catch_stop_signals();
  Progress progress(world, "updates");
  const auto observer = [&](std::int64_t done, std::int64_t total) {
    progress.show(done, total);
    return !stop_requested();
  };
  const auto summary = run_ensemble(lattice::Lattice(Execution(), world, extents, {.grid = grid}), options, observer);
  if (!summary.finished)
    throw Error("stopped by a signal after {} of {} updates; {}", summary.last, chain.thermalize + options.updates,
                options.output.empty() ? "with no --output, nothing was kept"
                                       : options.output + " has them, and --resume continues");
  return summarise(options, extents, summary);
}

}  // namespace tessera::apps
