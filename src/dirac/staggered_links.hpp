#pragma once

#include <tessera/dirac/even_odd.hpp>
#include <tessera/dirac/fattening.hpp>
#include <tessera/kernels/dirac/staggered_links.hpp>

namespace tessera::dirac {

/// The links of a staggered hop, in the layout of kernels/dirac/staggered_links.hpp, divided by `weight()`.
template <class Storage>
class StaggeredLinks {
 public:
  using Real = RealOf<Storage>;
  using FatView = LinkPairView<lattice::GeneralMatrix, Storage>;
  using UnitaryView = LinkPairView<lattice::U3, Storage>;

  /// For naive fermions.
  StaggeredLinks(const LinkMatrices& unitary, TimeBoundary time_boundary)
    requires std::same_as<Storage, double>;
  StaggeredLinks(const ImprovedLinks& links, TimeBoundary time_boundary)
    requires std::same_as<Storage, double>;
  /// Rounds the numbers.
  template <std::same_as<double> Precise>
  explicit StaggeredLinks(const StaggeredLinks<Precise>& precise)
    requires(!std::same_as<Storage, double>);

  const lattice::Lattice& lattice() const { return unitary_.lattice(); }
  bool improved() const { return fat_.shape().components != 0; }
  double weight() const { return weight_; }
  /// How many numbers this rank holds.
  std::size_t size() const { return fat_.storage().size() + unitary_.storage().size(); }

  FatView fat() const { return {fat_.template view<FatView::stored_reals>(), largest_fat_}; }
  /// Their second stored row has the length sqrt 2.
  UnitaryView unitary() const { return {unitary_.template view<UnitaryView::stored_reals>(), 1.415F}; }

 private:
  template <class>
  friend class StaggeredLinks;

  StaggeredLinks(const lattice::Lattice& lattice, bool improved, double weight);

  lattice::Field<Real> fat_, unitary_;
  double weight_;
  float largest_fat_ = 1;
};

}  // namespace tessera::dirac
