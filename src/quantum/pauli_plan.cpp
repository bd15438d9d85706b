#include <tessera/quantum/pauli_plan.hpp>

#include <algorithm>
#include <tuple>

namespace tessera::quantum::detail {
namespace {

/// A linear subspace of the addresses. The highest bit of a vector of its basis, the pivot, is in no other.
class Subspace {
 public:
  explicit Subspace(int most_dimensions) : most_dimensions_(most_dimensions) {}

  /// Grows to contain x, unless it is full.
  bool admit(std::uint64_t x) {
    for (const int pivot : Members(x & pivots_)) x ^= basis_[pivot];
    if (x == 0) return true;
    if (count(pivots_) == most_dimensions_) return false;
    const int added = std::bit_width(x) - 1;
    for (const int pivot : Members(pivots_))
      if (contains(basis_[pivot], added)) basis_[pivot] ^= x;
    basis_[added] = x;
    pivots_ |= bit(added);
    return true;
  }
  void admit_low_bits(int bits) {
    for (int k = 0; k < bits; ++k) admit(bit(k));
  }
  int coordinates(std::uint64_t x) const {
    int place = 0;
    for (const int pivot : Members(x & pivots_)) place |= 1 << count(pivots_ & first_qubits(pivot));
    return place;
  }
  void describe(PauliPass& pass) const {
    pass.pivots = pivots_;
    for (const int pivot : Members(pivots_)) pass.basis[pass.tile_bits++] = basis_[pivot];
  }

 private:
  int most_dimensions_;
  std::uint64_t basis_[max_qubits] = {}, pivots_ = 0;
};

static_assert(max_qubits <= SignedTerm::pattern_shift);

struct Entry {
  int sum, x;
  bool imaginary;
  SignedTerm term;

  auto group() const { return std::tuple(sum, x, imaginary); }
  auto pattern() const { return std::pair(group(), term.pattern()); }
};

void add_entries(std::vector<Entry>& entries, const Word& word, int x, const PauliPass& pass) {
  std::uint64_t z = word.z;
  for (int k = 0; k < held_bits; ++k)
    if (odd(pass.basis[strip_bits + k] & word.z)) z |= bit(SignedTerm::pattern_shift + k);
  const double re = word.coefficient.real(), im = word.coefficient.imag();
  if (re != 0 || im == 0) entries.push_back({word.sum, x, false, {re, z}});
  if (im != 0) entries.push_back({word.sum, x, true, {im, z}});
}

/// Returns how many groups the entries make.
int add_groups(PauliPlan& plan, std::vector<Entry>& entries, bool symmetric) {
  std::ranges::sort(entries, {}, &Entry::pattern);
  int groups = 0, halved = 0;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (entry == entries.begin() || entry->group() != entry[-1].group()) {
      // Whole warps sit out, and take turns at it.
      const bool halves = symmetric && entry->x >= strip_size * held_strips;
      const int half = halves ? std::bit_floor<unsigned>(entry->x) : 0, chosen = halves && ++halved % 2 == 0 ? half : 0;
      const int first = std::ssize(plan.terms);
      plan.groups.push_back({first, first, entry->x, half, chosen, entry->sum, entry->imaginary, false});
      ++groups;
    }
    const bool last = entry + 1 == entries.end();
    TermGroup& group = plan.groups.back();
    SignedTerm& term = plan.terms.emplace_back(entry->term);
    if (group.half != 0) term.coefficient *= 2;
    if (last || entry[1].pattern() != entry->pattern()) term.z |= SignedTerm::ends_pattern;
    group.ends_sum = last || entry[1].sum != entry->sum;
    ++group.end;
  }
  return groups;
}

}  // namespace

PauliPlan plan_passes(Words words, int local_qubits, bool symmetric) {
  const int tile_bits = std::clamp(local_qubits, strip_bits + held_bits, pauli_tile_bits);
  // In ascending order, neighbouring masks share bits, so a subspace that some span contains many others.
  std::ranges::sort(words, {}, &Word::x);
  std::vector<std::span<const Word>> left, taken;
  for (auto first = words.begin(); first != words.end(); first += std::ssize(left.back()))
    left.emplace_back(first, std::ranges::upper_bound(first, words.end(), first->x, {}, &Word::x));

  PauliPlan plan;
  std::vector<Entry> entries;
  while (!left.empty()) {
    Subspace tile(tile_bits);
    tile.admit_low_bits(pauli_stretch_bits);
    taken.clear();
    std::size_t kept = 0;
    for (const std::span<const Word> same_x : left)
      (tile.admit(same_x[0].x) ? taken.emplace_back() : left[kept++]) = same_x;
    left.resize(kept);
    tile.admit_low_bits(tile_bits);

    PauliPass& pass = plan.passes.emplace_back();
    tile.describe(pass);
    entries.clear();
    for (const std::span<const Word> same_x : taken)
      for (const Word& word : same_x) add_entries(entries, word, tile.coordinates(word.x), pass);
    pass.group_count = add_groups(plan, entries, symmetric);
  }
  return plan;
}

}  // namespace tessera::quantum::detail
