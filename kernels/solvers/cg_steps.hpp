// The vector updates of the conjugate gradient method, with one shift and with several.
#pragma once

#include <tessera/kernels/solvers/epilogue.hpp>

namespace tessera::solvers {

/// p = r + beta p
template <class View>
struct CgDirectionStep {
  View p, r;
  DirectionWeight beta;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    p.store(at, r.load(at) + static_cast<View::Real>(beta(at.member)) * p.load(at));
  }
};

/// r -= alpha q; the term is that of |r|^2.
template <class View>
struct CgResidualStep {
  View r, q;
  StepLength alpha;

  template <class Entry>
  TESSERA_INLINE Doubles operator()(const Entry& at) const {
    const auto next = r.load(at) - static_cast<View::Real>(alpha(at.member)) * q.load(at);
    r.store(at, next);
    return convert<double>(dot(next, next));
  }
};

/// One member's system with one shift. Its residual is zeta times that of the base system.
struct ShiftedSystem {
  double shift;  ///< Above that of the base system.
  double unit;   ///< What 1 in the iterated vectors stands for.
  double zeta = 1, carry = 0;
  double alpha = 0, beta = 0;  ///< Zero once it has converged.
};

/// Jegerlehner's recurrences (hep-lat/9612014), in the ratio of successive zetas, which cannot underflow.
struct ShiftedScalarsStep {
  ShiftedSystem* systems;  // [shift][member]
  StepLength base;
  const double* next_rr;
  int members;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    ShiftedSystem& system = systems[i];
    const int m = static_cast<int>(i) % members;
    if (system.zeta * system.zeta * base.rr[m] <= base.goal[m]) {
      system.zeta = system.alpha = system.beta = 0;
      return;
    }
    const double alpha = base(m), beta = next_rr[m] / base.rr[m];
    const double ratio = 1 / (1 + alpha * (system.shift + system.carry));
    system.zeta *= ratio;
    system.carry = beta / alpha * (1 - ratio);
    system.alpha = alpha * ratio;
    system.beta = beta * ratio * ratio;
  }
};

template <class PreciseView, class View>
struct SolutionAndDirection {
  PreciseView x;
  View p;
};

/// x += alpha p and p = zeta r + beta p, for all shifts that have not converged.
template <class PreciseView, class View>
struct ShiftedVectorsStep {
  View r;
  const SolutionAndDirection<PreciseView, View>* vectors;
  const ShiftedSystem* systems;
  int shifts, members;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    using Real = View::Real;
    const auto residual = r.load(at);
    TESSERA_NO_UNROLL
    for (int k = 0; k < shifts; ++k) {
      const ShiftedSystem system = systems[k * members + at.member];
      if (system.alpha == 0) continue;
      const auto [x, p] = vectors[k];
      const auto direction = p.load(at);
      x.store(at, x.load(at) + system.unit * system.alpha * converted<double>(direction));
      p.store(at, static_cast<Real>(system.zeta) * residual + static_cast<Real>(system.beta) * direction);
    }
  }
};

}  // namespace tessera::solvers
