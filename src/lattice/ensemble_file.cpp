#include <tessera/io/hdf5.hpp>
#include <tessera/lattice/ensemble_file.hpp>
#include <tessera/lattice/files/files.hpp>
#include <tessera/lattice/observables.hpp>

#include <fmt/ranges.h>

#include <filesystem>

namespace tessera::lattice {
namespace {

using io::Hdf5File;

/// All that decides the bits of a chain, under the names of the program's flags.
io::Attributes parameters_of(const Chain& chain, const std::string& start_file) {
  const ChainOptions& options = chain.options();
  io::Attributes parameters{
      {"group", to_string(options.group)},        {"lattice", to_string(chain.configuration().lattice().extents())},
      {"beta", options.couplings.beta},           {"seed", options.seed},
      {"thermalize", options.thermalize},         {"start", options.hot_start ? "hot" : "cold"},
      {"algorithm", to_string(options.algorithm)}};
  // Without its folder, so that a run can move.
  if (!start_file.empty()) parameters["start"] = std::filesystem::path(start_file).filename().string();
  std::vector<double> kappa, eta;
  for (const Doublet& doublet : options.couplings.doublets) {
    kappa.push_back(doublet.kappa);
    eta.push_back(doublet.eta);
  }
  if (!kappa.empty()) parameters.insert({{"kappa", kappa}, {"eta", eta}});
  if (const auto& mixing = options.couplings.mixing)
    parameters.insert({{"mu", mixing->mu}, {"xi", std::vector(mixing->xi.values, std::end(mixing->xi.values))}});
  if (options.algorithm == Algorithm::heatbath) {
    parameters["overrelax"] = std::int64_t{options.overrelax};
  } else {
    parameters.insert({{"integrator", to_string(options.integrator)},
                       {"trajectory_length", options.trajectory_length},
                       {"steps", std::int64_t{options.steps}}});
  }
  return parameters;
}

void check_same(const std::string& path, const io::Attributes& stored, const io::Attributes& given) {
  const auto text = [](const io::Attributes& parameters, const std::string& name) -> std::string {
    if (!parameters.contains(name)) return "not set";
    return std::visit([](const auto& value) { return fmt::format("{}", value); }, parameters.at(name));
  };
  io::Attributes either = stored;
  either.insert(given.begin(), given.end());
  std::vector<std::string> differences;
  for (const auto& [name, value] : either)
    if (text(stored, name) != text(given, name))
      differences.push_back(fmt::format("{} is {} there and {} here", name, text(stored, name), text(given, name)));
  if (!differences.empty())
    throw InputError("cannot resume {} with other parameters: {}. Give the same ones, or choose another --output", path,
                     fmt::join(differences, "; "));
}

std::string state_checksum(const Chain& chain) { return fmt::format("{:016x}", checksum(chain.configuration())); }

/// A stretch of the history that is stored as one group.
struct Phase {
  std::string group;
  std::int64_t first, length;
};

std::array<Phase, 2> phases(const Chain& chain) {
  const std::int64_t done = chain.state().updates, thermalized = std::min(done, chain.options().thermalize);
  return {{{"thermalization", 0, thermalized}, {"history", thermalized, done - thermalized}}};
}

}  // namespace

void save_chain(io::Output& output, const Chain& chain, const std::string& start_file, const History& history) {
  io::Attributes state{{"updates", chain.state().updates},
                       {"step_size", chain.state().step_size},
                       {"state_checksum", state_checksum(chain)}};
  if (!start_file.empty()) state["start_checksum"] = chain.state().start_checksum;
  const auto add_chain = [&](Hdf5File& file) {
    file.create_group("parameters");
    file.add_attributes("parameters", parameters_of(chain, start_file));
    file.create_group("state");
    file.add_attributes("state", state);
    if (history.empty()) return;
    for (const Phase& phase : phases(chain)) {
      file.create_group(phase.group);
      for (std::size_t i = 0; i < history.size(); ++i)
        file.write_series(phase.group + '/' + chain.observables()[i],
                          std::span(history[i]).subspan(phase.first, phase.length));
    }
  };
  output.write([&](const std::string& path) {
    write_configuration(chain.configuration(), path);
    chain.configuration().lattice().communicator().on_root([&] {
      Hdf5File file(path, Hdf5File::Mode::extend);
      add_chain(file);
      file.close();
    });
  });
}

History restore_chain(const std::string& path, Chain& chain, const std::string& start_file) {
  const Communicator& communicator = chain.configuration().lattice().communicator();
  const bool is_hdf5 = inspect_file(communicator, path).format == Format::hdf5;
  History history(chain.observables().size());
  communicator.together([&] {
    if (!is_hdf5 || !Hdf5File(path, Hdf5File::Mode::read).contains("history"))
      throw InputError("cannot resume {}: it holds a configuration but no chain; begin one from it with --start", path);
    const Hdf5File file(path, Hdf5File::Mode::read);
    check_same(path, file.attributes("parameters"), parameters_of(chain, start_file));
    chain.state() = {file.attribute<std::int64_t>("state", "updates"), file.attribute<double>("state", "step_size")};
    if (!start_file.empty()) chain.state().start_checksum = file.attribute<std::uint64_t>("state", "start_checksum");
    for (const Phase& phase : phases(chain))
      for (std::size_t i = 0; i < history.size(); ++i) {
        const std::vector<double> values = file.read_series(phase.group + '/' + chain.observables()[i], phase.length);
        history[i].insert(history[i].end(), values.begin(), values.end());
      }
  });
  load_into(chain.configuration(), path);
  return history;
}

bool holds_state(const std::string& path, const Chain& chain) {
  const std::string wanted = state_checksum(chain);
  const Communicator& communicator = chain.configuration().lattice().communicator();
  bool same = false;
  communicator.on_root([&] {
    try {
      same = Hdf5File(path, Hdf5File::Mode::read).attribute<std::string>("state", "state_checksum") == wanted;
    } catch (const InputError&) {
      same = false;
    }
  });
  return communicator.any(same);
}

}  // namespace tessera::lattice
