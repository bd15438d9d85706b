#include <tessera/core/error.hpp>
#include <tessera/kernels/lattice/sampling.hpp>
#include <tessera/lattice/configuration.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::lattice {
namespace {

template <class G>
struct FillMatrices {
  MatrixView<G> matrices;
  int components;
  bool random;
  RandomKey key;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    TESSERA_NO_UNROLL
    for (int k = 0; k < components; ++k)
      matrices.store(x, k, random ? sample_haar<G>(Random(key, geometry.global_index(x), k)) : G::identity());
  }
};

/// With unit matrices, or given a key with random ones.
void fill(Field<double>& field, Group group, const std::optional<RandomKey>& key) {
  if (field.shape().components == 0) return;
  with_group(group, [&]<class G>() {
    const FillMatrices<G> kernel{
        {field.view<G::stored_reals>()}, field.shape().components, key.has_value(), key.value_or(RandomKey{0})};
    update_sites("tessera::lattice::fill", field.lattice(), {}, kernel, {}, field);
  });
}

FieldShape higgs_shape(int doublets) {
  check_doublets(Group::su2, doublets);
  return {.reals = 4, .components = doublets};
}

}  // namespace

void check_doublets(Group group, std::int64_t doublets) {
  constexpr int most = 4096;
  if (doublets < 0 || doublets > most)
    throw InputError("the number of doublets is {}; it must be from 0 to {}", doublets, most);
  if (doublets > 0 && group != Group::su2)
    throw InputError("Higgs doublets need the group su2, not {}", to_string(group));
}

FieldShape GaugeField::shape(const Lattice& lattice, Group group) {
  return {.reals = with_group(group, [&]<class G>() { return G::stored_reals; }), .components = lattice.dimensions()};
}

GaugeField::GaugeField(const Lattice& lattice, Group group)
    : group_(group), field_(lattice, shape(lattice, group), "tessera::lattice::links") {
  set_unit();
}

GaugeField::GaugeField(const Lattice& lattice, Group group, const Kokkos::View<double*>& storage)
    : group_(group), field_(lattice, shape(lattice, group), storage) {
  field_.exchange();
}

void GaugeField::set_unit() { fill(field_, group_, std::nullopt); }
void GaugeField::randomise(const RandomKey& key) { fill(field_, group_, key); }

HiggsField::HiggsField(const Lattice& lattice, int doublets)
    : field_(lattice, higgs_shape(doublets), "tessera::lattice::doublets") {
  fill(field_, Group::su2, std::nullopt);
}

void HiggsField::randomise(const RandomKey& key) { fill(field_, Group::su2, key); }

Configuration::Configuration(const Lattice& lattice, Group group, int doublets)
    : Configuration(GaugeField(lattice, group), doublets) {}

Configuration::Configuration(GaugeField gauge_field, int doublets)
    : links(std::move(gauge_field)), higgs(links.lattice(), doublets) {
  check_doublets(links.group(), doublets);
}

void Configuration::copy_from(const Configuration& other) {
  links.field().copy_from(other.links.field());
  higgs.field().copy_from(other.higgs.field());
}

}  // namespace tessera::lattice
