#include <tessera/quantum/engine/amplitudes.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tessera/kernels/quantum/engine/tile_teams.hpp>
template <class Real>
using TileKernel = tessera::quantum::TileTeams<Real>;
#else
#include <tessera/kernels/quantum/engine/tile_cores.hpp>
template <class Real>
using TileKernel = tessera::quantum::TileCores<Real>;
#endif

namespace tessera::quantum::engine {

void Amplitudes::run(Program program) {
  const std::size_t bytes = program.bytes.size();
  const std::byte* const sent = upload(std::move(program.bytes));
  typed([&]<class Real>(Complex<Real>* state) {
    using Kernel = TileKernel<Real>;
    using Policy = Kokkos::TeamPolicy<Execution, typename Kernel::LaunchTrait,
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    const Kernel kernel(program.shape, state, sent, bytes);
    Policy policy(space_, 1 << program.shape.tile_number_bits, kernel.team_size());
    policy.set_scratch_size(Kernel::scratch_level, Kokkos::PerTeam(kernel.scratch_bytes()));
    Kokkos::parallel_for("tessera::quantum::pass", policy, kernel);
  });
}

}  // namespace tessera::quantum::engine
