// Shamir and Moebius domain-wall fermions. With the shift S along the fifth dimension of docs/conventions.md,
//   D = T - H B / 2,    B = b5 + c5 S,    T = (4 - m5) B + 1 - S.
// So D B^-1 = A - H / 2 has the form of a clover operator, with the site term A = T B^-1.
#pragma once

#include <tessera/dirac/wilson.hpp>

namespace tessera::dirac {

/// The Schur complement on the odd sites is A - H A^-1 H / 4, or A^-1 times that.
enum class Preconditioning { asymmetric, symmetric };

struct DomainWallOptions {
  double mass;
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
  int slices = 8;  ///< Ls
  double m5 = 1.8;
  double b5 = 1, c5 = 0;                                          ///< These give Shamir's operator.
  Preconditioning preconditioning = Preconditioning::asymmetric;  ///< It takes fewer iterations and passes.
};

/// Throws InputError, naming the cause, unless the operator can be made.
void check_domain_wall(const lattice::GaugeField& links, const DomainWallOptions& options);

enum class Mixed;

/// Its fields have `Batch{members, slices}`. It shares or copies the links as a WilsonOperator does.
template <class Storage>
class DomainWallOperator {
 public:
  using Half = SpinorField<Storage>;
  /// Dense matrices along the fifth dimension.
  enum class Matrix { a, a_inverse, b, b_inverse, t_inverse };

  DomainWallOperator(const lattice::GaugeField& links, const DomainWallOptions& options);
  /// Rounds the links.
  explicit DomainWallOperator(const DomainWallOperator<double>& precise);
  DomainWallOperator(DomainWallOperator&&) noexcept = default;
  DomainWallOperator& operator=(DomainWallOperator&&) noexcept = default;

  const lattice::Lattice& lattice() const { return wilson_.lattice(); }
  const DomainWallOptions& options() const { return options_; }
  /// D_W, at the mass -m5.
  const WilsonOperator<Storage>& wilson() const { return wilson_; }

  /// Throws InputError unless the field has the operator's slices.
  void check_slices(const Half& field) const;

  /// out = D in, for different fields.
  void apply(Fermion<Storage>& out, const Fermion<Storage>& in, Dagger dagger = Dagger::no) const
    requires std::same_as<Storage, double>;
  /// The Schur complement of D B^-1 on one parity, in the form of the options. `out` may be `in`; `scratch` has the
  /// other parity. The symmetric adjoint allocates one more field if it cannot use `out` for that.
  void apply_schur(const Destination<Half>& out, const Half& in, Half& scratch, Dagger dagger = Dagger::no) const;

  /// out = W a in + b addend. Here and below, `out` may be any field of its parity.
  void mix(Half& out, Matrix w, double a, const Half& in, double b, const Half& addend,
           Dagger dagger = Dagger::no) const;
  /// out = W a H in + b addend
  void hop_and_mix(const Destination<Half>& out, Matrix w, double a, const Half& in, double b, const Half& addend,
                   Dagger dagger = Dagger::no) const;
  /// out = a H in + W addend
  void hop_and_add_mixed(const Destination<Half>& out, double a, const Half& in, Matrix w, const Half& addend,
                         Dagger dagger = Dagger::no) const;

 private:
  DomainWallOperator(WilsonOperator<Storage> wilson, const DomainWallOptions& options);

  template <Mixed What, class Stencil>
  void launch(const Destination<Half>& to, Matrix w, Dagger dagger, const Stencil& stencil, double b,
              const Half& addend, lattice::Region region) const;

  DomainWallOptions options_;
  WilsonOperator<Storage> wilson_;
  Kokkos::View<RealOf<Storage>*> weights_;
  mutable std::optional<Half> premultiplied_;
};

std::shared_ptr<const EvenOddSystem<spins>> domain_wall_system(const lattice::GaugeField& links,
                                                               const DomainWallOptions& options);

}  // namespace tessera::dirac
