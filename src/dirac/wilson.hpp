#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

enum class TimeBoundary { periodic, antiperiodic };

/// Whether to apply an operator or its adjoint.
enum class Dagger { no, yes };

struct WilsonOptions {
  double mass;  ///< 1 / (2 kappa) - 4
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
};

/// Throws InputError, naming the cause, unless the operator can be made.
void check_wilson(const lattice::GaugeField& links, const WilsonOptions& options);

/// D = 4 + mass - H / 2, with the hopping term H of docs/conventions.md. In double precision it shares the memory of
/// the links; in single precision it holds a copy of them as they were when it was made.
template <class Real>
class WilsonOperator {
 public:
  using Half = SpinorField<Real>;

  WilsonOperator(const lattice::GaugeField& links, const WilsonOptions& options);

  const lattice::Lattice& lattice() const { return links_.lattice(); }
  double diagonal() const { return 4 + options_.mass; }
  double kappa() const { return 0.5 / diagonal(); }

  /// out = D in, for different fields.
  void apply(Fermion<Real>& out, const Fermion<Real>& in, Dagger dagger = Dagger::no) const;
  /// out = (1 - kappa^2 H H) in: the Schur complement of D on one parity, over the diagonal. `out` may be `in`;
  /// `scratch` has the other parity.
  void apply_schur(Half& out, const Half& in, Half& scratch, Dagger dagger = Dagger::no) const;

  /// out = H in, from one parity to the other.
  void hop(Half& out, const Half& in, Dagger dagger = Dagger::no) const { hop_and_add(out, 1, in, 0, out, dagger); }
  /// out = a H in + b addend. `out` may be `addend`.
  void hop_and_add(Half& out, double a, const Half& in, double b, const Half& addend, Dagger dagger = Dagger::no) const;

 private:
  WilsonOptions options_;
  lattice::Field<Real> links_;
};

extern template class WilsonOperator<float>;
extern template class WilsonOperator<double>;

}  // namespace tessera::dirac
