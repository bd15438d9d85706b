#pragma once

#include <tessera/kernels/lattice/padding.hpp>
#include <tessera/lattice/halo.hpp>

#include <array>

namespace tessera::lattice {

/// Serves a stencil that reaches 3 sites along the axes of a half field with one component. Ghosts and seams are one
/// site deep, so where a lattice has either, this holds a copy of the field with deeper ghosts.
template <class Real>
class DeepHalo {
 public:
  static constexpr int depth = 3;

  explicit DeepHalo(const Lattice& lattice);

  /// Calls `launch(view, padding, region)` with a RawView of the input or of its copy. Ghosts travel meanwhile.
  template <class Launch>
  void while_ghosts_arrive(const Field<Real>& input, Parity parity, const Launch& launch) {
    if (padding_.first == 0) return launch(input.raw(), padding_, Region::all);
    const RawView<Real> copy = send_and_copy(input, parity);
    if (!overhangs_) launch(copy, padding_, Region::interior);
    receive_sites(lattice_.space(), copy, input.shape(), exchange_, plan(parity), {});
    launch(copy, padding_, overhangs_ ? Region::all : Region::boundary);
  }

 private:
  RawView<Real> send_and_copy(const Field<Real>& input, Parity parity);
  const HaloPlan& plan(Parity parity);

  Lattice lattice_;
  Padding padding_{};
  std::int64_t padded_sites_ = 1;
  bool overhangs_ = false;  ///< Then some of the ghosts are inside the boxes, where the interior reads them.
  std::array<std::optional<HaloPlan>, 2> plans_;
  std::optional<Field<Real>> memory_;
  Exchange exchange_;
};

extern template class DeepHalo<float>;
extern template class DeepHalo<double>;

}  // namespace tessera::lattice
