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

/// |out|^2, and the real and imaginary parts of <partner, out>.
inline constexpr int epilogue_sums = 3;

/// out = y; or, with a step length, out -= alpha y and solution += alpha direction. Returns the entry's terms of the
/// `epilogue_sums`, whose spare lanes the caller drops.
template <class View, class SolutionView>
struct StepAndSum {
  View out, partner, direction;
  SolutionView solution;
  StepLength alpha;
  bool has_partner;

  template <class Entry, class Values>
  TESSERA_INLINE Vec<Doubles, epilogue_sums> operator()(const Entry& at, Values y) const {
    if (alpha.rr != nullptr) {
      const auto step = static_cast<View::Real>(alpha(at.member));
      y = out.load(at) - step * y;
      solution.store(at, solution.load(at) + step * direction.load(at));
    }
    Vec<Doubles, epilogue_sums> terms{convert<double>(dot(y, y))};
    if (has_partner) {
      const auto product = complex_dot(partner.load(at), y);
      terms[1] = convert<double>(product.re);
      terms[2] = convert<double>(product.im);
    }
    out.store(at, y);
    return terms;
  }
};

}  // namespace tessera::solvers
