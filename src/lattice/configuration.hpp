// Gauge and Higgs fields. Their ghosts are always up to date: code that writes to `field()` must `exchange` it.
#pragma once

#include <tessera/kernels/lattice/su2.hpp>
#include <tessera/kernels/lattice/su3.hpp>
#include <tessera/kernels/lattice/u1.hpp>
#include <tessera/kernels/math/random.hpp>
#include <tessera/lattice/field.hpp>
#include <tessera/lattice/group.hpp>

namespace tessera::lattice {

/// Returns `call.template operator()<G>()`, where G is the group's matrix type on lanes.
template <class Call>
decltype(auto) with_group(Group group, const Call& call) {
  if (group == Group::u1) return call.template operator()<U1<Doubles>>();
  if (group == Group::su2) return call.template operator()<SU2<Doubles>>();
  return call.template operator()<SU3<Doubles>>();
}

/// Links U_mu(x), as the components mu of a field that holds their `stored()` reals.
class GaugeField {
 public:
  /// Unit links.
  GaugeField(const Lattice& lattice, Group group);
  /// Links in the caller's memory, as they are. It needs `Field<double>::storage_size(lattice, shape(...))` entries.
  GaugeField(const Lattice& lattice, Group group, const Kokkos::View<double*>& storage);

  static FieldShape shape(const Lattice& lattice, Group group);

  Group group() const { return group_; }
  const Lattice& lattice() const { return field_.lattice(); }
  Field<double>& field() { return field_; }
  const Field<double>& field() const { return field_; }
  /// G must be the type that `with_group` gives.
  template <class G>
  MatrixView<G> view() const {
    return {field_.view<G::stored_reals>()};
  }

  void set_unit();
  /// Draws every link from the Haar measure.
  void randomise(const RandomKey& key);

 private:
  Group group_;
  Field<double> field_;
};

/// Any number of doublets h_i(x), as the components i of a field that holds them as SU2 does.
class HiggsField {
 public:
  /// Every doublet is (0, 1).
  HiggsField(const Lattice& lattice, int doublets);

  int doublets() const { return field_.shape().components; }
  Field<double>& field() { return field_; }
  const Field<double>& field() const { return field_; }
  MatrixView<SU2<Doubles>> view() const { return {field_.view<4>()}; }

  /// Gives every doublet length 1 and a uniformly random direction.
  void randomise(const RandomKey& key);

 private:
  Field<double> field_;
};

/// Throws InputError unless the group can have that many doublets: up to 4096 for SU(2), and none for the others.
void check_doublets(Group group, std::int64_t doublets);

/// The fields of a gauge theory.
struct Configuration {
  GaugeField links;
  HiggsField higgs;

  Configuration(const Lattice& lattice, Group group, int doublets = 0);
  explicit Configuration(GaugeField gauge_field, int doublets = 0);

  const Lattice& lattice() const { return links.lattice(); }
  void copy_from(const Configuration& other);
};

}  // namespace tessera::lattice
