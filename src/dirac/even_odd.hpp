// What the solvers need of a Dirac operator D, whatever its action.
#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/solvers/operator.hpp>

#include <memory>

namespace tessera::dirac {

using solvers::Dagger;
using solvers::Destination;

enum class TimeBoundary { periodic, antiperiodic };

/// What is known of the Schur complement M. It decides which solvers apply, and which is best.
enum class Spectrum {
  positive,          ///< Hermitian and positive definite: staggered fermions.
  right_half,        ///< As a rule in the right half plane: Wilson and clover fermions.
  around_the_origin  ///< Anywhere: twisted-mass and domain-wall fermions.
};

/// D x = b, reduced to M y = c on the odd sites. A solve goes
///
///     start(x, b)
///     repeat:  residual(r, x, b) on the odd sites;  precondition(r);  solve M y = r roughly;  correct(x, y)
///
/// and keeps D x = b on the even sites up to rounding. The links must not change while the system is in use.
template <int Spins>
class EvenOddSystem {
 public:
  using Half = SpinorField<double, Spins>;
  using Whole = Fermion<double, Spins>;
  template <class Storage>
  using Schur = std::unique_ptr<solvers::Operator<SpinorField<Storage, Spins>>>;

  virtual ~EvenOddSystem() = default;

  virtual const lattice::Lattice& lattice() const = 0;
  virtual int slices() const { return 1; }
  virtual Spectrum spectrum() const = 0;
  /// The size of the terms of D x that stay on a time slice, for hops of size 1 to each neighbouring slice.
  virtual double diagonal() const = 0;

  /// out = D in, for different fields.
  virtual void apply(Whole& out, const Whole& in, Dagger dagger = Dagger::no) const = 0;
  /// Zeroes x on the odd sites, and solves the equations of the even ones.
  virtual void start(Whole& x, const Whole& b) const = 0;
  /// r = b - D x, on the sites of r's parity.
  virtual void residual(Half& r, const Whole& x, const Whole& b) const = 0;
  /// Turns a residual on the odd sites into a source for M. Returns false if they are the same.
  virtual bool precondition(Half& /*r*/) const { return false; }
  /// Lowers the residual on the odd sites by the one that M y is the source of. It may overwrite y.
  virtual void correct(Whole& x, Half& y) const = 0;

  /// M for batches of that many members. It holds one scratch field, and `rounded_bytes` of links and the like.
  template <class Storage>
  Schur<Storage> schur(int members) const {
    return make_schur(members, Storage{});
  }
  /// For numbers of 2 or 4 bytes. In double precision M shares the memory of the system.
  virtual std::size_t rounded_bytes(int number_bytes) const = 0;

 private:
  virtual Schur<Fixed16> make_schur(int members, Fixed16 /*storage*/) const = 0;
  virtual Schur<float> make_schur(int members, float /*storage*/) const = 0;
  virtual Schur<double> make_schur(int members, double /*storage*/) const = 0;
};

/// The Schur complement of an operator that has `apply_schur`, with the scratch field that it needs.
template <class Dirac>
class SchurOperator : public solvers::Operator<typename Dirac::Half> {
  using Half = Dirac::Half;

 public:
  SchurOperator(Dirac dirac, const Batch& batch)
      : dirac_(std::move(dirac)), scratch_(dirac_.lattice(), Parity::even, batch, "tessera::dirac::scratch") {}

  void apply(const Destination<Half>& to, const Half& in, Dagger dagger) override {
    dirac_.apply_schur(to, in, scratch_, dagger);
  }

 private:
  Dirac dirac_;
  Half scratch_;
};

/// The part of a system that follows from its operator. `Dirac<Storage>` is made from a `Dirac<double>`.
template <template <class> class Dirac, int Spins>
class SystemOf : public EvenOddSystem<Spins> {
  using Base = EvenOddSystem<Spins>;

 public:
  explicit SystemOf(Dirac<double> precise) : dirac_(std::move(precise)) {}

  const Dirac<double>& dirac() const { return dirac_; }
  const lattice::Lattice& lattice() const override { return dirac_.lattice(); }
  void apply(Base::Whole& out, const Base::Whole& in, Dagger dagger) const override { dirac_.apply(out, in, dagger); }

 private:
  template <class Storage>
  Base::template Schur<Storage> rounded(int members) const {
    return std::make_unique<SchurOperator<Dirac<Storage>>>(Dirac<Storage>(dirac_), Batch(members, this->slices()));
  }
  Base::template Schur<Fixed16> make_schur(int members, Fixed16 /*storage*/) const override {
    return rounded<Fixed16>(members);
  }
  Base::template Schur<float> make_schur(int members, float /*storage*/) const override {
    return rounded<float>(members);
  }
  Base::template Schur<double> make_schur(int members, double /*storage*/) const override {
    return rounded<double>(members);
  }

  Dirac<double> dirac_;
};

}  // namespace tessera::dirac
