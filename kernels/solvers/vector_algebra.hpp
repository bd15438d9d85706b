// Kernels on the entries of vectors; src/solvers/vector.hpp says what a vector is.
#pragma once

#include <tessera/kernels/math/complex.hpp>
#include <tessera/kernels/math/fixed16.hpp>
#include <tessera/kernels/solvers/member_sums.hpp>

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

/// The sum of conj(a) b, for values that are pairs of real and imaginary parts. For any others, `re` is a . b.
template <class T, int N>
TESSERA_INLINE Complex<T> complex_dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  Complex<T> sum{};
  TESSERA_UNROLL
  for (int k = 0; k + 1 < N; k += 2) sum = multiply_add({a[k], -a[k + 1]}, {b[k], b[k + 1]}, sum);
  if constexpr (N % 2 == 1) sum.re += a[N - 1] * b[N - 1];
  return sum;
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

template <class ToView, class FromView>
struct Conversion {
  ToView to;
  FromView from;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    to.store(at, converted<typename ToView::Real>(from.load(at)));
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

template <class Entries, class Entry, int N>
TESSERA_INLINE Vec<Doubles, N> without_spare_lanes(const Entries& entries, const Entry& at, Vec<Doubles, N> terms) {
  TESSERA_UNROLL
  for (int k = 0; k < N; ++k) {
    if constexpr (MaskedByEntry<Entries>) {
      terms[k] = entries.without_spare_lanes(at, terms[k]);
    } else {
      terms[k] = entries.without_spare_lanes(terms[k]);
    }
  }
  return terms;
}

/// Adds an entry's term, or its Vec of N terms, to the sums of its member.
template <class Entries, class Term>
struct TermAtEntries {
  Entries entries;
  Term term;

  template <int N>
  TESSERA_INLINE void operator()(std::uint32_t i, MemberSums<N>& sums) const {
    const auto at = entries(i);
    Vec<Doubles, N> terms;
    if constexpr (N == 1) {
      terms[0] = term(at);
    } else {
      terms = term(at);
    }
    sums.add(at.member, without_spare_lanes(entries, at, terms));
  }
};

}  // namespace tessera::solvers
