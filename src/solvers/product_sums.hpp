#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/execution.hpp>
#include <tessera/kernels/solvers/multi_blas.hpp>
#include <tessera/solvers/small_matrix.hpp>

namespace tessera::solvers::detail {

/// The memory and the launch shape of a MultiInnerProduct, whatever its vectors.
class ProductSums {
 public:
  static constexpr int team_size = on_gpu ? 128 : 1, teams_a_processor = 4;

  ProductSums(const Execution& space, const Communicator& communicator, int batch, std::uint32_t entries, int period);

  static int tiles_a_column(int rows) { return (rows + tile_products - 1) / tile_products; }
  int groups(int tiles) const;
  /// Makes room for up to that many tiles.
  SumTarget target(int tiles);
  /// Waits for the launch. Returns a matrix for each member, summed over the ranks.
  std::vector<SmallMatrix> collect(int rows, int columns, bool is_complex);

 private:
  Execution space_;
  Communicator communicator_;
  int batch_, chunks_, period_, resident_teams_;
  Kokkos::View<double*, Memory> team_totals_;
  Kokkos::View<int, Memory> arrivals_;
  Kokkos::View<PerMember*, PinnedMemory> results_;
};

}  // namespace tessera::solvers::detail
