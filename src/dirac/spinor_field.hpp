#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/math/random.hpp>
#include <tessera/lattice/field.hpp>

namespace tessera::dirac {

/// A line of that many spinors fits in the scratch memory of a GPU's team.
inline constexpr int max_slices = 192;

/// How many spinors a site has. A number converts to it.
struct Batch {
  int members;  ///< Independent fields, from 1 to 12.
  int slices;   ///< Of each, in the fifth dimension.

  Batch(int member_count = 1, int slice_count = 1) : members(member_count), slices(slice_count) {}
  int spinors() const { return members * slices; }
  friend bool operator==(const Batch&, const Batch&) = default;
};

/// A batch of spinor fields on the even or the odd sites of a four-dimensional lattice. It is a `solvers::Vector`.
/// Storage is double, float or Fixed16. Spins is 4, or 1 for staggered fermions.
template <class Storage, int Spins = spins>
class SpinorField {
 public:
  using Real = RealOf<Storage>;
  using View = SpinorView<Storage, Spins>;
  static constexpr bool is_complex = true;

  /// Zeros.
  SpinorField(const lattice::Lattice& lattice, Parity parity, const Batch& batch = {},
              const std::string& label = "tessera::dirac::spinors");

  /// The memory that such a field takes on this rank.
  static std::size_t bytes(const lattice::Lattice& lattice, const Batch& batch);

  const lattice::Lattice& lattice() const { return field_.lattice(); }
  const Execution& space() const { return lattice().space(); }
  const Communicator& communicator() const { return lattice().communicator(); }
  Parity parity() const { return parity_; }
  const Batch& shape() const { return shape_; }
  int batch() const { return shape_.members; }
  const lattice::Field<Real>& field() const { return field_; }

  template <class Other>
  SpinorField<Other, Spins> zeros_like(const std::string& label) const {
    return {lattice(), parity_, shape_, label};
  }
  void set_zero() { field_.set_zero(); }
  /// Lets the memory serve the other sites. The values lose their meaning.
  void set_parity(Parity parity) {
    parity_ = parity;
    entries_.traversal = lattice().traversal(visit());
  }
  /// Every real number is uniform between -1 and 1, and the same in all precisions up to rounding.
  void randomise(const RandomKey& key);

  /// This rank's sites of the parity, x fastest, as [site][member][slice][spin][colour][real, imaginary].
  std::vector<Real> download() const
    requires std::floating_point<Storage>
  {
    return field_.download(parity_);
  }
  void upload(std::span<const Real> values)
    requires std::floating_point<Storage>
  {
    field_.upload(values, parity_);
  }

  View view() const { return {{field_.template view<View::stored_reals>()}}; }
  /// All kernels take the sites in this order, so that a CPU thread finds its part in its cache.
  const SpinorEntries& entries() const { return entries_; }
  lattice::Visit visit() const;

 private:
  Parity parity_;
  Batch shape_;
  lattice::Field<Real> field_;
  SpinorEntries entries_;
};

/// A batch of spinor fields on all sites.
template <class Storage, int Spins = spins>
struct Fermion {
  using Half = SpinorField<Storage, Spins>;
  Half even, odd;

  explicit Fermion(const lattice::Lattice& lattice, const Batch& batch = {})
      : even(lattice, Parity::even, batch), odd(lattice, Parity::odd, batch) {}

  Half& operator[](Parity parity) { return parity == Parity::even ? even : odd; }
  const Half& operator[](Parity parity) const { return parity == Parity::even ? even : odd; }
};

template <class Storage>
using StaggeredField = SpinorField<Storage, 1>;
template <class Storage>
using StaggeredFermion = Fermion<Storage, 1>;

inline Parity opposite(Parity parity) { return parity == Parity::even ? Parity::odd : Parity::even; }

}  // namespace tessera::dirac
