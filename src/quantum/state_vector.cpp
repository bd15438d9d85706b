#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/elements.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/outcomes.hpp>
#include <tessera/quantum/pauli_passes.hpp>
#include <tessera/quantum/state_vector.hpp>

namespace tessera::quantum {
namespace {

/// <K^dagger K> for each Kraus operator, from one pass.
std::vector<double> branch_probabilities(detail::Workspace& workspace, Register& psi, const Channel& channel) {
  const std::vector<int>& targets = channel.targets();
  const std::size_t size = bit(std::ssize(targets));
  const auto is_diagonal = [&](const Channel::Branch& branch) {
    for (std::size_t i = 0; i < size * size; ++i)
      if (i % (size + 1) != 0 && branch.effect[i] != 0.0) return false;
    return true;
  };
  std::vector<double> probabilities;
  if (std::ranges::all_of(channel.branches(), is_diagonal)) {
    const std::vector<double> marginal = detail::marginal(workspace, psi, targets);
    for (const Channel::Branch& branch : channel.branches()) {
      double& sum = probabilities.emplace_back();
      for (std::size_t i = 0; i < size; ++i) sum += branch.effect[i * (size + 1)].real() * marginal[i];
    }
    return probabilities;
  }
  detail::Words words;
  for (int k = 0; k < std::ssize(channel.branches()); ++k)
    for (const detail::Word& word : detail::expansion(targets, channel.branches()[k].effect))
      words.emplace_back(word).sum = k;
  return detail::real_brackets(workspace, psi, words, std::ssize(channel.branches()), psi);
}

}  // namespace

StateVector::StateVector(const Execution& space, const Communicator& world, int qubits, const StateOptions& options)
    : State(space, world, qubits, 1, options) {}

void StateVector::set_random_state(std::uint64_t seed) {
  detail::fill_normal(unnormalised_storage(), seed);
  push(detail::scaling(1 / std::sqrt(total_probability())));
}

std::vector<Amplitude> StateVector::amplitudes(std::uint64_t first, std::uint64_t count) const {
  return detail::read_range(workspace(), storage(), first, count);
}

void StateVector::set_amplitudes(std::uint64_t first, std::span<const Amplitude> values) {
  detail::write_range(workspace(), storage(), first, values);
}

// Each operator has some probability in every state. A number that falls within those needs no look at the state.
int StateVector::apply(const Channel& channel, double uniform) {
  detail::require_within(detail::checked_set(channel.targets()), qubits());
  detail::require_uniform(uniform);
  const std::vector<Channel::Branch>& branches = channel.branches();
  int chosen = 0;
  const auto choose = [&](const auto& share) {
    for (int k = 0; k < std::ssize(branches) && uniform >= 0; ++k) {
      if (!(share(k) > 0)) continue;
      chosen = k;
      uniform -= share(k);
    }
  };

  choose([&](int k) { return branches[k].least; });
  if (const Channel::Branch& branch = branches[chosen]; uniform < 0 || channel.is_mixture()) {
    if (branch.map) push_and_normalise(*branch.map, branch.most / branch.least);
    return chosen;
  }
  Register& psi = unnormalised_storage();
  const std::vector<double> weights = branch_probabilities(workspace(), psi, channel);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  detail::require_outcomes(total);
  choose([&](int k) { return weights[k] / total - branches[k].least; });
  psi.push(channel.map(chosen, weights[chosen]));
  return chosen;
}

void StateVector::reset(int qubit, double uniform) {
  if (measure({qubit}, uniform).bits == 1) push(gates::x(qubit));
}

Amplitude inner_product(const StateVector& bra, const StateVector& ket) {
  bra.require_like(ket);
  return detail::bracket(ket.workspace(), bra.storage(), ket.storage());
}

double fidelity(const StateVector& a, const StateVector& b) { return std::norm(inner_product(a, b)); }

}  // namespace tessera::quantum
