#include "commands.hpp"
#include "progress.hpp"
#include "propagator_job.hpp"
#include "signals.hpp"

#include <tessera/dirac/propagator_file.hpp>
#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

namespace tessera::apps {
namespace {

/// The table for people has a few channels; JSON has all.
template <int Spins>
Report describe(const dirac::Propagator<Spins>& quark, const dirac::Correlators& correlators, bool json) {
  Report report;
  report.add("batch", quark.batch);
  report.add("solver", std::string(name_of(quark.solves.method)));
  report.add("iterations", quark.solves.iterations);
  report.add("true_residual", quark.solves.true_residual);
  for (const char* name : {"pion", "rho_x", "nucleon"})
    if (correlators.has(name)) report.add(name, correlators.real_part(name));
  if (!quark.midpoint.empty()) {
    report.add("midpoint", quark.midpoint);
    report.add("residual_mass", dirac::residual_mass(quark.midpoint, correlators));
  }
  for (std::size_t p = 0; p < correlators.momenta.size(); ++p) {
    const dirac::Momentum& n = correlators.momenta[p];
    if (!json && p > 0) report.add(fmt::format("pion({})", fmt::join(n, ":")), correlators.real_part("pion", p));
    if (!json) continue;
    report.add(fmt::format("momenta/{}", p), std::vector(n.begin(), n.end()));
    for (const auto& channel : correlators.channels) {
      report.add(fmt::format("correlators/{}/re/{}", channel.name, p), correlators.real_part(channel.name, p));
      report.add(fmt::format("correlators/{}/im/{}", channel.name, p), correlators.imaginary_part(channel.name, p));
    }
  }
  return report;
}

/// Goes through the gauge files and masses, and gathers their results.
class Run {
 public:
  Run(const PropagatorJob& job, const Communicator& world, bool json)
      : job_(job), world_(world), json_(json), progress_(world, "percent") {}

  Report operator()(lattice::Configuration& configuration) {
    report_.add("lattice", configuration.lattice().extents());
    try {
      for (const std::string& file : job_.files) {
        if (finished_ > 0) lattice::load_into(configuration, file);
        job_.actions[0].is_staggered() ? measure<1>(configuration, file) : measure<dirac::spins>(configuration, file);
      }
    } catch (const std::exception&) {
      if (finished_ == 0) throw;
      report_.notes.push_back(fmt::format("stopped at {} with the mass {}, after {} of {} results",
                                          job_.files.at(finished_ / job_.actions.size()),
                                          job_.actions[finished_ % job_.actions.size()].mass, finished_, job_.size()));
      throw Unfinished{report_, std::current_exception()};
    }
    return report_;
  }

 private:
  template <int Spins>
  void measure(const lattice::Configuration& configuration, const std::string& file) {
    dirac::SolveOptions options = job_.solve;
    options.stopping.on_progress = [this, before = static_cast<double>(finished_)](double done) {
      if (world_.any(stop_requested())) throw Error("stopped by a signal");
      progress_.show(static_cast<int>(100 * (before + done * job_.actions.size()) / job_.size()), 100);
    };
    const auto use = [&](const dirac::Propagator<Spins>& quark) {
      const dirac::Correlators correlators = hadrons(quark, job_.momenta);
      const std::string path = job_.output(file, quark.action);
      if (!path.empty()) {
        io::Output output(world_, path, job_.overwrite);
        save_propagator(quark, correlators, output,
                        {job_.save_propagator,
                         {{"gauge_file", file},
                          {"gauge_checksum", lattice::checksum(configuration)},
                          {"plaquette", lattice::plaquette(configuration.links)},
                          {"tolerance", options.stopping.tolerance}}});
      }
      add(file, quark.action, path, describe(quark, correlators, json_));
    };
    dirac::for_each_propagator<Spins>(configuration.links, job_.actions, job_.source, options, use);
  }

  /// A single result is at the top level, and several are a list.
  void add(const std::string& file, const dirac::Action& action, const std::string& output, const Report& values) {
    Report result;
    result.add("file", file);
    result.add("mass", action.mass);
    if (action.twisted_mass) result.add("twisted_mass", *action.twisted_mass);
    if (action.naik_epsilon) result.add("naik_epsilon", *action.naik_epsilon);
    if (!output.empty()) result.add("output", output);
    result.entries.insert(result.entries.end(), values.entries.begin(), values.entries.end());
    if (job_.size() > 1 && !json_) {
      report_.figures += '\n' + as_table(result);
    } else {
      const std::string place = job_.size() > 1 ? fmt::format("results/{}/", finished_) : "";
      for (const auto& [key, value] : result.entries) report_.add(place + key, value);
    }
    ++finished_;
  }

  const PropagatorJob& job_;
  Communicator world_;
  bool json_;
  Progress progress_;
  Report report_;
  std::size_t finished_ = 0;
};

}  // namespace

Report propagator(CommandLine& line, const Communicator& world) {
  const PropagatorJob job(line);
  const lattice::FileInfo first = lattice::inspect_file(world, job.files.at(0), job.load);
  for (const std::string& file : job.files) lattice::inspect_file(world, file, {first.group, first.extents});
  job.check_outputs(world);
  lattice::Configuration configuration = lattice::load_configuration(Execution(), world, job.files[0], job.load);
  catch_stop_signals();
  return Run(job, world, line.json())(configuration);
}

}  // namespace tessera::apps
