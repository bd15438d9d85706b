// Meson correlators of a quark propagator S, whose twelve columns are the solutions for point sources.
#pragma once

#include <tessera/kernels/dirac/spinor.hpp>

namespace tessera::dirac {

inline constexpr int propagator_columns = 12;

/// The spin of a column's source. Columns 2k and 2k + 1 are those that gamma_x exchanges, so any batch of an even size
/// can be contracted on its own.
TESSERA_INLINE int source_spin(int column) { return 0b10'01'11'00 >> 2 * (column % spins) & 3; }
TESSERA_INLINE int source_colour(int column) { return column / spins; }

struct PointSource {
  lattice::RawView<double> field;
  lattice::Slot slot;
  int first_column;

  TESSERA_INLINE void operator()(std::uint32_t member) const {
    const int column = first_column + member;
    field.real(slot, 0, member, 2 * (3 * source_spin(column) + source_colour(column)), spinor_reals) = 1;
  }
};

/// One column's part of tr S S^dagger, and of Re tr G S G^dagger S^dagger with G = gamma_5 gamma_x.
struct PionAndRho {
  SpinorView<double> columns;
  int first_column;

  TESSERA_INLINE Vec<Doubles, 2> operator()(const Geometry& /*geometry*/, const Site& x) const {
    constexpr Gamma g = gamma5() * gamma(0);
    const Spinor<Doubles> own = columns(x), partner = columns(Address{x.index, x.parity, x.member ^ 1});
    const int source_power = lattice::along(g.power, source_spin(first_column + x.member));
    Vec<Doubles, 2> terms{};
    TESSERA_UNROLL
    for (int s = 0; s < spins; ++s) {
      terms[0] += contract(own[s], conj(own[s])).re;
      terms[1] += tessera::times_i(contract(partner[g.column[s]], conj(own[s])), g.power[s] + 4 - source_power).re;
    }
    return terms;
  }
};

}  // namespace tessera::dirac
