#include <tessera/core/runtime.hpp>
#include <tessera/quantum/engine/executor.hpp>
#include <tessera/quantum/engine/merger.hpp>
#include <tessera/quantum/engine/register.hpp>
#include <tessera/quantum/gates.hpp>

#include <algorithm>

namespace tessera::quantum {
namespace {

using engine::Amplitudes;

/// The ranks that share out a state of this size.
Communicator owners_of(const Communicator& world, int qubits, const StateOptions& options) {
  if (qubits < 1 || qubits > max_qubits)
    throw InputError("a state cannot have {} qubits; the range is 1 to {}, or half that for a density matrix", qubits,
                     max_qubits);
  const auto ranks = static_cast<unsigned>(world.size());
  if (!std::has_single_bit(ranks))
    throw InputError("quantum states need a power of two of ranks, such as {}, not {}", std::bit_floor(ranks), ranks);
  return qubits - std::countr_zero(ranks) < std::max(2, options.min_local_qubits) ? Communicator() : world;
}

int rank_bits(const Communicator& owners) { return std::countr_zero(static_cast<unsigned>(owners.size())); }

void require_room(const Communicator& world, int qubits, const StateOptions& options) {
  constexpr std::size_t worth_asking = 1 << 26, for_buffers = 1 << 27;
  const std::size_t needed = Register::bytes(world, qubits, options);
  if (needed < worth_asking) return;
  const std::size_t free = world.all_reduce(memory_share(world), MPI_MIN);
  if (needed + for_buffers <= free) return;
  const std::size_t factor = std::bit_ceil((needed + for_buffers) / std::max<std::size_t>(free, 1) + 1);
  std::string remedy = fmt::format("{} ranks with as much memory each", factor * world.size());
  if (options.precision == Precision::fp64)
    remedy += factor == 2 ? ", or fp32" : fmt::format(", or {} in fp32", factor / 2 * world.size());
  throw InputError(
      "2^{} amplitudes need {} bytes ({:.4g} GB) on each rank, but {:.4g} GB are free; they would fit on {}", qubits,
      needed, static_cast<double>(needed) / 1e9, static_cast<double>(free) / 1e9, remedy);
}

}  // namespace

struct Register::State : engine::Placement {
  State(const Execution& space, const Communicator& all, const Communicator& owners, int qubits,
        const StateOptions& chosen, const engine::Tiling& tiling)
      : Placement{Layout::in_order(qubits, tiling.local)},
        world(all),
        options(chosen),
        amplitudes(space, owners, options.precision, tiling.local, tiling.stored),
        queue(qubits),
        executor(tiling, options) {}
  Communicator world;
  StateOptions options;
  Amplitudes amplitudes;
  engine::Merger queue;
  engine::Executor executor;

  void write_zeros() { amplitudes.clear(std::exchange(unwritten, 0)); }
  QubitSet local_set() const { return layout.qubits_at(first_qubits(layout.local_qubits)); }

  /// Trades the places of pairs of a qubit that is not local and one that is.
  void trade(const std::vector<std::pair<int, int>>& qubits) {
    write_zeros();
    Amplitudes::BitPairs bits;
    for (const auto& [global, local] : qubits) {
      bits.emplace_back(layout.position[global] - layout.local_qubits, layout.position[local]);
      std::swap(layout.position[global], layout.position[local]);
    }
    amplitudes.swap_between_ranks(bits);
  }

  void make_local(QubitSet wanted) {
    if (count(wanted) > layout.local_qubits)
      throw InputError("an operation on {} qubits needs them all on one rank, which holds {}; use fewer ranks",
                       count(wanted), layout.local_qubits);
    std::vector<std::pair<int, int>> qubits;
    std::uint64_t spare = layout.address(local_set() & ~wanted);
    for (const int qubit : Members(wanted & ~local_set())) {
      const std::uint64_t highest = std::bit_floor(spare);
      qubits.emplace_back(qubit, std::countr_zero(layout.qubits_at(highest)));
      spare ^= highest;
    }
    if (!qubits.empty()) trade(qubits);
  }

