#include <tessera/core/sum_launcher.hpp>
#include <tessera/solvers/product_sums.hpp>

#include <numeric>

namespace tessera::solvers::detail {

ProductSums::ProductSums(const Execution& space, const Communicator& communicator, int batch, std::uint32_t entries,
                         int period)
    : space_(space),
      communicator_(communicator),
      batch_(batch),
      chunks_(static_cast<int>(entries / 128 + 1)),
      period_(on_gpu ? period / std::gcd(period, team_size) : 1),
      resident_teams_(tessera::detail::processor_count(space) * (on_gpu ? teams_a_processor : 1)),
      arrivals_(Kokkos::view_alloc(space, "tessera::solvers::arrivals")) {}

int ProductSums::groups(int tiles) const {
  // A core runs the tiles of a group one after the other, so their entries should fit in its cache.
  if (!on_gpu) return std::clamp(chunks_ / resident_teams_, 1, 32) * resident_teams_;
  return std::min(chunks_, std::max(1, resident_teams_ / tiles / period_) * period_);
}

SumTarget ProductSums::target(int tiles) {
  if (const std::size_t sums = tiles * tile_sums; sums > results_.size()) {
    const int most_teams = on_gpu ? std::max(resident_teams_, tiles * period_) : tiles * groups(tiles);
    space_.fence("tessera::solvers::grow_product_sums");
    results_ = decltype(results_)("tessera::solvers::products", sums);
    team_totals_ = decltype(team_totals_)(Kokkos::view_alloc(space_, "tessera::solvers::team_totals"),
                                          most_teams * tile_sums * batch_);
  }
  return {team_totals_.data(), arrivals_.data(), results_.data(), batch_, false};
}

std::vector<SmallMatrix> ProductSums::collect(int rows, int columns, bool is_complex) {
  const int sums_a_column = tiles_a_column(rows) * tile_sums;
  space_.fence("tessera::solvers::await_products");
  communicator_.all_reduce(std::span(results_.data()->values, columns * sums_a_column * max_batch), MPI_SUM);
  std::vector<SmallMatrix> products(batch_, SmallMatrix(rows, columns));
  for (int m = 0; m < batch_; ++m) {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        const PerMember* const parts = &results_(j * sums_a_column + 2 * i);
        products[m](i, j) = {parts[0][m], is_complex ? parts[1][m] : 0};
      }
    }
  }
  return products;
}

}  // namespace tessera::solvers::detail
