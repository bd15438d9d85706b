// Heatbath and overrelaxation of Higgs doublets. Both approximate the weight of a doublet by the Gaussian
// exp(-a |h - source / a|^2), and correct for the difference exactly.
#pragma once

#include <tessera/kernels/lattice/gauge_higgs.hpp>
#include <tessera/kernels/math/random.hpp>

namespace tessera::lattice {

/// The a that fits best: a = mass + 2 eta <r>, where the Gaussian has <r> = |source|^2 / a^2 + 2 / a. Any a > 0 would
/// be correct, so a few Newton steps down from an upper bound are enough.
TESSERA_INLINE Doubles gaussian_stiffness(const DoubletAction& action) {
  const Doubles m = action.mass, pull = 2 * action.eta * dot(action.source, action.source);
  const double spread = 4 * action.eta;
  const auto root_with = [&](Doubles constant) { return 0.5 * (m + sqrt(m * m + 4 * constant)); };
  Doubles a = root_with(spread + pull / root_with(broadcast(spread)));
  TESSERA_UNROLL
  for (int step = 0; step < 3; ++step) a -= (((a - m) * a - spread) * a - pull) / ((3 * a - 2 * m) * a - spread);
  return a;
}

/// The Metropolis test of a move that raises the action by `cost`.
TESSERA_INLINE Higgs metropolis(const Higgs& old, const Higgs& proposed, Doubles cost, Doubles uniform) {
  return Higgs::from_stored(select(logarithm(uniform) < -cost, proposed.stored(), old.stored()));
}

/// Bunk's rejection method, followed for two doublets by a Metropolis test of the remainder. Stream 0 of the random
/// numbers is left to the links.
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
    return metropolis(old, proposed, action.remainder(proposed) - action.remainder(old),
                      random.stream(3).uniforms(0)[0]);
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
