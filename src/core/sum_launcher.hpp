#pragma once

#include <tessera/core/execution.hpp>
#include <tessera/kernels/reduce/sum_kernel.hpp>

#include <cstdint>
#include <string>

namespace tessera {

/// The most sums that one pass can take.
inline constexpr int max_sums = 32;

namespace detail {

/// The multiprocessors of a GPU, or the threads of a CPU.
int processor_count(const Execution& execution);

/// Launches a SumKernel with no more threads than run at once.
class SumLauncher {
 public:
  explicit SumLauncher(const Execution& execution);

  const Execution& execution() const { return execution_; }
  int max_teams() const { return execution_.concurrency() / warp_size; }

  template <int N, class Bounds, class Method, class Term>
  void launch(const std::string& label, std::int64_t count, const Term& term, const Method& method) const {
    static_assert(N >= 1 && N <= max_sums, "one pass takes from 1 to max_sums sums");
    static_assert(Bounds::maxTperB % warp_size == 0, "the launch bound must be a whole number of warps");
    using Kernel = SumKernel<N, Method, Term>;
    using Policy = Kokkos::TeamPolicy<Execution, Bounds, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    const Kernel kernel{term, method, count, arrivals_.data()};
    const auto policy = [&](int teams, int team_size) {
      return Policy(execution_, teams, team_size)
          .set_scratch_size(0, Kokkos::PerTeam(sizeof(typename Kernel::Scratch)));
    };
    const int largest_team = on_gpu ? policy(1, warp_size).team_size_max(kernel, Kokkos::ParallelForTag()) : 1;
    const Shape shape = choose_shape(label, count, largest_team, Bounds::maxTperB, Bounds::minBperSM);
    Kokkos::parallel_for(label, policy(shape.teams, shape.team_size), kernel);
  }

 private:
  struct Shape {
    int teams, team_size;
  };
  Shape choose_shape(const std::string& label, std::int64_t count, int largest_team, int bound_on_team,
                     int bound_on_teams) const;

  Execution execution_;
  int processors_;
  Kokkos::View<int, Memory> arrivals_;
};

}  // namespace detail
}  // namespace tessera
