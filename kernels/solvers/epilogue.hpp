// What becomes of an operator's result y at an entry, while it is still in registers.
#pragma once

#include <tessera/kernels/solvers/vector_algebra.hpp>

#include <limits>

namespace tessera::solvers {

/// The step alpha = rr / pq of the conjugate gradient method. A member that has reached its goal stands still.
struct StepLength {
  const double *rr = nullptr, *pq = nullptr, *goal = nullptr;  ///< Device arrays, by member.

  TESSERA_INLINE double operator()(int member) const {
    if (rr[member] <= goal[member]) return 0;
    return pq[member] > 0 ? rr[member] / pq[member] : std::numeric_limits<double>::quiet_NaN();
  }
};

/// beta = <r, r - old r> / |old r|^2. Unlike |r|^2 / |old r|^2, that keeps successive directions conjugate when
/// rounding has made their residuals overlap.
struct DirectionWeight {
  const double *old_rr = nullptr, *rr = nullptr, *overlap = nullptr, *goal = nullptr;  ///< Device arrays, by member.

  TESSERA_INLINE double operator()(int member) const {
    return old_rr[member] <= goal[member] ? 0 : Kokkos::max(rr[member] - overlap[member], 0.0) / old_rr[member];
  }
};

/// |out|^2, and the real and imaginary parts of <partner, out>.
inline constexpr int epilogue_sums = 3;

/// out = y; or, with a step length, out -= alpha y and solution += alpha direction; or, with a weight, out = y + beta
/// out. Returns the entry's terms of the `epilogue_sums`, whose spare lanes the caller drops.
template <class View, class SolutionView>
struct StepAndSum {
  using Real = View::Real;

  View out, partner, direction;
  SolutionView solution;
  StepLength alpha;
  DirectionWeight beta;
  bool has_partner, partner_is_out;

  TESSERA_INLINE bool steps() const { return alpha.rr != nullptr; }
  TESSERA_INLINE bool reads_out() const { return steps() || beta.rr != nullptr; }
  TESSERA_INLINE bool reads_partner() const { return has_partner && !(partner_is_out && reads_out()); }

  template <class Entry, class Values>
  TESSERA_INLINE Vec<Doubles, epilogue_sums> operator()(const Entry& at, Values y) const {
    Values other{};
    if (reads_out()) {
      const auto factor = static_cast<Real>(steps() ? alpha(at.member) : beta(at.member));
      if (steps()) solution.store(at, solution.load(at) + factor * direction.load(at));
      other = out.load(at);
      y = steps() ? other - factor * y : y + factor * other;
    }
    if (reads_partner()) other = partner.load(at);
    Vec<Doubles, epilogue_sums> terms{convert<double>(dot(y, y))};
    if (has_partner) {
      const auto product = complex_dot(other, y);
      terms[1] = convert<double>(product.re);
      terms[2] = convert<double>(product.im);
    }
    out.store(at, y);
    return terms;
  }
};

}  // namespace tessera::solvers
