// The types that can be summed, seen as arrays of scalars.
#pragma once

#include <tessera/kernels/math/vec.hpp>
#include <tessera/kernels/reduce/exact_sum.hpp>
#include <tessera/kernels/reduce/sym_matrix.hpp>

#include <type_traits>

namespace tessera {
namespace detail {

template <class Value>
struct Components {
  using Scalar = Value;
  static constexpr int count = 1;
  template <class Other>
  using With = Other;
};

template <template <class, int> class Shape, class T, int N>
struct NestedComponents {
  using Scalar = Components<T>::Scalar;
  static constexpr int count = Shape<T, N>::size * Components<T>::count;
  template <class Other>
  using With = Shape<typename Components<T>::template With<Other>, N>;
};
template <class T, int N>
struct Components<Vec<T, N>> : NestedComponents<Vec, T, N> {};
template <class T, int N>
struct Components<SymMatrix<T, N>> : NestedComponents<SymMatrix, T, N> {};

}  // namespace detail

template <class Value>
using ScalarOf = detail::Components<Value>::Scalar;

template <class Value>
inline constexpr int component_count = detail::Components<Value>::count;

/// The same shape with other components: `WithScalar<Vec3, ExactSum>` is `Vec<ExactSum, 3>`.
template <class Value, class Scalar>
using WithScalar = detail::Components<Value>::template With<Scalar>;

/// A Vec or a SymMatrix.
template <class Value>
concept Composite = !std::is_same_v<Value, ScalarOf<Value>>;

/// A number, an ExactSum, or a Vec or SymMatrix of either.
template <class Value>
concept Summable = std::is_arithmetic_v<ScalarOf<Value>> || std::is_same_v<ScalarOf<Value>, ExactSum>;

/// The first of the adjacent components of an array of values.
template <class Value>
TESSERA_INLINE auto* components(Value* values) {
  using Plain = std::remove_const_t<Value>;
  static_assert(sizeof(Value) == component_count<Plain> * sizeof(ScalarOf<Plain>));
  return reinterpret_cast<std::conditional_t<std::is_const_v<Value>, const ScalarOf<Plain>, ScalarOf<Plain>>*>(values);
}

}  // namespace tessera
