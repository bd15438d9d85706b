// Heatbath and overrelaxation of Higgs doublets. Both approximate the weight of a doublet by the Gaussian
// exp(-a |h - source / a|^2), and correct for the difference exactly.
#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>
#include <tessera/kernels/math/random.hpp>

#include <Kokkos_MathematicalFunctions.hpp>

namespace tessera::lattice {

/// The a that fits best: a = mass + 2 eta <r>, where the Gaussian has <r> = |source|^2 / a^2 + 2 / a. Any a > 0 would
/// be correct, so a few Newton steps down from an upper bound are enough.
TESSERA_INLINE Doubles gaussian_stiffness(const DoubletAction& action) {
  const Doubles m = action.mass, pull = 2 * action.eta * dot(action.source, action.source);
  const double spread = 4 * action.eta;
  const auto root_with = [&](Doubles constant) { return 0.5 * (m + sqrt(m * m + 4 * constant)); };
  // The solution is the fixed point of this map, which falls more slowly than 1 / a.
  const auto map = [&](Doubles a) { return root_with(spread + pull / a); };
  const Doubles lower_bound = root_with(broadcast(spread));
  Doubles a = map(sqrt(lower_bound * map(lower_bound)));
  TESSERA_UNROLL
  for (int step = 0; step < 3; ++step) a -= (((a - m) * a - spread) * a - pull) / ((3 * a - 2 * m) * a - spread);
  return a;
}

/// The Metropolis test of a move that raises the action by `cost`.
TESSERA_INLINE Higgs metropolis(const Higgs& old, const Higgs& proposed, Doubles cost, Doubles uniform) {
  return Higgs::from_stored(select(logarithm(uniform) < -cost, proposed.stored(), old.stored()));
}

/// A short HMC trajectory of one doublet. It needs no Gaussian that fits, only a guess of the largest curvature of the
/// action, which must not depend on the doublet.
TESSERA_INLINE Higgs local_trajectory(const Higgs& old, const DoubletAction& action, Doubles curvature,
                                      const Random& random) {
  constexpr int steps = 8;
  const Vec<Doubles, 4> u = random.uniforms(1), first_p = random.normals<4>();
  const Doubles step = 1.2 * u[0] * rsqrt(curvature);  // random, in case the guess is too low
  Vec<Doubles, 4> h = old.stored() + 0.5 * step * first_p, p = first_p;
  TESSERA_NO_UNROLL
  for (int k = 1; k <= steps; ++k) {
    p -= step * action.gradient(Higgs::from_stored(h));
    h += (k == steps ? 0.5 : 1.0) * step * p;
  }
  const Higgs proposed = Higgs::from_stored(h);
  return metropolis(old, proposed, action(proposed) - action(old) + 0.5 * (dot(p, p) - dot(first_p, first_p)), u[1]);
}

/// Bunk's rejection method. If doublets mix, a Metropolis test of the remainder follows; strong mixing nearly always
/// fails it, so a local trajectory follows too. Stream 0 of the random numbers is left to the links.
struct DoubletHeatbath {
  RandomKey key;

  TESSERA_INLINE Higgs operator()(const Higgs& old, const DoubletAction& action, const Random& random) const {
    // Whether all trials fail does not depend on the old value, so keeping it then is correct.
    constexpr int most_trials = 16;
    const Doubles a = gaussian_stiffness(action), width = rsqrt(2 * a);
    const Vec<Doubles, 4> centre = 1 / a * action.source.stored();
    // What the Gaussian leaves of the weight is exp(-eta (r - best_r)^2).
    const Doubles best_r = action.eta > 0 ? (a - action.mass) / (2 * action.eta) : Doubles{};
    Vec<Doubles, 4> h = old.stored();
    Mask pending = Doubles{} == 0;
    for (int trial = 0; trial < most_trials && any(pending); ++trial) {
      const Vec<Doubles, 4> candidate = centre + width * random.stream(1).normals<4>(trial);
      const Doubles miss = dot(candidate, candidate) - best_r;
      const Mask accepted = logarithm(random.stream(2).uniforms(trial)[0]) < -action.eta * miss * miss;
      h = select(pending && accepted, candidate, h);
      pending = pending && !accepted;
    }
    const Higgs proposed = Higgs::from_stored(h);
    if (!action.mixed) return proposed;
    const Higgs tested =
        metropolis(old, proposed, action.remainder(proposed) - action.remainder(old), random.stream(3).uniforms(0)[0]);

    const Doubles other_r = dot(action.other, action.other), r = best_r > other_r ? best_r : other_r;
    const double mixing =
        Kokkos::abs(action.s_squared) + Kokkos::abs(action.p_squared) + 3 * Kokkos::abs(action.s_times_r);
    return local_trajectory(tested, action, 2 * a + (8 * action.eta + 2 * mixing) * r, random.stream(4));
  }
};

/// Reflects the doublet through the centre of the Gaussian in two steps, each with a Metropolis test: across the
/// source, which costs nothing unless doublets mix, and then along it.
struct DoubletOverrelaxation {
  RandomKey key;

  TESSERA_INLINE Higgs operator()(Higgs h, const DoubletAction& action, const Random& random) const {
    const Higgs& source = action.source;
    const Vec<Doubles, 4> u = random.uniforms(0);
    const Doubles parallel = dot(h, source) / (dot(source, source) + 1e-300);  // in units of the source
    const Higgs across = 2 * parallel * source + broadcast(-1.0) * h;
    h = action.mixed ? metropolis(h, across, action.remainder(across) - action.remainder(h), u[0]) : across;
    const Higgs mirrored = h + 2 * (1 / gaussian_stiffness(action) - parallel) * source;
    return metropolis(h, mirrored, action(mirrored) - action(h), u[1]);
  }
};

/// Updates all doublets of a site, on the sites of one parity.
template <class Rule>
struct DoubletUpdate {
  GaugeHiggs<SU2<Doubles>> model;
  Rule rule;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    TESSERA_NO_UNROLL
    for (int i = 0; i < model.doublets; ++i) {
      const Random random(rule.key, geometry.global_index(x), i);
      model.h.store(x, i, rule(model.h(x, i), model.doublet_action(geometry, x, i), random));
    }
  }
};

}  // namespace tessera::lattice
