#include <tessera/core/error.hpp>
#include <tessera/dirac/staggered_links.hpp>
#include <tessera/lattice/launch.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

constexpr lattice::Visit along_links{.shared_bytes = 12 * 18 * sizeof(double)};

LinkMatrices shifted(const LinkMatrices& links) {
  LinkMatrices result(links.lattice(), "tessera::dirac::shifted_links");
  update_sites("tessera::dirac::shift_links", links.lattice(), along_links,
               ShiftLinks{links.matrices(), result.matrices()}, {}, result);
  return result;
}

template <template <class> class Form>
void pair_up(const LinkPairView<Form, double>& to, const LinkMatrices& links, int reach, double factor,
             TimeBoundary time_boundary) {
  const auto pair_with = [&](const LinkMatrices& behind) {
    for_each_site(
        "tessera::dirac::pair_links", links.lattice(), along_links,
        PairLinks<Form>{links.matrices(), behind.matrices(), to, factor,
                        time_boundary == TimeBoundary::antiperiodic ? -1.0 : 1.0, reach, links.lattice().extents()[3]});
  };
  if (reach == 1) return pair_with(links);
  pair_with(shifted(shifted(links)));
}

/// |W W^dagger - 1|^2, for W = factor times each link of a site.
struct UnitarityDefect {
  lattice::GeneralView links;
  double factor;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& /*geometry*/, const Site& x) const {
    Doubles sum{};
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) {
      const auto w = broadcast(factor) * links(x, mu);
      auto defect = w * adjoint(w);
      TESSERA_UNROLL
      for (int k = 0; k < 3; ++k) defect.rows[k][k].re -= 1;
      sum += trace(defect * defect).re;
    }
    return {{sum}};
  }
};

/// Their 12 stored reals would give back another matrix. The limit lets links in single precision pass.
void check_unitary(const LinkMatrices& links, double weight) {
  const double total = sum_over_sites("tessera::dirac::unitarity_defect", links.lattice(), {},
                                      UnitarityDefect{links.matrices(), 1 / weight})[0];
  const double defect = std::sqrt(total / (4.0 * static_cast<double>(links.lattice().volume())));
  if (!(defect < 1e-5))
    throw InputError("the long links are not {} times unitary matrices; they are off by {:.2g} on average", weight,
                     defect);
}

double largest_size(const lattice::Field<double>& field) {
  const double* const values = field.storage().data();
  double largest = 0;
  Kokkos::parallel_reduce(
      "tessera::dirac::largest_link",
      Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>(field.lattice().space(), 0,
                                                                      field.storage().size()),
      KOKKOS_LAMBDA(std::int64_t i, double& most) { most = Kokkos::max(most, Kokkos::abs(values[i])); },
      Kokkos::Max<double>(largest));
  return field.lattice().communicator().all_reduce(largest, MPI_MAX);
}

}  // namespace

template <class Storage>
StaggeredLinks<Storage>::StaggeredLinks(const lattice::Lattice& lattice, bool improved, double weight)
    : fat_(lattice, {FatView::stored_reals, improved ? 4 : 0}, "tessera::dirac::fat_pairs"),
      unitary_(lattice, {UnitaryView::stored_reals, 4}, "tessera::dirac::unitary_pairs"),
      weight_(weight) {}

template <class Storage>
StaggeredLinks<Storage>::StaggeredLinks(const LinkMatrices& unitary_links, TimeBoundary time_boundary)
  requires std::same_as<Storage, double>
    : StaggeredLinks(unitary_links.lattice(), false, 1) {
  pair_up(unitary(), unitary_links, 1, 1, time_boundary);
}

template <class Storage>
StaggeredLinks<Storage>::StaggeredLinks(const ImprovedLinks& links, TimeBoundary time_boundary)
  requires std::same_as<Storage, double>
    : StaggeredLinks(links.fat.lattice(), true, links.naik_weight) {
  if (links.naik.lattice() != lattice() || links.fat.shape().components != 4 || links.naik.shape().components != 4)
    throw InputError("fat and long links must be on one lattice, and have 4 directions each");
  check_unitary(links.naik, weight_);
  pair_up(fat(), links.fat, 1, 1 / weight_, time_boundary);
  pair_up(unitary(), links.naik, 3, 1 / weight_, time_boundary);
}

template <class Storage>
template <std::same_as<double> Precise>
StaggeredLinks<Storage>::StaggeredLinks(const StaggeredLinks<Precise>& precise)
  requires(!std::same_as<Storage, double>)
    : StaggeredLinks(precise.lattice(), precise.improved(), precise.weight()) {
  const std::string label = "tessera::dirac::round_link_pairs";
  for_each_site(label, lattice(), {}, RoundLinkPairs<lattice::U3, Storage>{precise.unitary(), unitary()});
  if (!improved()) return;
  if (FatView::is_fixed) largest_fat_ = std::max(1e-20F, static_cast<float>(largest_size(precise.fat_)));
  for_each_site(label, lattice(), {}, RoundLinkPairs<lattice::GeneralMatrix, Storage>{precise.fat(), fat()});
}

template class StaggeredLinks<double>;
template StaggeredLinks<float>::StaggeredLinks(const StaggeredLinks<double>&);
template StaggeredLinks<Fixed16>::StaggeredLinks(const StaggeredLinks<double>&);

}  // namespace tessera::dirac
