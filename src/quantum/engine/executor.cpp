#include <tessera/quantum/engine/encoder.hpp>
#include <tessera/quantum/engine/executor.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace tessera::quantum::engine {
namespace {

template <class Work>
auto in_region(const char* label, const Work& work) {
  const Kokkos::Profiling::ScopedRegion region(label);
  return work();
}

}  // namespace

void Executor::run(const Batch& batch, Amplitudes& amplitudes, Placement& placement) {
  if (!batch.nodes.empty()) {
    Encoder encoder(static_cast<int>(batch.wire_of_qubit.size()) + tiling_.stored - tiling_.local, options_.precision);
    const auto launch = [&](const Pass& pass) {
      amplitudes.clear(pass.clear);
      amplitudes.swap_between_ranks(pass.trades);
      amplitudes.run(in_region("tessera::quantum::encode", [&] { return encoder.encode(pass, batch.nodes); }));
      amplitudes.permute(pass.unpad);
    };
    const auto known = std::ranges::find_if(
        plans_, [&](const Plan& plan) { return plan.start == placement && plan.footprints == batch.footprints; });
    if (known != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, known);
      std::ranges::for_each(known->passes, launch);
    } else {
      Planner planner = in_region("tessera::quantum::plan", [&] {
        return Planner(tiling_, batch.footprints, placement, amplitudes.owners().rank());
      });
      std::vector<Pass> passes;
      do launch(passes.emplace_back(in_region("tessera::quantum::plan", [&] { return planner.next(); })));
      while (!passes.back().last);

      plans_.push_front({batch.footprints, placement, planner.placement(), std::move(passes)});
    }
    placement = plans_.front().end;
    if (std::ssize(plans_) > options_.plans_kept) plans_.pop_back();
  }
  const std::vector<int> of_wire = placement.layout.position;
  std::ranges::transform(batch.wire_of_qubit, placement.layout.position.begin(),
                         [&](int wire) { return of_wire[wire]; });
}

}  // namespace tessera::quantum::engine