  void apply_in_own_pass(const Gate& gate) {
    Gate::Table table = *std::get<Gate::SharedTable>(gate.action);
    if (!table.diagonal) make_local(gate.targets());
    write_zeros();
    for (int& target : table.targets) target = layout.position[target];
    amplitudes.multiply(table, layout.address(gate.controls), layout.address(gate.control_values));
  }
};

Register::Register(const Execution& space, const Communicator& world, int qubits, const StateOptions& options) {
  const Communicator owners = owners_of(world, qubits, options);
  const int local = qubits - rank_bits(owners);
  require_room(world, qubits, options);
  // All ranks must make the same plans.
  const auto tiling = engine::Tiling::choose(local, options, owners.all_reduce(space.concurrency(), MPI_MIN));
  state_ = std::make_unique<State>(space, world, owners, qubits, options, tiling);
  set_basis_state(0);
}

Register::Register(Register&&) noexcept = default;
Register& Register::operator=(Register&&) noexcept = default;
Register::~Register() = default;

std::size_t Register::bytes(const Communicator& world, int qubits, const StateOptions& options) {
  const int global = rank_bits(owners_of(world, qubits, options));
  return engine::amplitude_bytes(options.precision) << (qubits - global);
}

int Register::qubits() const { return static_cast<int>(state_->layout.position.size()); }
const StateOptions& Register::options() const { return state_->options; }
const Execution& Register::space() const { return state_->amplitudes.space(); }
const Communicator& Register::world() const { return state_->world; }
const Communicator& Register::owners() const { return state_->amplitudes.owners(); }
std::int64_t Register::local_size() const { return bit(state_->layout.local_qubits); }
std::uint64_t Register::first_address() const { return owners().rank() * local_size(); }

void Register::set_basis_state(std::uint64_t number) {
  discarded_data();
  state_->unwritten = local_size() - 1;
  state_->amplitudes.set_first((number & ~state_->unwritten) == first_address() ? 1 : 0);
  for (const int qubit : Members(number & state_->unwritten)) push(gates::x(qubit));
}

void Register::copy_from(Register& other) {
  if (&other == this) return;
  if (other.qubits() != qubits() || other.local_size() != local_size() ||
      other.options().precision != options().precision)
    throw InputError("a state can only be copied into one of the same size, precision and ranks");
  other.current_data();
  discarded_data();
  state_->layout = other.state_->layout;
  state_->amplitudes.copy_from(other.state_->amplitudes);
}

void Register::push(const Gate& gate) {
  // Long enough that the last, part-filled pass of a batch does not count, and short enough to stay in a cache.
  constexpr std::size_t batch_nodes = 8192;
  if (!engine::Merger::takes(gate)) {
    flush();
    return state_->apply_in_own_pass(gate);
  }
  state_->queue.add(gate);
  if (state_->queue.nodes() >= batch_nodes || !options().fuse) flush();
}

void Register::flush() {
  if (state_->queue.empty()) return;
  state_->executor.run(state_->queue.finish(), state_->amplitudes, *state_);
  state_->queue.clear();
}

const Layout& Register::layout() {
  flush();
  return state_->layout;
}

void Register::arrange(const Layout& target) {
  if (layout() == target) return;
  Layout& now = state_->layout;
  const QubitSet global = target.qubits_at(~first_qubits(now.local_qubits));
  while (true) {
    std::vector<std::pair<int, int>> trades;
    QubitSet misplaced = 0;
    for (const int qubit : Members(global)) {
      if (now.position[qubit] < now.local_qubits) {
        trades.emplace_back(std::countr_zero(now.qubits_at(bit(target.position[qubit]))), qubit);
      } else if (now.position[qubit] != target.position[qubit]) {
        misplaced = bit(qubit);
      }
    }
    if (trades.empty() && misplaced == 0) break;
    // Qubits that only want each other's rank bits get there by way of a local bit.
    trades.empty() ? state_->make_local(misplaced) : state_->trade(trades);
  }
  std::vector<int> destination(now.local_qubits);
  for (const int qubit : Members(state_->local_set())) destination[now.position[qubit]] = target.position[qubit];
  state_->write_zeros();
  state_->amplitudes.permute(destination);
  now = target;
}

void Register::make_local(QubitSet qubits) {
  flush();
  state_->make_local(qubits);
}

void* Register::current_data() {
  flush();
  state_->write_zeros();
  return state_->amplitudes.data();
}

void* Register::discarded_data() {
  std::iota(state_->layout.position.begin(), state_->layout.position.end(), 0);
  state_->unwritten = 0;
  state_->queue.clear();
  return state_->amplitudes.data();
}

}  // namespace tessera::quantum
