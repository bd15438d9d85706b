#include <tessera/kernels/math/random.hpp>
#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/elements.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/outcomes.hpp>
#include <tessera/quantum/pauli_passes.hpp>

#include <fmt/ranges.h>

namespace tessera::quantum {
namespace {

int register_qubits(int qubits, int indices) {
  if (qubits < 1 || qubits > max_qubits / indices)
    throw InputError("a {} cannot have {} qubits; the range is 1 to {}",
                     indices == 1 ? "statevector" : "density matrix", qubits, max_qubits / indices);
  return qubits * indices;
}

/// The entry within which the running sum passes `target`, which is left as the remainder. Its value is not 0.
std::size_t locate(std::span<const double> table, double& target) {
  std::size_t found = 0;
  for (std::size_t i = 0; i < table.size() && target >= 0; ++i) {
    if (table[i] > 0) found = i;
    target -= table[i];
  }
  target = std::max(0.0, target + table[found]);
  return found;
}

/// Re Tr(H rho) for each sum H. Tr(Z^z X^x rho) is the sum of (-1)^(i . z) rho[i ^ x, i].
std::vector<double> real_traces(detail::Workspace& workspace, detail::Words words, int sums, Register& rho) {
  std::ranges::sort(words, {}, &detail::Word::x);
  std::vector<double> totals(sums);
  std::vector<Amplitude> traces;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word == words.begin() || word->x != word[-1].x) {
      traces = detail::read_diagonal(workspace, rho, word->x);
      detail::walsh_transform(traces);
    }
    totals[word->sum] += (word->coefficient * traces[word->z]).real();
  }
  return totals;
}

std::vector<double> expect(const State& state, detail::Words words, int sums) {
  Register& amplitudes = state.storage();
  if (state.is_density_matrix()) return real_traces(state.workspace(), std::move(words), sums, amplitudes);
  return detail::real_brackets(state.workspace(), amplitudes, std::move(words), sums, amplitudes);
}

}  // namespace

double uniform(std::uint64_t seed, std::uint64_t place) {
  const auto word = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  const auto bits =
      r123::Philox4x32()({{word(place), word(place >> 32), 0, detail::for_caller}}, {{word(seed), word(seed >> 32)}});
  return static_cast<double>(std::uint64_t{bits.v[0]} << 21 | bits.v[1] >> 11) * 0x1p-53;
}

State::State(const Execution& space, const Communicator& world, int qubits, int indices, const StateOptions& options)
    : qubits_(qubits),
      register_(space, world, register_qubits(qubits, indices), options),
      workspace_(std::make_shared<detail::Workspace>(space)) {}

State::State(const State& other)
    : qubits_(other.qubits_),
      register_(other.register_.space(), other.register_.world(), other.register_.qubits(), other.options()),
      workspace_(other.workspace_) {
  copy_from(other);
}

