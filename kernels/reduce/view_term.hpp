#pragma once

#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/reduce/components.hpp>

#include <cstdint>
#include <utility>

namespace tessera::detail {

/// N components, from `first_component` on, of the elements of a View as terms of a sum: one element to a lane.
template <class View, int N>
struct ViewTerm {
  View values;
  int first_component;

  std::int64_t count() const { return (values.size() + lane_count - 1) / lane_count; }

  TESSERA_INLINE Vec<Doubles, N> operator()(std::int64_t i) const {
    const std::int64_t first = i * lane_count, left = static_cast<std::int64_t>(values.size()) - first;
    const std::make_integer_sequence<int, lane_count> all_lanes;
    // The first call is the usual one, and compiles without a test on each lane.
    if (lane_count == 1 || left >= lane_count) return load(first, lane_count, all_lanes);
    return load(first, static_cast<int>(left), all_lanes);
  }

 private:
  /// Lanes set one at a time would pass through memory; a list of them stays in registers.
  template <int... Lane>
  TESSERA_INLINE Vec<Doubles, N> load(std::int64_t first, int used, std::integer_sequence<int, Lane...>) const {
    const int offset = N == component_count<typename View::non_const_value_type> ? 0 : first_component;
    Vec<Doubles, N> term;
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k)
      term[k] = Doubles{(Lane < used ? components(&values(first + Lane))[offset + k] : 0.0)...};
    return term;
  }
};

}  // namespace tessera::detail
