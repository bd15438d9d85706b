#include <tessera/core/error.hpp>
#include <tessera/core/sum.hpp>

namespace tessera {

Summer::Summer(const Execution& execution, const Communicator& communicator)
    : launcher_(execution),
      communicator_(communicator),
      team_totals_(Kokkos::view_alloc(execution, Kokkos::WithoutInitializing, "tessera::reduce::team_totals"),
                   max_sums * launcher_.max_teams()),
      staged_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::reduce::staged_sums"), max_sums) {}

void Summer::require_destination(const std::string& label, const double* results) {
  if (results == nullptr) throw InputError("{}: the destination of the sums is null; allocate it first", label);
}

void Summer::collect(int sums) {
  launcher_.execution().fence("tessera::reduce::await_sum");
  communicator_.all_reduce(std::span(staged_.data(), sums), MPI_SUM);
}

void Summer::collect_to(double* results, int sums) {
  collect(sums);
  Kokkos::deep_copy(launcher_.execution(), Kokkos::View<double*, Memory>(results, sums),
                    Kokkos::subview(staged_, std::pair(0, sums)));
}

}  // namespace tessera
