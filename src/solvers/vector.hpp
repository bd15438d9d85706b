// What the solvers need of a vector, and the algebra that follows from it.
#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/launch.hpp>
#include <tessera/kernels/solvers/vector_algebra.hpp>

#include <concepts>

namespace tessera::solvers {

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
  { v.entries().period() } -> std::convertible_to<int>;  // entries this far apart belong to the same member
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

/// Rounds or widens the numbers of `from`.
template <Vector To, Vector From>
void copy(To& to, const From& from) {
  for_each_entry("tessera::solvers::copy", to,
                 Conversion<decltype(to.view()), decltype(from.view())>{to.view(), from.view()});
}

}  // namespace tessera::solvers
