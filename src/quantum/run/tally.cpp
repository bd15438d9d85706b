#include <tessera/quantum/run/tally.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tessera::quantum {
namespace {

PauliSum on_simulated_qubits(const PauliSum& observable, const std::vector<int>& qubits) {
  PauliSum sum;
  for (const auto& [coefficient, string] : observable) {
    PauliString moved;
    for (std::size_t k = 0; k < qubits.size() && qubits[k] < max_qubits; ++k) {
      moved.x |= (string.x >> qubits[k] & 1) << k;
      moved.z |= (string.z >> qubits[k] & 1) << k;
    }
    // On an idle qubit Z gives 1, and X and Y give 0.
    if (count(moved.x) == count(string.x)) sum.push_back({coefficient, moved});
  }
  return sum;
}

/// Turns outcomes of qubits into strings of a program's bits.
class Keys {
 public:
  explicit Keys(const std::vector<qasm::ResultBit>& bits) {
    // Qubits are ordered by their highest bit, so that outcomes and strings sort alike.
    for (auto bit = bits.rbegin(); bit != bits.rend(); ++bit) {
      if (bit->qubit >= 0) {
        const auto found = std::ranges::find(qubits_, bit->qubit);
        open_.emplace_back(known_.size(), found - qubits_.begin());
        if (found == qubits_.end()) qubits_.push_back(bit->qubit);
      }
      known_ += bit->value ? '1' : '0';
    }
    std::ranges::reverse(qubits_);
  }

  const QubitList& qubits() const { return qubits_; }
  std::string operator()(std::uint64_t outcome) const {
    std::string key = known_;
    for (const auto& [place, from_top] : open_) key[place] += outcome >> (qubits_.size() - 1 - from_top) & 1;
    return key;
  }

 private:
  QubitList qubits_;
  std::string known_;
  std::vector<std::pair<std::size_t, std::size_t>> open_;
};

std::vector<std::pair<std::string, double>> likeliest(const State& state, const Keys& keys, std::int64_t most) {
  if (most == 0) return {};
  if (keys.qubits().empty()) return {{keys(0), 1}};
  std::vector<std::pair<std::string, double>> listed;
  for (const auto& [outcome, probability] : state.likeliest(keys.qubits(), most))
    if (listed.empty() || probability > negligible_probability(state) * listed[0].second)
      listed.emplace_back(keys(outcome), probability);
  return listed;
}

/// A counting sort: it keeps the order of equals, and N shots have at most sqrt(2 N) different counts.
void order_by_frequency(decltype(RunResult::counts)& counts) {
  std::map<std::int64_t, std::size_t, std::greater<>> places;
  for (const auto& [key, shots] : counts) ++places[shots];
  for (std::size_t first = 0; auto& [shots, place] : places) place = std::exchange(first, first + place);
  decltype(RunResult::counts) ordered(counts.size());
  for (auto& count : counts) ordered[places[count.second]++].swap(count);
  counts = std::move(ordered);
}

}  // namespace

double negligible_probability(const State& state) {
  const bool single = state.options().precision == Precision::fp32;
  if (state.is_density_matrix()) return single ? 1e-7 : 1e-14;
  return single ? 1e-11 : 1e-18;
}

Tally::Tally(const RunOptions& options, const std::vector<int>& qubits)
    : options_(options), squared_deviations_(options.observables.size()) {
  for (const PauliSum& observable : options.observables)
    observables_.push_back(on_simulated_qubits(observable, qubits));
  result_.simulated_qubits = static_cast<int>(qubits.size());
  result_.expectations.resize(observables_.size());
}

void Tally::add(const State& state, const std::vector<qasm::ResultBit>& bits, std::int64_t shots, std::uint64_t seed,
                bool exact) {
  const Keys keys(bits);
  result_.exact = exact;
  result_.p_one.resize(bits.size());
  add_expectations(state, shots);
  if (exact) {
    result_.probabilities = likeliest(state, keys, options_.top);
    const std::vector<double> p_one = state.p_one();
    std::ranges::transform(bits, result_.p_one.begin(), [&](const qasm::ResultBit& bit) {
      return bit.qubit >= 0 ? p_one[bit.qubit] : bit.value ? 1 : 0;
    });
    if (!options_.shots) return;
  }
  result_.shots += shots;
  auto& counts = result_.counts;
  if (keys.qubits().empty())
    counts.emplace_back(keys(0), shots);
  else
    for (const Count& count : state.sample(keys.qubits(), shots, seed))
      counts.emplace_back(keys(count.bits), count.shots);
  // The outcomes of one branch are distinct and in order already.
  if (merged_counts_ == 0) merged_counts_ = counts.size();
  if (counts.size() > 2 * merged_counts_) merge_counts();
}

void Tally::merge_counts() {
  auto& counts = result_.counts;
  if (counts.size() == merged_counts_) return;
  std::ranges::sort(counts);
  std::size_t last = 0;
  for (std::size_t k = 1; k < counts.size(); ++k) {
    if (counts[k].first == counts[last].first)
      counts[last].second += counts[k].second;
    else
      std::swap(counts[++last], counts[k]);
  }
  counts.resize(merged_counts_ = last + 1);
}

void Tally::add_expectations(const State& state, std::int64_t shots) {
  if (observables_.empty()) return;
  std::vector<PauliString> strings;
  for (const PauliSum& observable : observables_)
    for (const PauliTerm& term : observable) strings.push_back(term.string);
  const std::vector<double> values = state.expectations(strings);
  auto next = values.begin();
  for (std::size_t k = 0; k < observables_.size(); ++k) {
    double value = 0;
    for (const PauliTerm& term : observables_[k]) value += term.coefficient * *next++;
    // Welford's update, which loses no digits to a large mean.
    double& mean = result_.expectations[k];
    const double deviation = value - mean, weight = static_cast<double>(shots);
    mean += deviation * (weight / static_cast<double>(result_.shots + shots));
    squared_deviations_[k] += weight * deviation * (value - mean);
  }
}

RunResult Tally::result() && {
  merge_counts();
  RunResult result = std::move(result_);
  order_by_frequency(result.counts);
  if (result.exact) return result;

  const auto shots = static_cast<double>(result.shots);
  for (const auto& [key, count] : result.counts)
    for (std::size_t k = 0; k < key.size(); ++k)
      if (key[key.size() - 1 - k] == '1') result.p_one[k] += static_cast<double>(count);
  for (double& ones : result.p_one) ones /= shots;
  for (const double sum : squared_deviations_)
    if (shots > 1) result.expectation_errors.push_back(std::sqrt(sum / (shots * (shots - 1))));
  return result;
}

}  // namespace tessera::quantum
