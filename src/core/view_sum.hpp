#pragma once

#include <tessera/core/sum_launcher.hpp>
#include <tessera/kernels/reduce/view_term.hpp>

#include <algorithm>
#include <string>

namespace tessera {

/// The sum over all ranks of a View of rank 1, by a Summer or an ExactSummer. Its elements are floats or doubles, or
/// Vecs or SymMatrices of them; the sum has their shape, in double. All ranks must call it.
template <class AnySummer, class View>
auto sum(AnySummer& summer, const std::string& label, const View& values) {
  using Value = View::non_const_value_type;
  static_assert(View::rank() == 1, "the View must have rank 1; give several components as a Vec");
  static_assert(std::is_same_v<ScalarOf<Value>, double> || std::is_same_v<ScalarOf<Value>, float>,
                "the components must be floats or doubles");
  static_assert(Kokkos::SpaceAccessibility<Execution, typename View::memory_space>::accessible,
                "the View must be in memory that kernels can reach");
  constexpr int width = component_count<Value>, passes = (width + max_sums - 1) / max_sums;
  constexpr int per_pass = (width + passes - 1) / passes;

  WithScalar<Value, double> total;
  for (int pass = 0; pass < passes; ++pass) {
    // The last pass may overlap the one before, so that one kernel serves all.
    const detail::ViewTerm<View, per_pass> term{values, std::min(pass * per_pass, width - per_pass)};
    const auto sums = summer.template sum<per_pass>(label, term.count(), term);
    std::copy_n(sums.values, per_pass, components(&total) + term.first_component);
  }
  return total;
}

}  // namespace tessera
