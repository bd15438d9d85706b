// The two steps of any sum. `Access` is Exclusive or Atomic; an atomic step is atomic for each component by itself.
#pragma once

#include <tessera/kernels/reduce/access.hpp>
#include <tessera/kernels/reduce/components.hpp>

namespace tessera {

/// Adds a value to a target of the same shape, whose components may be wider: float to double, double to ExactSum.
template <class Access, Summable Target, Summable Value>
TESSERA_INLINE void apply(Target& target, const Value& value) {
  static_assert(std::is_same_v<WithScalar<Value, ScalarOf<Target>>, Target>, "target and value differ in shape");
  if constexpr (Composite<Target>) {
    TESSERA_UNROLL
    for (int i = 0; i < Target::size; ++i) tessera::apply<Access>(target[i], value[i]);
  } else if constexpr (std::is_same_v<Target, ExactSum>) {
    target.template add<Access>(value);
  } else {
    static_assert(std::is_same_v<std::common_type_t<Target, Value>, Target>, "the target is narrower than the value");
    Access::add(target, static_cast<Target>(value));
  }
}

/// Adds one partial sum to another. `from` must not change meanwhile.
template <class Access, Summable Partial>
TESSERA_INLINE void fold(Partial& into, const Partial& from) {
  tessera::apply<Access>(into, from);
}

}  // namespace tessera
