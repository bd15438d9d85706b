#pragma once

#include <tessera/kernels/dirac/spinor.hpp>
#include <tessera/kernels/math/random.hpp>
#include <tessera/lattice/field.hpp>

namespace tessera::dirac {

/// A batch of 1 to 12 spinor fields on the even or the odd sites of a four-dimensional lattice. It is a
/// `solvers::Vector`. Real is float or double.
template <class Real>
class SpinorField {
 public:
  /// Zeros.
  SpinorField(const lattice::Lattice& lattice, Parity parity, int batch = 1,
              const std::string& label = "tessera::dirac::spinors");

  const lattice::Lattice& lattice() const { return field_.lattice(); }
  const Execution& space() const { return lattice().space(); }
  const Communicator& communicator() const { return lattice().communicator(); }
  Parity parity() const { return parity_; }
  int batch() const { return field_.shape().batch; }
  const lattice::Field<Real>& field() const { return field_; }

  template <class Other>
  SpinorField<Other> zeros_like(const std::string& label) const {
    return {lattice(), parity_, batch(), label};
  }
  void set_zero() { field_.set_zero(); }
  /// Every real number is uniform between -1 and 1, and the same in both precisions up to rounding.
  void randomise(const RandomKey& key);

  /// This rank's sites of the parity, x fastest, as [site][member][spin][colour][real, imaginary].
  std::vector<Real> download() const { return field_.download(parity_); }
  void upload(std::span<const Real> values) { field_.upload(values, parity_); }

  SpinorView<Real> view() const { return {field_.template view<spinor_reals>()}; }
  /// All kernels take the sites in this order, so that a CPU thread finds its part in its cache.
  const SpinorEntries& entries() const { return entries_; }
  lattice::Visit visit() const;

 private:
  Parity parity_;
  lattice::Field<Real> field_;
  SpinorEntries entries_;
};

extern template class SpinorField<float>;
extern template class SpinorField<double>;

/// A batch of spinor fields on all sites.
template <class Real>
struct Fermion {
  SpinorField<Real> even, odd;

  explicit Fermion(const lattice::Lattice& lattice, int batch = 1)
      : even(lattice, Parity::even, batch), odd(lattice, Parity::odd, batch) {}
};

}  // namespace tessera::dirac
