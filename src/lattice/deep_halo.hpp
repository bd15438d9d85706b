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
    const Plan& plan = plan_for(parity);
    if (lattice_.has_ghosts()) send_sites(input, exchange_, plan.ghosts, {});
    const RawView<Real> copy = padded_copy(input, parity);
    fill_seams(lattice_.space(), copy, input.shape(), plan.seams, {});
    if (!lattice_.has_ghosts()) return launch(copy, padding_, Region::all);
    launch(copy, padding_, Region::interior);
    receive_sites(lattice_.space(), copy, input.shape(), exchange_, plan.ghosts, {});
    launch(copy, padding_, Region::boundary);
  }

 private:
  struct Plan {
    HaloPlan ghosts;
    std::vector<Seam> seams;
  };

  const Plan& plan_for(Parity parity);
  RawView<Real> padded_copy(const Field<Real>& input, Parity parity);

  Lattice lattice_;
  Padding padding_{};
  std::int64_t padded_sites_ = 1;
  std::array<std::optional<Plan>, 2> plans_;
  std::optional<Field<Real>> memory_;
  Exchange exchange_;
};

extern template class DeepHalo<float>;
extern template class DeepHalo<double>;

}  // namespace tessera::lattice
