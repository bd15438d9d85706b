#include <tessera/io/hdf5.hpp>
#include <tessera/quantum/run/branches.hpp>
#include <tessera/quantum/run/run.hpp>

namespace tessera::quantum {
namespace {

void check(const qasm::Program& program, const RunOptions& options) {
  if (options.top < 0 || options.top > max_likeliest)
    throw InputError("top is {}; it must be from 0 to {}", options.top, max_likeliest);
  if (const std::int64_t shots = options.shots.value_or(default_shots); shots < 1 || shots > max_shots)
    throw InputError("shots is {}; it must be from 1 to {}", shots, max_shots);
  if (options.max_steps < 1) throw InputError("max-steps is {}; it must be positive", options.max_steps);
  for (const Noise& noise : options.noise)
    if (!(noise.p >= 0 && noise.p <= 1))
      throw InputError("noise has the probability {}; it must be from 0 to 1", noise.p);
  if (!options.noise.empty() && options.method == Method::statevector)
    throw InputError("one statevector cannot have noise; the method must be density_matrix or trajectories");
  const std::string& name = program.sources.at(0).name;
  if (program.qubits == 0) throw InputError("{} has no qubits", name);
  for (const PauliSum& observable : options.observables)
    for (const PauliTerm& term : observable)
      if (const int needed = std::bit_width(term.string.qubits()); needed > program.qubits)
        throw InputError("an observable acts on qubit {}, but those of {} are 0 to {}", needed - 1, name,
                         program.qubits - 1);
}

bool holds_density_matrix(const Communicator& world, const std::string& path) {
  try {
    return world.any(world.is_root() &&
                     io::Hdf5File(path, io::Hdf5File::Mode::read).attribute<std::string>("/", "kind") ==
                         "density_matrix");
  } catch (const InputError&) {
    return world.any(false);  // loading it says what is wrong
  }
}

/// One attempt at a run, on the qubits that are known to be needed.
class Attempt {
 public:
  Attempt(const Execution& space, const Communicator& world, const qasm::Program& program, const RunOptions& options,
          qasm::MachineOptions& machine)
      : space_(space),
        world_(world),
        program_(program),
        options_(options),
        machine_(machine),
        qubits_(std::max(1, static_cast<int>(machine.qubits.size()))) {}

  /// If the program needs another qubit, adds that to the machine's options, and has no result.
  std::optional<RunResult> run() const {
    const bool loads_mixed = !options_.load_state.empty() && holds_density_matrix(world_, options_.load_state);
    if (loads_mixed && options_.method.value_or(Method::density_matrix) != Method::density_matrix)
      throw InputError("{} holds a density matrix, so the method must be density_matrix", options_.load_state);
    if (loads_mixed) return on_loaded(load_density_matrix);

    if (std::optional<DensityMatrix> rho = density_matrix()) {
      const auto start = [&](DensityMatrix& state) {
        options_.load_state.empty() ? state.set_basis_state(0) : state.set_pure_state(loaded(load_state_vector));
      };
      start(*rho);
      return on(std::move(*rho), start);
    }
    if (!options_.load_state.empty()) return on_loaded(load_state_vector);
    return on(StateVector(space_, world_, qubits_, options_.state),
              [](StateVector& state) { state.set_basis_state(0); });
  }

 private:
  /// If the method is to be one.
  std::optional<DensityMatrix> density_matrix() const {
    const bool wanted = options_.method ? options_.method == Method::density_matrix : !options_.noise.empty();
    try {
      if (wanted) return DensityMatrix(space_, world_, qubits_, options_.state);
    } catch (const InputError&) {
      if (options_.method) throw;
    }
    return {};
  }

  template <class Kept>
  using Load = Kept (*)(const Execution&, const Communicator&, const std::string&, const StateOptions&);

  template <class Kept>
  Kept loaded(Load<Kept> load) const {
    Kept state = load(space_, world_, options_.load_state, options_.state);
    if (state.qubits() != qubits_)
      throw InputError("{} has {} qubits, but the program declares {}", options_.load_state, state.qubits(), qubits_);
    return state;
  }

  template <class Kept>
  std::optional<RunResult> on_loaded(Load<Kept> load) const {
    return on(loaded(load), [&](Kept& state) {
      state = Kept(space_, world_, 1, options_.state);  // there is no room for two
      state = loaded(load);
    });
  }

  template <class Kept, class Restart>
  std::optional<RunResult> on(Kept state, const Restart& restart) const {
    const Method method = state.is_density_matrix() ? Method::density_matrix
                          : options_.noise.empty()  ? Method::statevector
                                                    : Method::trajectories;
    Tally tally(options_, machine_.qubits);
    Branches<Kept> branches(std::move(state), restart, Schedule(program_, machine_, options_), options_);
    if (!branches.run(tally)) {
      machine_.qubits = branches.qubits();
      std::ranges::sort(machine_.qubits);
      return {};
    }
    RunResult result = std::move(tally).result();
    result.method = method;
    return result;
  }

  const Execution& space_;
  const Communicator& world_;
  const qasm::Program& program_;
  const RunOptions& options_;
  qasm::MachineOptions& machine_;
  int qubits_;
};

}  // namespace

RunResult run(const Execution& space, const Communicator& world, const qasm::Program& program,
              const RunOptions& options) {
  check(program, options);
  qasm::MachineOptions machine{
      .inputs = options.inputs, .starts_at_zero = options.load_state.empty(), .max_steps = options.max_steps};
  if (!options.load_state.empty() || options.save_state != nullptr) machine.qubits = qasm::all_qubits(program);
  machine.qubits = qasm::survey(program, machine).qubits;
  // Each attempt has twice the amplitudes of the last, so those that fail cost little.
  while (true)
    if (std::optional<RunResult> result = Attempt(space, world, program, options, machine).run())
      return std::move(*result);
}

}  // namespace tessera::quantum
