// What the solvers need of a vector, and the algebra that follows from it.
#pragma once

#include <tessera/core/launch.hpp>
#include <tessera/core/sum.hpp>
#include <tessera/kernels/solvers/vector_algebra.hpp>

#include <concepts>

namespace tessera::solvers {

inline constexpr int max_batch = 12;

/// One number for each member of a batch.
using PerMember = Vec<double, max_batch>;

/// A batch of up to `max_batch` real vectors, spread over ranks. Kernels work on entries: a few lanes of reals that
/// belong to one member. Vectors of one shape share their entries, whatever their precision.
template <class V>
concept Vector = requires(V v, std::uint32_t i, std::string label) {
  { v.space() } -> std::convertible_to<Execution>;
  { v.communicator() } -> std::convertible_to<Communicator>;
  { v.batch() } -> std::convertible_to<int>;
  { v.template zeros_like<double>(label) };
  v.set_zero();
  // Kernels call these.
  { v.entries().count() } -> std::convertible_to<std::uint32_t>;
  { v.entries()(i).member } -> std::convertible_to<int>;
  requires MaskedAlike<decltype(v.entries())> || MaskedByEntry<decltype(v.entries())>;
  v.view().store(v.entries()(i), v.view().load(v.entries()(i)));
  typename decltype(v.view())::Real;
};

/// A value, since kernels take it to the device.
template <Vector V>
using EntriesOf = std::remove_cvref_t<decltype(std::declval<V>().entries())>;

/// Calls `kernel(entry)` for the entries of vectors like `model`.
template <Vector V, class Kernel>
void for_each_entry(const std::string& label, const V& model, const Kernel& kernel) {
  for_each_index(label, model.space(), model.entries().count(),
                 AtEntries<EntriesOf<V>, Kernel>{model.entries(), kernel});
}

/// out = a x + b y. The vectors need not be different ones.
template <Vector V>
void combine(V& out, double a, const V& x, double b, const V& y) {
  using View = decltype(out.view());
  using Real = View::Real;
  for_each_entry("tessera::solvers::combine", out,
                 LinearCombination<View>{out.view(), x.view(), y.view(), static_cast<Real>(a), static_cast<Real>(b)});
}

/// Global sums, one for each member of a batch. They repeat bitwise from run to run.
class MemberSummer {
 public:
  template <Vector V>
  explicit MemberSummer(const V& model)
      : space_(model.space()), summer_(model.space(), model.communicator()), on_host_("tessera::solvers::sums") {}

  /// Sums `term(entry)` into `max_batch` numbers on the device.
  template <Vector V, class Term>
  void sum_to(double* results, const std::string& label, const V& model, const Term& term) {
    using Entries = EntriesOf<V>;
    const Entries entries = model.entries();
    if (model.batch() == 1) {
      summer_.sum_to<1>(results, label, entries.count(), TermByMember<1, Entries, Term>{entries, term});
    } else {
      summer_.sum_to<max_batch>(results, label, entries.count(), TermByMember<max_batch, Entries, Term>{entries, term});
    }
  }

  template <Vector V>
  void dot_to(double* results, const V& a, const V& b) {
    sum_to(results, "tessera::solvers::dot", a, DotTerm<decltype(a.view())>{a.view(), b.view()});
  }
  /// For complex vectors, this is the real part of the inner product.
  template <Vector V>
  PerMember dot(const V& a, const V& b) {
    on_host_() = PerMember{};
    dot_to(on_host_().values, a, b);
    space_.fence("tessera::solvers::dot");
    return on_host_();
  }

 private:
  Execution space_;
  Summer summer_;
  Kokkos::View<PerMember, PinnedMemory> on_host_;
};

}  // namespace tessera::solvers
