// Fields whose numbers are stored as double, float or Fixed16, behind one interface.
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/math/fixed16.hpp>

namespace tessera::lattice {

/// How Fixed16 covers its range. Floating point needs neither.
enum class Scaling {
  by_element,  ///< Each element has a scale of its own, in one more word.
  unit         ///< All numbers are from -1 to 1.
};

/// N numbers an element. They take `stored_reals` reals of a `Field<Real>`.
template <class Storage, int N, Scaling = Scaling::by_element>
struct StoredView {
  using Real = Storage;
  using Reals = Vec<Lanes<Real>, N>;
  static constexpr int stored_reals = N;

  FieldView<Real, N> field;

  TESSERA_INLINE Reals load(const Address& at, int component = 0) const { return field.load(at, component); }
  TESSERA_INLINE void store(const Address& at, const Reals& values, int component = 0) const {
    field.store(at, component, values);
  }
  /// For what a stencil needs only once, so that the cache keeps its neighbours instead.
  TESSERA_INLINE Reals load_once(const Address& at, int component = 0) const {
    return field.template load<Reuse::unlikely>(at, component);
  }
  TESSERA_INLINE void store_once(const Address& at, const Reals& values) const {
    field.template store<Reuse::unlikely>(at, 0, values);
  }
};

template <int N, Scaling How>
struct StoredView<Fixed16, N, How> {
  using Real = float;
  using Reals = Vec<Lanes<float>, N>;
  using Packed = FixedNumbers<N>;
  static constexpr int stored_reals = N / 2 + (How == Scaling::by_element ? 1 : 0);

  FieldView<float, stored_reals> field;

  TESSERA_INLINE Packed load_packed(const Address& at, int component = 0) const {
    const auto words = field.load(at, component);
    Packed packed{{}, How == Scaling::by_element ? words[stored_reals - 1] : unit_scale()};
    TESSERA_UNROLL
    for (int k = 0; k < N / 2; ++k) packed.pairs[k] = bit_cast<typename Packed::Words>(words[k]);
    return packed;
  }
  TESSERA_INLINE Reals load(const Address& at, int component = 0) const { return load_packed(at, component).values(); }

  TESSERA_INLINE void store(const Address& at, const Reals& values, int component = 0) const {
    const Packed packed = How == Scaling::by_element ? Packed::rounded(values) : Packed::rounded(values, unit_scale());
    Vec<Lanes<float>, stored_reals> words;
    words[stored_reals - 1] = packed.scale;
    TESSERA_UNROLL
    for (int k = 0; k < N / 2; ++k) words[k] = bit_cast<Lanes<float>>(packed.pairs[k]);
    field.store(at, component, words);
  }
  /// Hints to the cache do not pay with so few bytes.
  TESSERA_INLINE Reals load_once(const Address& at, int component = 0) const { return load(at, component); }
  TESSERA_INLINE void store_once(const Address& at, const Reals& values) const { store(at, values); }

 private:
  TESSERA_INLINE static Lanes<float> unit_scale() { return Packed::scale_for(broadcast(1.0F)); }
};

}  // namespace tessera::lattice
