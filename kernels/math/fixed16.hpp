// Numbers in 16-bit fixed point, two to a word. Kernels compute with them as floats.
#pragma once

#include <tessera/kernels/math/lanes.hpp>
#include <tessera/kernels/math/vec.hpp>

namespace tessera {

/// Stands beside float and double wherever a template asks how numbers are stored.
struct Fixed16 {};

/// What kernels compute in.
template <class Storage>
using RealOf = std::conditional_t<std::is_same_v<Storage, Fixed16>, float, Storage>;

/// N numbers, each `scale` times an integer from -32767 to 32767.
template <int N>
struct FixedNumbers {
  using Floats = Lanes<float>;
  using Words = Lanes<std::int32_t>;

  Vec<Words, N / 2> pairs;
  Floats scale;

  /// The least scale that reaches `largest`. Its last two bits are zero, which keeps `operator[]` exact.
  TESSERA_INLINE static Floats scale_for(Floats largest) {
    return bit_cast<Floats>(bit_cast<Words>(largest * (1.0F / 32767)) & ~3);
  }

  /// Rounds to nearest, with ties to even. No value may be out of the scale's reach.
  TESSERA_INLINE static FixedNumbers rounded(const Vec<Floats, N>& values, Floats scale) {
    const Floats inverse = 1 / scale;
    FixedNumbers result{{}, scale};
    TESSERA_UNROLL
    for (int k = 0; k < N; k += 2)
      result.pairs[k / 2] = join(values[k] * inverse + +offset, values[k + 1] * inverse + +offset);
    return result;
  }
  TESSERA_INLINE static FixedNumbers rounded(const Vec<Floats, N>& values) {
    Floats largest = broadcast(1e-30F);
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k) largest = larger_size(largest, values[k]);
    return rounded(values, scale_for(largest));
  }

  TESSERA_INLINE Floats operator[](int k) const {
#ifdef __CUDA_ARCH__
    return fmaf(__int_as_float(add_integer(offset_bits, k, 1)), scale, -offset * scale);
#else
    return scale * integer(k);
#endif
  }
  TESSERA_INLINE Vec<Floats, N> values() const {
    Vec<Floats, N> result;
    TESSERA_UNROLL
    for (int k = 0; k < N; ++k) result[k] = (*this)[k];
    return result;
  }
  /// Number i plus or minus number j, over the scale. It takes fewer instructions than the two numbers do.
  TESSERA_INLINE Floats unscaled_sum(int i, float sign, int j) const {
#ifdef __CUDA_ARCH__
    return __int_as_float(add_integer(add_integer(offset_bits, i, 1), j, sign > 0 ? 1 : -1)) - offset;
#else
    return integer(i) + sign * integer(j);
#endif
  }

 private:
  /// Floats near this one are whole numbers, and count in their low bits. A GPU's own conversions are 8 times slower.
  static constexpr float offset = 0x1.8p23F;
  static constexpr std::int32_t offset_bits = 0x4b400000;

#ifdef __CUDA_ARCH__
  TESSERA_INLINE Words add_integer(Words sum, int k, int sign) const {
    return __dp2a_lo(pairs[k / 2], (sign & 0xff) << 8 * (k % 2), sum);
  }
  TESSERA_INLINE static Words join(float low, float high) {
    return __byte_perm(__float_as_int(low), __float_as_int(high), 0x5410);
  }
  TESSERA_INLINE static float larger_size(float size, float value) { return fmaxf(size, fabsf(value)); }
#else
  TESSERA_INLINE Floats integer(int k) const { return convert<float>(pairs[k / 2] << (k % 2 == 0 ? 16 : 0) >> 16); }
  TESSERA_INLINE static Words join(Floats low, Floats high) {
    return (bit_cast<Words>(low) & 0xffff) | bit_cast<Words>(high) << 16;
  }
  TESSERA_INLINE static Floats larger_size(Floats size, Floats value) {
    const Words a = bit_cast<Words>(size), b = bit_cast<Words>(value) & 0x7fffffff;
    return bit_cast<Floats>(a > b ? a : b);
  }
#endif
};

}  // namespace tessera
