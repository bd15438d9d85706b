// Kernels on the entries of vectors; src/solvers/vector.hpp says what a vector is.
#pragma once

#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/math/vec.hpp>

#include <concepts>

namespace tessera::solvers {

/// An entry's values in the precision `To`.
template <class To, class T, int N>
TESSERA_INLINE Vec<Lanes<To>, N> converted(const Vec<T, N>& values) {
  Vec<Lanes<To>, N> result;
  TESSERA_UNROLL
  for (int k = 0; k < N; ++k) result[k] = convert<To>(values[k]);
  return result;
}

/// In double precision, where the squares of small floats do not underflow.
template <class Values>
TESSERA_INLINE Doubles precise_dot(const Values& a, const Values& b) {
  return dot(converted<double>(a), converted<double>(b));
}

template <class View>
struct DotTerm {
  View a, b;

  template <class Entry>
  TESSERA_INLINE Doubles operator()(const Entry& at) const {
    return precise_dot(a.load(at), b.load(at));
  }
};

template <class View>
struct LinearCombination {
  View out, x, y;
  View::Real a, b;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    out.store(at, a * x.load(at) + b * y.load(at));
  }
};

template <class Entries, class Kernel>
struct AtEntries {
  Entries entries;
  Kernel kernel;

  TESSERA_INLINE void operator()(std::uint32_t i) const { kernel(entries(i)); }
};

/// Entries that have the same spare lanes everywhere,
template <class Entries>
concept MaskedAlike = requires(const Entries entries) {
  { entries.without_spare_lanes(Doubles{}) } -> std::convertible_to<Doubles>;
};
/// and those that each have their own.
template <class Entries>
concept MaskedByEntry = requires(const Entries entries) {
  { entries.without_spare_lanes(entries(0U), Doubles{}) } -> std::convertible_to<Doubles>;
};

/// Puts an entry's term in the place of its member, among N.
template <int N, class Entries, class Term>
struct TermByMember {
  Entries entries;
  Term term;

  TESSERA_INLINE Vec<Doubles, N> operator()(std::int64_t i) const {
    const auto at = entries(static_cast<std::uint32_t>(i));
    Doubles value = term(at);
    if constexpr (MaskedByEntry<Entries>) {
      value = entries.without_spare_lanes(at, value);
    } else {
      value = entries.without_spare_lanes(value);
    }
    Vec<Doubles, N> terms;
    TESSERA_UNROLL
    for (int member = 0; member < N; ++member) terms[member] = N == 1 || member == at.member ? value : Doubles{};
    return terms;
  }
};

}  // namespace tessera::solvers
