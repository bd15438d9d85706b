// Exact sampling of U(1) and SU(2) elements g with the weight exp(alpha cos(angle of g)).
#pragma once

#include <tessera/kernels/lattice/su2.hpp>
#include <tessera/kernels/lattice/u1.hpp>
#include <tessera/kernels/math/random.hpp>

namespace tessera::lattice {

/// One trial of a rejection method. A NaN is never rejected, so that it shows in the results and cannot hang a loop.
struct Trial {
  Doubles depth;  ///< 1 - cos(angle)
  Mask rejected;
};

/// Kennedy and Pendleton's method for SU(2). It accepts nearly always at large alpha, and nearly never at small.
TESSERA_INLINE Trial kennedy_pendleton_trial(Doubles alpha, const Vec<Doubles, 4>& u) {
  const Doubles cosine = unit_circle(u[0]).re;
  const Doubles depth = -(logarithm(u[1]) + cosine * cosine * logarithm(u[2])) / alpha;
  return {depth, u[3] * u[3] > 1 - 0.5 * depth};
}

/// Wood's method for the unit sphere in `Reals` dimensions: boost a uniform point towards the pole. It accepts more
/// than half of its trials at any alpha.
template <int Reals>
TESSERA_INLINE Trial wood_trial(Doubles alpha, const Vec<Doubles, 4>& u) {
  constexpr double m = Reals - 1;
  const Doubles boost = 2 * alpha / (m + sqrt(4 * alpha * alpha + m * m));
  Doubles height = unit_circle(u[0]).re;
  if constexpr (Reals == 4) height *= sqrt(u[1]);
  const Doubles q = boost * height, inverse = 1 / (1 + q);
  return {(1 - boost) * (1 - height) * inverse, m * (q * inverse + logarithm(inverse)) < logarithm(u[3])};
}

/// cos(angle) + i |sin(angle)|. Uses the draws from 1 up.
template <int Reals>
TESSERA_INLINE Complex<Doubles> sample_angle(Doubles alpha, const Random& random) {
  Doubles depth{};
  Mask pending = depth == 0;
  int draw = 1;
  do {
    const Vec<Doubles, 4> u = random.uniforms(draw++);
    Trial trial = Reals == 4 ? kennedy_pendleton_trial(alpha, u) : wood_trial<Reals>(alpha, u);
    if (const Mask weak = alpha < 2; Reals == 4 && any(pending && weak)) {
      const Trial other = wood_trial<Reals>(alpha, u);
      trial = {weak ? other.depth : trial.depth, weak ? other.rejected : trial.rejected};
    }
    depth = pending ? trial.depth : depth;
    pending = pending && trial.rejected;
  } while (any(pending));
  const Doubles sine2 = depth * (2 - depth);  // rounding can take it just below 0
  return {1 - depth, sqrt(sine2 < 0 ? Doubles{} : sine2)};
}

/// G is U1 or SU2.
template <class G>
TESSERA_INLINE G sample_near_identity(Doubles alpha, const Random& random) {
  const Complex<Doubles> angle = sample_angle<G::stored_reals>(alpha, random);
  const Vec<Doubles, 4> u = random.uniforms(0);
  if constexpr (G::colours == 1) {
    return {{angle.re, u[0] < 0.5 ? angle.im : -angle.im}};
  } else {
    const Doubles axis_z = 2 * u[0] - 1;
    return {{angle.re, angle.im * axis_z}, angle.im * sqrt(1 - axis_z * axis_z) * unit_circle(u[1])};
  }
}

/// A group element from the Haar measure.
template <class G>
TESSERA_INLINE G sample_haar(const Random& random) {
  return unitarised(G::from_stored(random.normals<G::stored_reals>()));
}

}  // namespace tessera::lattice
