// Makes Vec, SymMatrix and ExactSum known to Kokkos::Sum, and the first two to Kokkos' atomics and ScatterView.
#pragma once

#include <tessera/kernels/reduce/accumulate.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>

namespace tessera::detail {

template <class Value>
struct ZeroIdentity {
  KOKKOS_FUNCTION static constexpr Value sum() { return Value(); }
};

}  // namespace tessera::detail

namespace Kokkos {

template <class T, int N>
struct reduction_identity<tessera::Vec<T, N>> : tessera::detail::ZeroIdentity<tessera::Vec<T, N>> {};
template <class T, int N>
struct reduction_identity<tessera::SymMatrix<T, N>> : tessera::detail::ZeroIdentity<tessera::SymMatrix<T, N>> {};
template <>
struct reduction_identity<tessera::ExactSum> : tessera::detail::ZeroIdentity<tessera::ExactSum> {};

// Kokkos would take a lock for each update of a type this wide. These use the hardware's atomic on each component.
template <template <class, int> class Shape, class T, int N>
  requires tessera::Composite<Shape<T, N>>
KOKKOS_FUNCTION void atomic_add(Shape<T, N>* target, const Shape<T, N>& value) {
  tessera::fold<tessera::Atomic>(*target, value);
}
template <template <class, int> class Shape, class T, int N>
  requires tessera::Composite<Shape<T, N>>
KOKKOS_FUNCTION void atomic_sub(Shape<T, N>* target, const Shape<T, N>& value) {
  tessera::fold<tessera::Atomic>(*target, -value);
}

/// ScatterView's own accessor was bound to the locking atomics before the overloads above were declared.
template <tessera::Composite Value, class Device>
struct Impl::Experimental::ScatterValue<Value, Kokkos::Experimental::ScatterSum, Device,
                                        Kokkos::Experimental::ScatterAtomic> {
  Value& target;

  KOKKOS_FUNCTION ScatterValue(Value& element) : target(element) {}
  KOKKOS_FUNCTION void update(const Value& value) { tessera::fold<tessera::Atomic>(target, value); }
  KOKKOS_FUNCTION void operator+=(const Value& value) { update(value); }
  KOKKOS_FUNCTION void operator-=(const Value& value) { update(-value); }
  KOKKOS_FUNCTION void reset() { target = Value(); }
};

}  // namespace Kokkos
