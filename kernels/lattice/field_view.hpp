// The layout of fields in memory.
//
// An element is the N reals of one component at one site. On a CPU they follow each other, each a SIMD vector. On a GPU
// 32 elements are interleaved in chunks of 16 bytes, and smaller ones for what is left, so that a warp moves whole
// cache lines.
#pragma once

#include <tessera/kernels/lattice/geometry.hpp>

#include <cstddef>
#include <utility>

namespace tessera::lattice {

inline constexpr int interleaved_elements = on_gpu ? 32 : 1;

/// The size of the chunk that holds real k of an element.
template <class Real>
TESSERA_INLINE constexpr int chunk_reals(int k, int reals) {
  if (on_gpu && sizeof(Real) == 4 && (k | 3) < reals) return 4;
  return on_gpu && (k | 1) < reals ? 2 : 1;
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
    const int chunk = chunk_reals<Real>(k, reals);
    const std::uint32_t position = element % interleaved_elements;
    return data + (std::size_t{element - position} * reals + position * chunk) +
           ((k - k % chunk) * interleaved_elements + k % chunk);
  }
  TESSERA_INLINE Real& real(const Slot& slot, int component, int member, int k, int reals) const {
    return reinterpret_cast<Real*>(pointer(slot.address(member), component, k, reals))[slot.lane];
  }
};

/// A GPU's caches drop first what is not needed again soon.
enum class Reuse { likely, unlikely };

#ifdef __CUDA_ARCH__
/// The type in which CUDA's hinted loads and stores move a chunk.
template <class Real, int Size>
using NativeChunk =
    std::conditional_t<Size == 1, Real,
                       std::conditional_t<Size == 4, float4, std::conditional_t<sizeof(Real) == 4, float2, double2>>>;
#endif

/// A field of N reals an element.
template <class Real, int N>
struct FieldView : RawView<Real> {
  using Element = Vec<Lanes<Real>, N>;

  template <Reuse Again = Reuse::likely>
  TESSERA_INLINE Element load(const Address& at, int component = 0) const {
    Element values;
    for_each_chunk(at, component, [&](int k, const auto& stored) {
      const auto chunk = stored.template get<Again>();
      TESSERA_UNROLL
      for (int j = 0; j < chunk.size; ++j) values[k + j] = chunk.reals[j];
    });
    return values;
  }
  /// Each lane gets its own neighbour's values.
  TESSERA_INLINE Element load(const Neighbour& at, int component = 0) const {
    return permuted(load(static_cast<const Address&>(at), component), at.lanes);
  }
  template <Reuse Again = Reuse::likely>
  TESSERA_INLINE void store(const Address& at, int component, const Element& values) const {
    for_each_chunk(at, component, [&](int k, auto& stored) {
      std::remove_reference_t<decltype(stored)> chunk;
      TESSERA_UNROLL
      for (int j = 0; j < chunk.size; ++j) chunk.reals[j] = values[k + j];
      stored.template set<Again>(chunk);
    });
  }

  TESSERA_INLINE static Element permuted(Element values, Integers from) {
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k) values[k] = permute(values[k], from);
    return values;
  }

 private:
  template <int Size>
  struct alignas(Size * sizeof(Lanes<Real>)) Chunk {
    static constexpr int size = Size;
    Lanes<Real> reals[Size];

    template <Reuse Again>
    TESSERA_INLINE Chunk get() const {
#ifdef __CUDA_ARCH__
      if (Again == Reuse::unlikely) {
        const auto native = __ldcs(reinterpret_cast<const NativeChunk<Real, Size>*>(this));
        return reinterpret_cast<const Chunk&>(native);
      }
#endif
      return *this;
    }
    template <Reuse Again>
    TESSERA_INLINE void set(const Chunk& to) {
#ifdef __CUDA_ARCH__
      using Native = NativeChunk<Real, Size>;
      if (Again == Reuse::unlikely) return __stcs(reinterpret_cast<Native*>(this), reinterpret_cast<const Native&>(to));
#endif
      *this = to;
    }
  };

  /// Calls `visit(k, chunk)` for the chunks that start at the reals k from `First` on.
  template <int First = 0, class Visit>
  TESSERA_INLINE void for_each_chunk(const Address& at, int component, const Visit& visit) const {
    constexpr int size = chunk_reals<Real>(First, N), end = N - (N - First) % size;
    TESSERA_UNROLL
    for (int k = First; k < end; k += size) {
      Lanes<Real>* const reals = this->pointer(at, component, k, N);
      // A stencil follows more streams than a CPU's own prefetcher can.
      constexpr int cache_line = 64, prefetch_distance = 768;
      if (k * sizeof(Lanes<Real>) % cache_line == 0) prefetch(reinterpret_cast<char*>(reals) + prefetch_distance);
      visit(k, *reinterpret_cast<Chunk<size>*>(reals));
    }
    if constexpr (end < N) for_each_chunk<end>(at, component, visit);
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
