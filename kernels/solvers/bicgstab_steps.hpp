// The vector updates of BiCGStab, with v = M p, s = r - alpha v and t = M s.
#pragma once

#include <tessera/kernels/solvers/krylov_steps.hpp>

namespace tessera::solvers {

/// Sums on the device, each as the rows of `epilogue_sums`. A member that has reached its goal stands still, and a
/// zero denominator skips its part of the step.
template <bool IsComplex>
struct BicgstabScalars {
  using Number = Complex<double>;
  const PerMember *of_r, *of_v, *of_next_r;  ///< With the shadow residual as the partner.
  const PerMember* of_t;                     ///< With s as the partner.
  const double* goal;

  TESSERA_INLINE Number alpha(int m) const { return stands(m) ? Number{} : ratio(product(of_r, m), product(of_v, m)); }
  TESSERA_INLINE Number omega(int m) const {
    return stands(m) || of_t[0][m] == 0 ? Number{} : 1 / of_t[0][m] * conj(product(of_t, m));
  }
  TESSERA_INLINE Number beta(int m, const Number& omega) const {
    return ratio(product(of_next_r, m), omega * product(of_v, m));
  }

 private:
  TESSERA_INLINE bool stands(int m) const { return of_r[0][m] <= goal[m]; }
  TESSERA_INLINE static Number product(const PerMember* sums, int m) {
    return {sums[1][m], IsComplex ? sums[2][m] : 0};
  }
  TESSERA_INLINE static Number ratio(const Number& a, const Number& b) {
    return norm2(b) == 0 ? Number{} : 1 / norm2(b) * (a * conj(b));
  }
};

template <class View, bool IsComplex>
struct BicgstabVectors {
  BicgstabScalars<IsComplex> scalars;
  View r, shadow, p, v, t;  ///< r holds s too.

  template <class Values>
  TESSERA_INLINE static Values times(const Complex<double>& c, const Values& x) {
    using Real = View::Real;
    return solvers::times<IsComplex>(Complex<Real>{static_cast<Real>(c.re), static_cast<Real>(c.im)}, x);
  }
};

/// s = r - alpha v
template <class Vectors>
struct BicgstabHalfStep {
  Vectors all;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    all.r.store(at, all.r.load(at) - all.times(all.scalars.alpha(at.member), all.v.load(at)));
  }
};

/// y += alpha p + omega s and r = s - omega t; the terms are those of |r|^2 and <shadow, r>.
template <class Vectors, class SolutionView>
struct BicgstabFullStep {
  Vectors all;
  SolutionView y;

  template <class Entry>
  TESSERA_INLINE Vec<Doubles, epilogue_sums> operator()(const Entry& at) const {
    const Complex<double> alpha = all.scalars.alpha(at.member), omega = all.scalars.omega(at.member);
    const auto s = all.r.load(at);
    const auto next_y = y.load(at) + all.times(alpha, all.p.load(at)) + all.times(omega, s);
    const auto next_r = s - all.times(omega, all.t.load(at));
    const auto rho = complex_dot(all.shadow.load(at), next_r);
    y.store(at, next_y);
    all.r.store(at, next_r);
    return {convert<double>(dot(next_r, next_r)), convert<double>(rho.re), convert<double>(rho.im)};
  }
};

/// p = r + beta (p - omega v)
template <class Vectors>
struct BicgstabDirectionStep {
  Vectors all;

  template <class Entry>
  TESSERA_INLINE void operator()(const Entry& at) const {
    const Complex<double> omega = all.scalars.omega(at.member), beta = all.scalars.beta(at.member, omega);
    all.p.store(at, all.r.load(at) + all.times(beta, all.p.load(at)) - all.times(beta * omega, all.v.load(at)));
  }
};

}  // namespace tessera::solvers
