// Naive staggered, asqtad and HISQ fermions.
#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::lattice {
template <class Real>
class DeepHalo;
}

namespace tessera::dirac {

enum class Improvement { none, asqtad, hisq };

struct StaggeredOptions {
  double mass;
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
  Improvement improvement = Improvement::hisq;
  double naik_epsilon = 0;  ///< For HISQ.
  double tadpole = 1;       ///< u0, for asqtad.
};

/// Throws InputError, naming the cause, unless the operator can be made.
void check_staggered(const lattice::GaugeField& links, const StaggeredOptions& options);

struct ImprovedLinks;
template <class Storage>
class StaggeredLinks;

/// D = mass + H / 2, with the anti-Hermitian hopping term H of docs/staggered.md. It holds its own links, which copies
/// of it share.
template <class Storage>
class StaggeredOperator {
 public:
  using Half = StaggeredField<Storage>;
  using Whole = StaggeredFermion<Storage>;

  StaggeredOperator(const lattice::GaugeField& links, const StaggeredOptions& options);
  /// From links that are smeared already.
  StaggeredOperator(const ImprovedLinks& links, double mass, TimeBoundary time_boundary);
  /// Rounds the links.
  template <std::same_as<double> Precise>
  explicit StaggeredOperator(const StaggeredOperator<Precise>& precise)
      : StaggeredOperator(precise.links_, precise.mass()) {}

  /// Costs nothing, since it shares the links.
  StaggeredOperator with_mass(double mass) const;

  const lattice::Lattice& lattice() const;
  double mass() const { return mass_; }
  const StaggeredLinks<Storage>& links() const { return *links_; }

  /// out = D in, for different fields.
  void apply(Whole& out, const Whole& in, Dagger dagger = Dagger::no) const;
  /// out = (mass^2 - H H / 4) in, which is D^dagger D on one parity, and its own adjoint. `out` may be `in`; `scratch`
  /// has the other parity.
  void apply_schur(const Destination<Half>& out, const Half& in, Half& scratch, Dagger dagger = Dagger::no) const;

  /// out = H in, from one parity to the other.
  void hop(Half& out, const Half& in) const { hop_and_add(out, 1, in, 0, out); }
  /// out = a H in + b addend. `out` may be `addend`.
  void hop_and_add(const Destination<Half>& out, double a, const Half& in, double b, const Half& addend) const;

 private:
  template <class>
  friend class StaggeredOperator;

  StaggeredOperator(const std::shared_ptr<const StaggeredLinks<double>>& precise, double mass);

  double mass_;
  std::shared_ptr<const StaggeredLinks<Storage>> links_;
  std::shared_ptr<lattice::DeepHalo<RealOf<Storage>>> halo_;
};

std::shared_ptr<const EvenOddSystem<1>> staggered_system(const lattice::GaugeField& links,
                                                         const StaggeredOptions& options);
/// Shares the links of the operator. With `with_mass`, that serves several masses from one smearing.
std::shared_ptr<const EvenOddSystem<1>> staggered_system(const StaggeredOperator<double>& dirac);

}  // namespace tessera::dirac
