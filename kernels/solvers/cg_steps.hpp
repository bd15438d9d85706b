// The vector updates of the conjugate gradient method.
#pragma once

#include <tessera/kernels/solvers/vector_algebra.hpp>

#include <limits>

namespace tessera::solvers {

/// Device arrays with one number for each member of a batch. A member that has reached its goal stands still.
struct CgScalars {
  double *rr, *next_rr, *pq;  ///< Dot products, with q = A p.
  double* goal;               ///< For rr.
  double* unit;               ///< What 1 in the iterated vectors stands for; it keeps them within the range of floats.

  TESSERA_INLINE double alpha(int member) const {
    if (rr[member] <= goal[member]) return 0;
    return pq[member] > 0 ? rr[member] / pq[member] : std::numeric_limits<double>::quiet_NaN();
  }
  TESSERA_INLINE double beta(int member) const { return rr[member] <= goal[member] ? 0 : next_rr[member] / rr[member]; }
};

/// r -= alpha q; the term is that of |r|^2.
template <class View>
struct CgResidualStep {
  CgScalars scalars;
  View r, q;

  template <class Entry>
  TESSERA_INLINE Doubles operator()(const Entry& at) const {
    const auto next = r.load(at) - static_cast<View::Real>(scalars.alpha(at.member)) * q.load(at);
    r.store(at, next);
    return precise_dot(next, next);
  }
};

/// y += alpha p, and then p = r + beta p.
template <class View>
struct CgDirectionStep {
  CgScalars scalars;
  View y, p, r;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    const auto direction = p.load(at);
    const auto next_y = y.load(at) + static_cast<View::Real>(scalars.alpha(at.member)) * direction;
    const auto next_p = r.load(at) + static_cast<View::Real>(scalars.beta(at.member)) * direction;
    y.store(at, next_y);
    p.store(at, next_p);
  }
};

/// Moves y to a vector in double precision, and leaves zero.
template <class View, class PreciseView>
struct CgTakeCorrection {
  CgScalars scalars;
  View y;
  PreciseView correction;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    correction.store(at, scalars.unit[at.member] * converted<double>(y.load(at)));
    y.store(at, decltype(y.load(at)){});
  }
};

/// Puts the true residual in the place of the iterated one, also within p.
template <class View, class PreciseView>
struct CgReplaceResidual {
  CgScalars scalars;
  View r, p;
  PreciseView true_residual;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    const auto next = converted<typename View::Real>(1 / scalars.unit[at.member] * true_residual.load(at));
    p.store(at, p.load(at) - r.load(at) + next);
    r.store(at, next);
  }
};

}  // namespace tessera::solvers
