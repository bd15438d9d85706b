#include <tessera/core/exact_sum.hpp>

#include <algorithm>

namespace tessera {

void all_reduce(const Communicator& communicator, std::span<ExactSum> sums) {
  if (communicator.size() == 1 || sums.empty()) return;
  static_assert(sizeof(ExactSum) == sizeof(ExactSum::words));
  for (ExactSum& sum : sums) sum.normalize();
  communicator.all_reduce(std::span(reinterpret_cast<std::int64_t*>(sums.data()), sums.size() * ExactSum::word_count),
                          MPI_SUM);
}

ExactSummer::ExactSummer(const Execution& execution, const Communicator& communicator)
    : launcher_(execution),
      communicator_(communicator),
      totals_(Kokkos::view_alloc(execution, "tessera::reduce::exact_totals"), max_sums),
      results_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::reduce::exact_results"), max_sums) {}

void ExactSummer::collect(std::span<double> rounded) {
  launcher_.execution().fence("tessera::reduce::await_exact_sum");
  const std::span sums(results_.data(), rounded.size());
  all_reduce(communicator_, sums);
  std::transform(sums.begin(), sums.end(), rounded.begin(), [](const ExactSum& sum) { return sum.value(); });
}

}  // namespace tessera