QubitList State::all_qubits() const {
  QubitList all(qubits_);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void State::copy_from(const State& other) {
  require_like(other);
  register_.copy_from(other.register_);
  unknown_growth_ = other.unknown_growth_;
}

void State::set_basis_state(std::uint64_t number) {
  if (number >> qubits_ != 0)
    throw InputError("{} qubits have no basis state {}; the last is {}", qubits_, number, first_qubits(qubits_));
  unnormalised_storage().set_basis_state(is_density_matrix() ? number | number << qubits_ : number);
}

void State::set_plus_state() {
  set_basis_state(0);
  for (int qubit = 0; qubit < qubits_; ++qubit) push(gates::h(qubit));
}

void State::apply(const Gate& gate) {
  detail::require_valid(gate, qubits_);
  gate.is_parametric() ? push(gate.bound({})) : push(gate);
}

void State::apply(const Circuit& circuit, std::span<const double> parameters) {
  detail::require_valid(circuit, parameters, qubits_);
  for (const Gate& gate : circuit) gate.is_parametric() ? push(gate.bound(parameters)) : push(gate);
}

void State::push(const Gate& map) {
  register_.push(map);
  if (is_density_matrix()) register_.push(map.conjugate(qubits_));
}

void State::push_and_normalise(const Gate& map, double most_growth) {
  constexpr double far_from_overflow = 1e12;
  push(map);
  unknown_growth_ *= most_growth;
  if (unknown_growth_ > far_from_overflow) storage();
}

Register& State::storage() const {
  if (std::exchange(unknown_growth_, 1) != 1) {
    const double total = detail::marginal(*workspace_, register_, {})[0];
    detail::require_outcomes(total);
    register_.push(detail::scaling(1 / std::sqrt(total)));
  }
  return register_;
}

Register& State::unnormalised_storage() {
  unknown_growth_ = 1;
  return register_;
}

void State::finish() const {
  storage().with_amplitudes([](void* /*data*/) {});
  register_.space().fence("tessera::quantum::finish");
}

Register& State::distribution() const {
  if (!is_density_matrix()) return storage();
  std::vector<Amplitude> roots = detail::read_diagonal(*workspace_, register_);
  for (Amplitude& root : roots) root = std::sqrt(std::max(root.real(), 0.0));
  return workspace_->replica(roots);
}

QubitSet State::checked_set(const QubitList& qubits) const {
  const QubitSet set = detail::checked_set(qubits);
  detail::require_within(set, qubits_);
  return set;
}

QubitSet State::checked_ones(const QubitList& qubits, std::uint64_t outcome) const {
  checked_set(qubits);
  if (outcome >> qubits.size() != 0)
    throw InputError("{} qubits have no outcome {}; the last is {}", qubits.size(), outcome,
                     first_qubits(std::ssize(qubits)));
  QubitSet ones = 0;
  for (const int k : Members(outcome)) ones |= bit(qubits[k]);
  return ones;
}

double State::total_probability() const { return probability({}, 0); }

double State::probability(const QubitList& qubits, std::uint64_t outcome) const {
  const detail::Condition condition{checked_set(qubits), checked_ones(qubits, outcome)};
  return detail::marginal(*workspace_, distribution(), {}, condition)[0];
}

std::vector<double> State::probabilities(const QubitList& qubits) const {
  if (count(checked_set(qubits)) > max_listed_qubits)
    throw InputError("the probabilities of {} qubits are too many to list, over the limit of {}; ask for the likeliest",
                     qubits.size(), max_listed_qubits);
  // The table on the device stays small; each condition reads only its own part of the state.
  const auto low = std::span(qubits).first(std::min<std::size_t>(qubits.size(), 22));
  const QubitList high(qubits.begin() + std::ssize(low), qubits.end());
  Register& psi = distribution();
  std::vector<double> all(bit(std::ssize(qubits)));
  for (std::uint64_t part = 0; part < bit(std::ssize(high)); ++part)
    workspace_->download(detail::tabulate(*workspace_, psi, low, {checked_set(high), checked_ones(high, part)}),
                         std::span(all).subspan(part << low.size(), bit(std::ssize(low))));
  return all;
}

std::vector<double> State::p_one() const { return detail::p_one(*workspace_, distribution()); }

std::vector<Outcome> State::likeliest(const QubitList& qubits, std::int64_t most) const {
  checked_set(qubits);
  if (most < 0 || most > max_likeliest)
    throw InputError("the {} likeliest outcomes cannot be listed; ask for 0 to {}", most, max_likeliest);
  if (most == 0) return {};
  return detail::likeliest(*workspace_, distribution(), qubits, most, options().precision);
}

std::vector<Count> State::sample(const QubitList& qubits, std::int64_t shots, std::uint64_t seed) const {
  checked_set(qubits);
  if (shots < 0 || shots > max_shots) throw InputError("{} shots cannot be taken; ask for 0 to {}", shots, max_shots);
  if (shots == 0) return {};
  return detail::sample(*workspace_, distribution(), qubits, shots, seed);
}

double State::expectation(const PauliSum& observable) const {
  return expect(*this, detail::checked_words(observable, qubits_), 1)[0];
}

std::vector<double> State::expectations(std::span<const PauliString> strings) const {
  detail::Words words;
  for (const PauliString& string : strings) {
    detail::require_within(string.qubits(), qubits_);
    words.push_back(detail::word(string, 1, std::ssize(words)));
  }
  return expect(*this, std::move(words), std::ssize(strings));
}

Outcome State::measure(const QubitList& qubits, double uniform) {
  checked_set(qubits);
  detail::require_uniform(uniform);
  // The high bits are settled first, as if the outcomes were in one table.
  constexpr std::size_t at_once = 12;
  Register& psi = distribution();
  Outcome outcome{0, 0};
  double target = 0;
  QubitList settled;
  do {
    const auto open = std::span(qubits).first(qubits.size() - settled.size());
    const auto next = open.last(std::min(open.size(), at_once));
    const std::vector<double> table =
        detail::marginal(*workspace_, psi, next, {checked_set(settled), checked_ones(settled, outcome.bits)});
    if (settled.empty()) {
      const double total = std::accumulate(table.begin(), table.end(), 0.0);
      detail::require_outcomes(total);
      target = uniform * total;
    }
    const std::size_t found = locate(table, target);
    outcome = {outcome.bits << next.size() | found, table[found]};
    settled.insert(settled.begin(), next.begin(), next.end());
  } while (settled.size() < qubits.size());
  project(qubits, outcome.bits, outcome.probability);
  return outcome;
}

double State::force(const QubitList& qubits, std::uint64_t outcome) {
  // Below this, what is left of the state is rounding.
  const double epsilon = options().precision == Precision::fp64 ? 1e-15 : 1e-7;
  const double least = (is_density_matrix() ? epsilon : epsilon * epsilon) / bit(count(checked_set(qubits)));
  const double found = probability(qubits, outcome);
  if (!(found > least))
    throw InputError("the outcome {} has the probability {:.3g}, so it cannot be forced", outcome, found);
  project(qubits, outcome, found);
  return found;
}

void State::project(const QubitList& qubits, std::uint64_t outcome, double probability) {
  const QubitSet ones = checked_ones(qubits, outcome);
  if (!(probability > 0 && std::isfinite(probability)))
    throw InputError("a state cannot be divided by the probability {}; it must be positive", probability);
  storage();
  for (const int qubit : qubits) {
    const double one = contains(ones, qubit) ? 1 : 0;
    push({Gate::Single{qubit, {{{1 - one, 0}, {0, one}}}}});
  }
  if (probability != 1) push(detail::scaling(1 / std::sqrt(probability), qubits.empty() ? 0 : qubits.back()));
}

void State::require_like(const State& other) const {
  const auto traits = [](const State& state) {
    const std::string_view precision = state.options().precision == Precision::fp64 ? "fp64" : "fp32";
    return std::tuple(state.qubits_, precision, state.register_.owners().size());
  };
  if (traits(*this) != traits(other))
    throw InputError("the states must have the same (qubits, precision, ranks), but have {} and {}", traits(*this),
                     traits(other));
}

Gate detail::scaling(double factor, int qubit) { return {Gate::Single{qubit, {{{factor, 0}, {0, factor}}}}}; }

}  // namespace tessera::quantum
