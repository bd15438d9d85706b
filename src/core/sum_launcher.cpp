#include <tessera/core/error.hpp>
#include <tessera/core/sum_launcher.hpp>

#include <algorithm>

namespace tessera::detail {

int processor_count(const Execution& execution) {
#ifdef KOKKOS_ENABLE_CUDA
  return execution.cuda_device_prop().multiProcessorCount;
#else
  return execution.concurrency();
#endif
}

SumLauncher::SumLauncher(const Execution& execution)
    : execution_(execution),
      processors_(processor_count(execution)),
      arrivals_(Kokkos::view_alloc(execution, "tessera::reduce::arrivals")) {}

SumLauncher::Shape SumLauncher::choose_shape(const std::string& label, std::int64_t count, int largest_team,
                                             int bound_on_team, int bound_on_teams) const {
  if (count < 0) throw InputError("{}: the number of terms is {}; it must not be negative", label, count);
  // A team that registers limit fills a multiprocessor by itself. Of other teams, several fit.
  const bool fills_processor = largest_team < (bound_on_team > 0 ? bound_on_team : max_warps * warp_size);
  int teams_each = std::max(1, execution_.concurrency() / processors_ / largest_team);
  if (fills_processor) teams_each = 1;
  if (bound_on_teams > 0) teams_each = std::min(teams_each, bound_on_teams);

  // Few terms go to small teams on many multiprocessors, but of at least a warp for each of their four schedulers.
  const auto parts = [count](std::int64_t size) { return std::max<std::int64_t>(1, (count + size - 1) / size); };
  constexpr int granule = 4 * warp_size;
  const auto team_size = std::min<std::int64_t>(parts(processors_ * granule) * granule, largest_team);
  const auto teams = std::min<std::int64_t>(parts(team_size), processors_ * teams_each);
  return {static_cast<int>(teams), static_cast<int>(team_size)};
}

}  // namespace tessera::detail
