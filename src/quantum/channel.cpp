#include <tessera/quantum/channel.hpp>
#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/words.hpp>

#include <algorithm>

namespace tessera::quantum {
namespace {

using Matrix = Channel::Matrix;
/// Relative differences below this are rounding.
constexpr double rounding = 1e-14;

double sign(std::uint64_t bits) { return count(bits) % 2 == 0 ? 1 : -1; }

Gate linear_map(std::vector<int> targets, Matrix entries) {
  if (targets.size() == 1) return {Gate::Single{targets[0], {{{entries[0], entries[1]}, {entries[2], entries[3]}}}}};
  return {std::make_shared<const Gate::Table>(Gate::Table{std::move(targets), std::move(entries), false})};
}

/// K^dagger K, and Gershgorin's bounds on its eigenvalues.
Channel::Branch effect_of(const Matrix& kraus, std::size_t size) {
  Channel::Branch branch{1, 0, std::nullopt, Matrix(size * size)};
  for (std::size_t row = 0; row < size; ++row) {
    double radius = 0;
    for (std::size_t column = 0; column < size; ++column) {
      Amplitude& entry = branch.effect[row * size + column];
      for (std::size_t k = 0; k < size; ++k) entry += std::conj(kraus[k * size + row]) * kraus[k * size + column];
      if (column != row) radius += std::abs(entry);
    }
    const double centre = branch.effect[row * (size + 1)].real();
    branch.least = std::clamp(centre - radius, 0.0, branch.least);
    branch.most = std::max(centre + radius, branch.most);
  }
  if (branch.most <= branch.least * (1 + rounding)) branch.least = branch.most = branch.effect[0].real();
  // The bound is the square of a factor on the state, which must not come near overflow.
  if (branch.least < 1e-6 * branch.most) branch.least = 0;
  return branch;
}

bool is_positive_scalar(const Matrix& matrix, std::size_t size) {
  for (std::size_t i = 0; i < matrix.size(); ++i)
    if (matrix[i] != (i % (size + 1) == 0 ? std::abs(matrix[0]) : 0)) return false;
  return true;
}

/// The factors by which a channel multiplies each Z^z X^x, at z + size x, or none if it does more than that.
Matrix pauli_eigenvalues(const Matrix& superoperator, std::size_t size) {
  const std::size_t square = size * size;
  Matrix eigenvalues;
  for (std::size_t pauli = 0; pauli < square; ++pauli) {
    Matrix before(square), after(square);
    for (std::size_t row = 0; row < size; ++row) before[row + size * (row ^ pauli / size)] = sign(row & pauli);
    for (std::size_t i = 0; i < square * square; ++i) after[i / square] += superoperator[i] * before[i % square];
    const Amplitude eigenvalue = eigenvalues.emplace_back(after[pauli / size * size]);
    for (std::size_t i = 0; i < square; ++i)
      if (std::norm(after[i] - eigenvalue * before[i]) > rounding * rounding) return {};
  }
  return eigenvalues;
}

/// Appends a diagonal as controlled maps of its first qubit, one for each stretch of equal entries.
void append_diagonal(Circuit& maps, std::span<const int> qubits, std::span<const Amplitude> entries, QubitSet controls,
                     QubitSet values) {
  const auto like_first = [&](Amplitude entry) { return std::norm(entry - entries[0]) <= rounding * rounding / 100; };
  if (entries.size() == 2 || std::ranges::all_of(entries, like_first)) {
    maps.push_back({Gate::Single{qubits[0], {{{entries[0], 0}, {0, entries[1]}}}}, controls, values});
    return;
  }
  const QubitSet last = bit(qubits.back());
  const auto others = qubits.first(qubits.size() - 1);
  append_diagonal(maps, others, entries.first(entries.size() / 2), controls | last, values);
  append_diagonal(maps, others, entries.last(entries.size() / 2), controls | last, values | last);
}

/// Each string, on targets numbered from 0, with its coefficient as the probability. Otherwise nothing happens.
Channel pauli_mixture(std::vector<int> targets, const std::vector<std::pair<PauliString, double>>& errors) {
  const std::size_t size = bit(std::ssize(targets));
  const auto kraus = [&](const PauliString& string, double probability) {
    const Amplitude coefficient = detail::word(string, std::sqrt(probability)).coefficient;
    Matrix matrix(size * size);
    for (std::size_t row = 0; row < size; ++row)
      matrix[row * size + (row ^ string.x)] = sign(row & string.z) * coefficient;
    return matrix;
  };
  double rest = 1;
  std::vector<Matrix> operators(1);
  for (const auto& [string, probability] : errors) {
    operators.push_back(kraus(string, probability));
    rest -= probability;
  }
  if (rest < -rounding) throw InputError("the errors have the total probability {}; it must be at most 1", 1 - rest);
  operators[0] = kraus({}, std::max(rest, 0.0));
  return {std::move(targets), std::move(operators)};
}

/// All strings other than the identity, or those of Z alone, share the probability p.
Channel even_mixture(std::vector<int> targets, bool flips, double p) {
  detail::require_probability(p, flips ? "the probability of depolarising" : "the probability of dephasing");
  const std::size_t size = bit(std::ssize(targets)), strings = flips ? size * size : size;
  std::vector<std::pair<PauliString, double>> errors;
  for (std::size_t k = 1; k < strings; ++k) errors.push_back({{k / size, k % size}, p / (strings - 1)});
  return pauli_mixture(std::move(targets), errors);
}

}  // namespace

Channel::Channel(std::vector<int> targets, std::vector<Matrix> kraus)
    : targets_(std::move(targets)), kraus_(std::move(kraus)) {
  const int width = count(detail::checked_set(targets_));
  if (width < 1 || width > max_channel_targets)
    throw InputError("a channel has {} targets; it must have 1 to {}", width, max_channel_targets);
  const std::size_t size = bit(width), square = size * size;
  for (const Matrix& matrix : kraus_) {
    const int k = std::ssize(branches_);
    if (matrix.size() != square)
      throw InputError("Kraus operator {} has {} entries; on {} targets it needs {}", k, matrix.size(), width, square);
    Branch& branch = branches_.emplace_back(effect_of(matrix, size));
    if (branch.least > 0 && !is_positive_scalar(matrix, size)) branch.map = map(k, branch.least);
    is_mixture_ &= branch.least == branch.most;
  }
  for (std::size_t i = 0; i < square; ++i) {
    Amplitude error = i % (size + 1) == 0 ? -1 : 0;
    for (const Branch& branch : branches_) error += branch.effect[i];
    if (!(std::abs(error) <= detail::unitarity_tolerance))
      throw InputError(
          "the channel does not preserve the trace: entry ({}, {}) of the sum of K^dagger K is off by {:.3g}, over {}",
          i / size, i % size, std::abs(error), detail::unitarity_tolerance);
  }

  superoperator_.resize(square * square);
  for (const Matrix& matrix : kraus_)
    for (std::size_t left = 0; left < square; ++left)
      for (std::size_t right = 0; right < square && matrix[left] != 0.0; ++right)
        superoperator_[(left / size + right / size * size) * square + left % size + right % size * size] +=
            matrix[left] * std::conj(matrix[right]);
  if (width == 2) pauli_eigenvalues_ = pauli_eigenvalues(superoperator_, size);
}

Gate Channel::map(int k, double probability) const {
  Matrix entries = kraus_.at(k);
  for (Amplitude& entry : entries) entry /= std::sqrt(probability);
  return linear_map(targets_, std::move(entries));
}

Circuit Channel::superoperator(int offset) const {
  std::vector<int> qubits = targets_;
  for (const int target : targets_) qubits.push_back(target + offset);
  if (pauli_eigenvalues_.empty()) return {linear_map(std::move(qubits), superoperator_)};
  // In the Bell basis of each row and column qubit it is diagonal. These gates share passes, unlike a table on four.
  Circuit maps;
  for (const int target : targets_) maps.insert(maps.end(), {gates::cx(target, target + offset), gates::h(target)});
  append_diagonal(maps, qubits, pauli_eigenvalues_, 0, 0);
  for (const int target : targets_) maps.insert(maps.end(), {gates::h(target), gates::cx(target, target + offset)});
  return maps;
}

namespace channels {

Channel pauli(int qubit, double p_x, double p_y, double p_z) {
  for (const double p : {p_x, p_y, p_z}) detail::require_probability(p, "the probability of a Pauli error");
  return pauli_mixture({qubit}, {{{1, 0}, p_x}, {{1, 1}, p_y}, {{0, 1}, p_z}});
}
Channel dephasing(int qubit, double p) { return even_mixture({qubit}, false, p); }
Channel dephasing(int first, int second, double p) { return even_mixture({first, second}, false, p); }
Channel depolarising(int qubit, double p) { return even_mixture({qubit}, true, p); }
Channel depolarising(int first, int second, double p) { return even_mixture({first, second}, true, p); }

Channel damping(int qubit, double p) {
  detail::require_probability(p, "the probability of damping");
  return {{qubit}, {{1, 0, 0, std::sqrt(1 - p)}, {0, std::sqrt(p), 0, 0}}};
}

}  // namespace channels
}  // namespace tessera::quantum
