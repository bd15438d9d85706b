// Sums over the particles of a small gas, shared among the ranks. Exits with 1 if they disagree with each other.
#include <tessera/core/reductions.hpp>
#include <tessera/core/runtime.hpp>

#include <fmt/format.h>

#include <cmath>

using tessera::Vec3;
using Stress = tessera::SymMatrix<double, 3>;

constexpr int particles = 100'000;  // on each rank
constexpr int cells = 16;

bool sums_agree(const tessera::Communicator& world) {
  const tessera::Execution execution;
  const Kokkos::RangePolicy<> all(execution, 0, particles);
  const Kokkos::View<Vec3*> velocities("example::velocities", particles);
  const Kokkos::View<int*> cell_of("example::cell_of", particles);
  const int first = world.rank() * particles;
  Kokkos::parallel_for(
      "example::fill", all, KOKKOS_LAMBDA(int i) {
        const double angle = 0.1 * (first + i);
        velocities(i) = {Kokkos::cos(angle), Kokkos::sin(angle), 0.5};
        cell_of(i) = (first + i) % cells;
      });

  // 1. A Vec or a SymMatrix is reduced like a number, first on each rank and then over the ranks.
  Stress stress{};
  Kokkos::parallel_reduce(
      "example::stress", all, KOKKOS_LAMBDA(int i, Stress& partial) { partial += outer(velocities(i)); }, stress);
  stress = sum_over_ranks(world, stress);

  // 2. A Summer takes several sums over all ranks in one pass.
  tessera::Summer summer(execution, world);
  const auto moments = summer.sum<2>(
      "example::moments", particles,
      KOKKOS_LAMBDA(std::int64_t i) { return tessera::Vec<double, 2>{1, dot(velocities(i), velocities(i)) / 2}; });
  const double count = moments[0], energy = moments[1];

  // 3. An exact sum has the same bits however the particles are ordered or shared out.
  tessera::ExactSummer exact(execution, world);
  const Vec3 momentum = sum(exact, "example::momentum", velocities);

  // 4. A Scatterer adds each value to the bin that its key names.
  const Kokkos::View<Vec3*> cell_momenta("example::cell_momenta", cells);
  tessera::Scatterer(execution).add("example::deposit", cell_of, velocities, cell_momenta);
  const Vec3 missing = momentum - sum(exact, "example::deposited", cell_momenta);

  if (world.is_root()) {
    fmt::print("{} particles, energy {:.3f}, pressure x volume {:.3f}\n", count, energy, trace(stress) / 3);
    fmt::print("momentum ({}, {}, {})\n", momentum[0], momentum[1], momentum[2]);
  }
  const double tolerance = 1e-10 * count;
  return std::abs(trace(stress) - 2 * energy) < tolerance && std::sqrt(dot(missing, missing)) < tolerance &&
         momentum[2] == 0.5 * count;
}

int main() {
  const tessera::Runtime runtime;
  return sums_agree(runtime.world()) ? 0 : 1;
}
