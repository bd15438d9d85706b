#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/time_slices.hpp>

namespace tessera::dirac {

/// Finds the time slices on which a solution is still inaccurate for its own size. Far from a heavy quark's source it
/// can be smaller than any residual that rounding allows on the whole lattice.
class SliceFilter {
 public:
  explicit SliceFilter(const lattice::Lattice& lattice);

  /// Selects the slices where the residual is over `tolerance` times the terms of D x, with a batch taken as a whole.
  /// Returns whether there are any.
  bool select(const SpinorField<double>& residual, const Fermion<double>& x, double diagonal, double tolerance);
  /// Zeroes the other slices.
  void apply(SpinorField<double>& field) const;

 private:
  std::vector<double> slice_norms(std::initializer_list<const SpinorField<double>*> fields);

  lattice::TimeSliceSums<1> sums_;
  Kokkos::View<double*, PinnedMemory> selected_;
};

}  // namespace tessera::dirac
