#include <tessera/dirac/kept_terms.hpp>
#include <tessera/kernels/dirac/site_teams.hpp>

namespace tessera::dirac {

template <class Real>
Lanes<Real>* KeptTerms<Real>::reserve(const Execution& space, const SpinorEntries& entries, int sums) {
  const std::size_t size = std::size_t{entries.count()} * sums * lane_count;
  if (terms_.size() < size)
    terms_ = Kokkos::View<Real*>(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "tessera::dirac::terms"), size);
  return reinterpret_cast<Lanes<Real>*>(terms_.data());
}

template <class Real>
void KeptTerms<Real>::sum(solvers::MemberSummer& summer, solvers::PerMember* results, const SpinorEntries& entries,
                          int sums) const {
  const auto launch = [&]<int Sums>(SumKeptTerms<Real, Sums> kernel) {
    kernel = {reinterpret_cast<const Lanes<Real>*>(terms_.data()), entries.count(), entries.traversal.members,
              entries.slices};
    const std::uint32_t runs = (entries.count() / entries.period() + kernel.run - 1) / kernel.run;
    summer.sum_items<Sums, GpuBounds<512, 2>>(results, "tessera::dirac::sum_terms", runs * entries.period(),
                                              entries.period(), kernel);
  };
  if (sums == 1) {
    launch(SumKeptTerms<Real, 1>{});
  } else {
    launch(SumKeptTerms<Real, solvers::epilogue_sums>{});
  }
}

template class KeptTerms<float>;
template class KeptTerms<double>;

}  // namespace tessera::dirac
