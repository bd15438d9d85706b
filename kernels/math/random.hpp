// Counter-based random numbers: each is a function of where it is used, so no order of work can change it.
#pragma once

#include <tessera/kernels/math/elementary.hpp>

#include <Random123/philox.h>

namespace tessera {

/// Names the random numbers of one pass over a field.
struct RandomKey {
  std::uint64_t seed;
  std::uint32_t update = 0;
  std::uint16_t purpose = 0;  ///< Tells apart the passes of one update.
};

/// The Philox4x32-10 numbers of one component (below 2^16) of one site (below 2^44) in each lane.
class Random {
 public:
  TESSERA_INLINE Random(const RandomKey& key, Integers site, int component = 0)
      : key_(key), site_(site), component_(component) {}

  /// One of 15 further independent streams, numbered from 1.
  TESSERA_INLINE Random stream(int number) const {
    Random other = *this;
    other.stream_ = number;
    return other;
  }

  /// Four numbers in (0, 1), with 32 random bits each. Draws are numbered from 0 to 2^16 - 1; the caller counts them,
  /// so that a lane's numbers do not depend on how long a rejection loop runs in other lanes.
  TESSERA_INLINE Vec<Doubles, 4> uniforms(int draw) const {
    const r123::Philox4x32::key_type key = {{low_word(key_.seed), low_word(key_.seed >> 32)}};
    const std::uint32_t position = stream_ << 12 | static_cast<std::uint32_t>(draw) << 16;
    const std::uint32_t purpose = key_.purpose | component_ << 16;
    Vec<Integers, 4> bits;
    TESSERA_NO_UNROLL  // which leaves the loop whole for the vectoriser
    for (int i = 0; i < lane_count; ++i) {
      const std::uint64_t site = lane(site_, i);
      const auto words =
          r123::Philox4x32()({{low_word(site), low_word(site >> 32) | position, key_.update, purpose}}, key);
      TESSERA_UNROLL
      for (int k = 0; k < 4; ++k) set_lane(bits[k], i, words.v[k]);
    }
    Vec<Doubles, 4> result;
    constexpr std::int64_t bits_of_one = 0x3ff0000000000000;
    TESSERA_UNROLL
    for (int k = 0; k < 4; ++k) result[k] = bit_cast<Doubles>(bits[k] << 20 | bits_of_one) - (1 - 0x1p-33);
    return result;
  }

  /// N normal numbers of variance 1, by the Box-Muller method. They use up (N + 3) / 4 draws.
  template <int N>
  TESSERA_INLINE Vec<Doubles, N> normals(int first_draw = 0) const {
    Vec<Doubles, N> result;
    Vec<Doubles, 4> u;
    TESSERA_UNROLL
    for (int k = 0; k < N; k += 2) {
      if (k % 4 == 0) u = uniforms(first_draw + k / 4);
      const Complex<Doubles> pair = sqrt(-2 * logarithm(u[k % 4])) * unit_circle(u[k % 4 + 1]);
      result[k] = pair.re;
      if (k + 1 < N) result[k + 1] = pair.im;
    }
    return result;
  }

 private:
  TESSERA_INLINE static std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

  RandomKey key_;
  Integers site_;
  std::uint32_t component_, stream_ = 0;
};

}  // namespace tessera
