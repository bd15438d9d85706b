#pragma once

#include <tessera/lattice/launch.hpp>

namespace tessera::lattice {
namespace detail {

/// A thread sums a line of sites along z, so that few atomic additions remain.
template <int N, class Term>
struct SumAlongLines {
  Geometry geometry;
  Parity parity;
  Divisor members, half_row, rows;
  Term term;
  ExactSum* sums;  // [time][N]

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const int member = members.take_digit(i), pair = half_row.take_digit(i), y = rows.take_digit(i),
              t = static_cast<int>(i);
    Vec<Doubles, N> line{};
    for (int z = 0; z < geometry.box[2]; ++z) {
      const Site site = geometry.site({2 * pair + ((y + z + t + static_cast<int>(parity)) & 1), y, z, t}, member);
      line += geometry.without_spare_lanes(site, term(geometry, site));
    }
    for (int l = 0; l < lane_count; ++l) {
      if (t >= lane(geometry.owned[3], l)) continue;
      TESSERA_UNROLL
      for (int k = 0; k < N; ++k) sums[(lane(geometry.origin[3], l) + t) * N + k].atomic_add(lane(line[k], l));
    }
  }
};

}  // namespace detail

/// N sums for each time slice of a four-dimensional lattice, which repeat bitwise from run to run.
template <int N>
class TimeSliceSums {
 public:
  explicit TimeSliceSums(const Lattice& lattice)
      : lattice_(lattice), sums_("tessera::lattice::time_slice_sums", N * lattice.extents().at(3)) {}

  /// Adds `term(geometry, site)`, a Vec<Doubles, N>, for all members on the even or the odd sites.
  template <class Term>
  void add(const std::string& label, Parity parity, int batch, const Term& term) {
    const Geometry& geometry = lattice_.geometry();
    const Coordinates& box = geometry.box;
    for_each_index(label, lattice_.space(), volume_of(box) / 2 / box[2] * batch,
                   detail::SumAlongLines<N, Term>{geometry, parity, Divisor(batch), Divisor(box[0] / 2),
                                                  Divisor(box[1]), term, sums_.data()});
  }

  /// Over all ranks, by time. The sums start again from zero.
  std::vector<Vec<double, N>> take_totals() {
    std::vector<ExactSum> sums(sums_.size());
    Kokkos::deep_copy(Kokkos::View<ExactSum*, Kokkos::HostSpace>(sums.data(), sums.size()), sums_);
    Kokkos::deep_copy(lattice_.space(), sums_, ExactSum{});
    all_reduce(lattice_.communicator(), sums);
    std::vector<Vec<double, N>> totals(sums.size() / N);
    for (std::size_t i = 0; i < sums.size(); ++i) totals[i / N][i % N] = sums[i].value();
    return totals;
  }

 private:
  Lattice lattice_;
  Kokkos::View<ExactSum*> sums_;
};

}  // namespace tessera::lattice
