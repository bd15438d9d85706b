#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/words.hpp>

#include <algorithm>

namespace tessera::quantum::detail {

Words checked_words(const PauliSum& sum, int qubits) {
  Words words;
  words.reserve(sum.size());
  for (const auto& [coefficient, string] : sum) {
    require_within(string.qubits(), qubits);
    if (!std::isfinite(coefficient))
      throw InputError("the term {} has the coefficient {}; it must be finite", to_string(string), coefficient);
    words.push_back(word(string, coefficient));
  }
  return words;
}

void walsh_transform(std::span<Amplitude> values) {
  for (std::size_t step = 1; step < values.size(); step *= 2) {
    for (std::size_t i = 0; i < values.size(); i = (i + step + 1) & ~step) {
      const Amplitude low = values[i], high = values[i + step];
      values[i] = low + high;
      values[i + step] = low - high;
    }
  }
}

Words expansion(std::span<const int> targets, std::span<const Amplitude> matrix) {
  const std::size_t size = bit(std::ssize(targets));
  const auto spread = [&](std::uint64_t bits) {
    QubitSet set = 0;
    for (const int k : Members(bits)) set |= bit(targets[k]);
    return set;
  };
  Words words;
  std::vector<Amplitude> sums(size);
  for (std::size_t x = 0; x < size; ++x) {
    for (std::size_t row = 0; row < size; ++row) sums[row] = matrix[row * size + (row ^ x)] / static_cast<double>(size);
    walsh_transform(sums);
    for (std::size_t z = 0; z < size; ++z)
      if (sums[z] != 0.0) words.push_back({spread(x), spread(z), sums[z]});
  }
  return words;
}

Words operator*(const Words& a, const Words& b) {
  Words product;
  product.reserve(a.size() * b.size());
  for (const Word& left : a) {
    for (const Word& right : b) {
      const Word term = left * right;
      const auto same = std::ranges::find_if(product, [&](const Word& w) { return w.x == term.x && w.z == term.z; });
      if (same == product.end()) {
        product.push_back(term);
      } else {
        same->coefficient += term.coefficient;
      }
    }
  }
  return product;
}

}  // namespace tessera::quantum::detail
