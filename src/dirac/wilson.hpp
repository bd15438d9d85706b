// Wilson fermions, with or without a clover term and a twisted mass.
#pragma once

#include <tessera/dirac/clover.hpp>
#include <tessera/dirac/hopping.hpp>

#include <optional>

namespace tessera::dirac {

struct WilsonOptions {
  double mass;  ///< 1 / (2 kappa) - 4
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
  double csw = 0;
  double twisted_mass = 0;  ///< mu, in i mu gamma_5
};

/// Throws InputError, naming the cause, unless the operator can be made.
void check_wilson(const lattice::GaugeField& links, const WilsonOptions& options);

/// D = A - H / 2, with the site term A and the hopping term H of docs/conventions.md. In double precision it shares the
/// memory of the links; otherwise it holds a copy of them as they were when it was made.
template <class Storage>
class WilsonOperator {
 public:
  using Half = SpinorField<Storage>;

  WilsonOperator(const lattice::GaugeField& links, const WilsonOptions& options);
  /// Rounds the links and the clover term.
  explicit WilsonOperator(const WilsonOperator<double>& precise);
  WilsonOperator(WilsonOperator&&) noexcept = default;
  WilsonOperator& operator=(WilsonOperator&&) noexcept = default;

  const lattice::Lattice& lattice() const { return hopping_.lattice(); }
  const WilsonOptions& options() const { return options_; }
  const Hopping<Storage>& hopping() const { return hopping_; }
  /// Empty if csw is 0.
  const std::optional<CloverFields<RealOf<Storage>>>& clover() const { return clover_; }
  double diagonal() const { return 4 + options_.mass; }
  double kappa() const { return 0.5 / diagonal(); }
  /// The twisted mass over the diagonal.
  double twist(Dagger dagger = Dagger::no) const {
    return (dagger == Dagger::yes ? -1 : 1) * options_.twisted_mass / diagonal();
  }

  /// out = D in, for different fields.
  void apply(Fermion<Storage>& out, const Fermion<Storage>& in, Dagger dagger = Dagger::no) const;
  /// out = (A - H A^-1 H / 4) in / (4 + mass): the Schur complement of D on one parity, which for plain Wilson fermions
  /// is 1 - kappa^2 H H. `out` may be `in`; `scratch` has the other parity. With a clover term `in` must be odd.
  void apply_schur(const Destination<Half>& out, const Half& in, Half& scratch, Dagger dagger = Dagger::no) const;

  /// out = H in, from one parity to the other.
  void hop(Half& out, const Half& in, Dagger dagger = Dagger::no) const { hop_and_add(out, 1, in, 0, out, dagger); }
  /// out = a H in + b addend. `out` may be `addend`, here and below.
  void hop_and_add(Half& out, double a, const Half& in, double b, const Half& addend, Dagger dagger = Dagger::no) const;
  /// out = a H in + b A addend
  void hop_and_add_site_term(const Destination<Half>& out, double a, const Half& in, double b, const Half& addend,
                             Dagger dagger = Dagger::no) const;
  /// out = a A^-1 H in + b addend. With a clover term `out` must be even.
  void hop_and_invert(Half& out, double a, const Half& in, double b, const Half& addend,
                      Dagger dagger = Dagger::no) const;

 private:
  WilsonOptions options_;
  Hopping<Storage> hopping_;
  std::optional<CloverFields<RealOf<Storage>>> clover_;
};

/// The sum of log |det A| over the sites of a parity, or over all.
double trace_log(const WilsonOperator<double>& dirac, Parity parity);

std::shared_ptr<const EvenOddSystem<spins>> wilson_system(const lattice::GaugeField& links,
                                                          const WilsonOptions& options);

}  // namespace tessera::dirac
