// The layout of fields in memory.
//
// An element is the N reals of one component at one site. On a CPU they follow each other, each a SIMD vector. On a GPU
// 32 elements are interleaved in chunks of 16 bytes, so that a warp moves whole cache lines, at fixed offsets from one
// pointer.
#pragma once

#include <tessera/kernels/lattice/geometry.hpp>

#include <cstddef>
#include <utility>

namespace tessera::lattice {

inline constexpr int interleaved_elements = on_gpu ? 32 : 1;

template <class Real>
TESSERA_INLINE constexpr int chunk_reals(int reals) {
  if (!on_gpu || reals % 2 != 0) return 1;
  return sizeof(Real) == 4 && reals % 4 == 0 ? 4 : 2;
}

/// A field whose number of reals is known only at run time. It gives access to single numbers.
template <class Real>
struct RawView {
  Lanes<Real>* data;
  std::uint32_t component_stride, parity_stride, batch;  ///< In elements.

  /// Real k of an element that has `reals` of them.
  TESSERA_INLINE Lanes<Real>* pointer(const Address& at, int component, int k, int reals) const {
    const std::uint32_t element =
        component * component_stride + at.parity * parity_stride + (at.index >> 1) * batch + at.member;
    const int chunk = chunk_reals<Real>(reals);
    const std::uint32_t position = element % interleaved_elements;
    return data + (std::size_t{element - position} * reals + position * chunk) +
           ((k - k % chunk) * interleaved_elements + k % chunk);
  }
  TESSERA_INLINE Real& real(const Slot& slot, int component, int member, int k, int reals) const {
    return reinterpret_cast<Real*>(pointer(slot.address(member), component, k, reals))[slot.lane];
  }
};

/// A field of N reals an element.
template <class Real, int N>
struct FieldView : RawView<Real> {
  using Element = Vec<Lanes<Real>, N>;

  TESSERA_INLINE Element load(const Address& at, int component = 0) const {
    Element values;
    TESSERA_UNROLL
    for (int k = 0; k < N; k += chunk) {
      const Chunk part = *chunk_at(at, component, k);
      TESSERA_UNROLL
      for (int j = 0; j < chunk; ++j) values[k + j] = part.reals[j];
    }
    return values;
  }
  /// Each lane gets its own neighbour's values.
  TESSERA_INLINE Element load(const Neighbour& at, int component = 0) const {
    return permuted(load(static_cast<const Address&>(at), component), at.lanes);
  }
  TESSERA_INLINE void store(const Address& at, int component, const Element& values) const {
    TESSERA_UNROLL
    for (int k = 0; k < N; k += chunk) {
      Chunk part;
      TESSERA_UNROLL
      for (int j = 0; j < chunk; ++j) part.reals[j] = values[k + j];
      *chunk_at(at, component, k) = part;
    }
  }

  TESSERA_INLINE static Element permuted(Element values, Integers from) {
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k) values[k] = permute(values[k], from);
    return values;
  }

 private:
  static constexpr int chunk = chunk_reals<Real>(N);
  struct alignas(chunk * sizeof(Lanes<Real>)) Chunk {
    Lanes<Real> reals[chunk];
  };

  TESSERA_INLINE Chunk* chunk_at(const Address& at, int component, int k) const {
    Lanes<Real>* const reals = this->pointer(at, component, k, N);
    // A stencil follows more streams than a CPU's own prefetcher can.
    constexpr int cache_line = 64, prefetch_distance = 768;
    if (k * sizeof(Lanes<Real>) % cache_line == 0) prefetch(reinterpret_cast<char*>(reals) + prefetch_distance);
    return reinterpret_cast<Chunk*>(reals);
  }
};

/// A field of group elements, or of Higgs doublets in the form of SU(2) matrices.
template <class G>
struct MatrixView {
  using Real = decltype(lane(std::declval<typename G::Number>(), 0));
  FieldView<Real, G::stored_reals> field;

  template <class Where>
  TESSERA_INLINE G operator()(const Where& at, int component) const {
    return G::from_stored(field.load(at, component));
  }
  TESSERA_INLINE void store(const Address& at, int component, const G& value) const {
    field.store(at, component, value.stored());
  }
};

}  // namespace tessera::lattice
