#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/solvers/member_summer.hpp>

namespace tessera::dirac {

/// Memory for the terms that a KeepTerms writes. It grows when it is first needed.
template <class Real>
class KeptTerms {
 public:
  Lanes<Real>* reserve(const Execution& space, const SpinorEntries& entries, int sums);
  /// Writes the totals to the first `sums` rows of `results`, on the device.
  void sum(solvers::MemberSummer& summer, solvers::PerMember* results, const SpinorEntries& entries, int sums) const;

 private:
  Kokkos::View<Real*> terms_;
};

}  // namespace tessera::dirac
