#include "commands.hpp"
#include "progress.hpp"

#include <tessera/io/output.hpp>
#include <tessera/quantum/run/run.hpp>

#include <filesystem>

namespace tessera::apps {
namespace {

using quantum::Method, quantum::Noise;

const std::vector<std::pair<std::string, Method>> methods = {{"statevector", Method::statevector},
                                                             {"density_matrix", Method::density_matrix},
                                                             {"trajectories", Method::trajectories}};

/// A list of name=value.
void pairs_option(CommandLine& line, const std::string& name, const std::string& form, const std::string& help,
                  const std::function<void(const std::string&, const std::string&)>& set) {
  const auto set_all = [=](const std::string& text) {
    for (std::string entry : split_list(text)) {
      const std::size_t equals = entry.find('=');
      if (equals != std::string::npos) entry[equals] = ',';
      const std::vector<std::string> pair = split_list(entry);
      if (pair.size() != 2) throw InputError("'{}' is not of the form {}", entry, form);
      set(pair[0], pair[1]);
    }
  };
  line.add({name, form, help, set_all}).repeatable();
}

Noise parse_noise(const std::string& channel, const std::string& p) {
  using enum Noise::Kind;
  constexpr Noise::Kind kinds[] = {depolarising, depolarising, amplitude_damping, dephasing};
  Noise noise{kinds[find_choice(channel, {"depolarising", "depolarizing", "amplitude_damping", "dephasing"})], 0};
  parse_value(p, noise.p);
  return noise;
}

quantum::PauliSum read_observable(const std::string& text) {
  try {
    return quantum::parse_pauli_sum(text, "--observable");
  } catch (const InputError& error) {
    if (std::error_code ignored; std::filesystem::exists(text, ignored)) return quantum::read_pauli_sum(text);
    throw InputError("{}; nor is '{}' a file", error.what(), text);
  }
}

/// `pattern` makes a key of each name.
Report::Named<double> keyed(const char* pattern, const std::vector<std::string>& names,
                            const std::vector<double>& values) {
  Report::Named<double> entries;
  for (std::size_t k = 0; k < values.size(); ++k)
    entries.emplace_back(fmt::format(fmt::runtime(pattern), names[k]), values[k]);
  return entries;
}

void add_for_programs(Report& report, quantum::RunResult result, const std::vector<std::string>& observables) {
  if (result.exact) report.add("probabilities", result.probabilities);
  report.add("p_one", result.p_one);
  if (result.shots > 0) report.entries.emplace_back("counts", std::move(result.counts));
  report.add("expectations", keyed("{}", observables, result.expectations));
  if (!result.expectation_errors.empty())
    report.add("expectation_errors", keyed("{}", observables, result.expectation_errors));
}

void add_for_people(Report& report, const quantum::RunResult& result, const std::vector<std::string>& observables,
                    std::int64_t top) {
  if (!observables.empty()) report.add("expectations", keyed("<{}>", observables, result.expectations));
  if (!result.expectation_errors.empty())
    report.add("errors", keyed("error of <{}>", observables, result.expectation_errors));
  const auto first = result.counts.begin(), last = first + std::min<std::int64_t>(top, std::ssize(result.counts));
  report.figures = bar_chart("outcome", "probability", result.probabilities) +
                   bar_chart("outcome", "count", Report::Named<double>(first, last));
}

}  // namespace

Report circuit(CommandLine& line, const Communicator& world) {
  using quantum::Precision;
  std::string path, save_path;
  std::vector<std::string> observables;
  bool overwrite = false;
  quantum::RunOptions options;
  line.argument("file", path, "A program in OpenQASM 2 or 3");
  line.option("top", options.top, "How many of the likeliest outcomes to list");
  line.option("shots", options.shots,
              fmt::format("Outcomes to draw (default: {} if there is no exact result)", quantum::default_shots));
  line.option("seed", options.seed, "For the shots");
  pairs_option(line, "input", "NAME=VALUE", "Values of the program's inputs, such as theta=pi/4",
               [&](auto& name, auto& value) {
                 if (!options.inputs.emplace(name, value).second) throw InputError("{} is given twice", name);
               });
  line.option("observable", observables, "Pauli sums such as '0.5 Z0 Z1 - X2', or files that have one").repeatable();
  pairs_option(line, "noise", "CHANNEL=P", "depolarising, amplitude_damping or dephasing, on each qubit of each gate",
               [&](auto& channel, auto& p) { options.noise.push_back(parse_noise(channel, p)); });
  line.choice("method", options.method, methods,
              "By default with noise: density_matrix if it fits, or else trajectories");
  line.choice("precision", options.state.precision, {{"fp64", Precision::fp64}, {"fp32", Precision::fp32}},
              "Of the amplitudes");
  line.option("load-state", options.load_state, "Start from the state in this HDF5 file");
  line.option("save-state", save_path, "Write the state before the final measurements to this HDF5 file");
  line.toggle("overwrite", overwrite, "Replace an existing file");
  line.option("max-steps", options.max_steps, "The classical work after which a shot counts as endless");
  line.parse();

  quantum::qasm::Program program;
  world.together([&] {
    program = quantum::qasm::parse_file(path);
    for (const std::string& text : observables) {
      if (std::ranges::count(observables, text) > 1) throw InputError("--observable: '{}' is given twice", text);
      options.observables.push_back(read_observable(text));
    }
  });
  std::optional<io::Output> output;
  if (!save_path.empty()) options.save_state = &output.emplace(world, save_path, overwrite);
  Progress progress(world, "shots");
  progress.show(0, 1);
  options.on_progress = [&](std::int64_t done, std::int64_t total) {
    if (done < total) progress.show(done, total);
  };
  quantum::RunResult result = quantum::run(Execution(), world, program, options);

  Report report;
  report.notes = program.notes;
  report.add("qubits", program.qubits);
  report.add("simulated_qubits", result.simulated_qubits);
  report.add("method",
             std::ranges::find(methods, result.method, [](const auto& entry) { return entry.second; })->first);
  report.add("exact", result.exact);
  if (result.shots > 0) report.add("shots", result.shots);
  line.json() ? add_for_programs(report, std::move(result), observables)
              : add_for_people(report, result, observables, options.top);
  return report;
}

}  // namespace tessera::apps
