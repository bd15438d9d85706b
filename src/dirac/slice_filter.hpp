#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/kernels/solvers/member_sums.hpp>
#include <tessera/lattice/time_slices.hpp>

namespace tessera::dirac {

/// Finds the time slices on which a solution is still inaccurate for its own size. Far from a heavy quark's source it
/// can be smaller than any residual that rounding allows on the whole lattice.
class SliceFilter {
 public:
  /// Residuals below this count as zero. A solver can still work with its square.
  static constexpr double smallest = 1e-140;

  explicit SliceFilter(const lattice::Lattice& lattice);

  /// Selects the slices where the residual is over `tolerance` times the terms of D x, for each member. Returns
  /// whether there are any.
  template <int Spins>
  bool select(const SpinorField<double, Spins>& residual, const Fermion<double, Spins>& x, double diagonal,
              double tolerance);
  /// Zeroes the other slices.
  template <int Spins>
  void apply(SpinorField<double, Spins>& field) const;

 private:
  template <int Spins>
  std::vector<solvers::PerMember> slice_norms(std::initializer_list<const SpinorField<double, Spins>*> fields);

  lattice::TimeSliceSums<solvers::max_batch> sums_;
  Kokkos::View<solvers::PerMember*, PinnedMemory> selected_;
};

}  // namespace tessera::dirac
