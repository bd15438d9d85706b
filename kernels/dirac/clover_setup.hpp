// Makes the clover term of site_terms.hpp, and its inverse.
#pragma once

#include <tessera/kernels/dirac/site_terms.hpp>
#include <tessera/kernels/lattice/clover_leaves.hpp>
#include <tessera/kernels/lattice/su3.hpp>

#include <KokkosBatched_Getrf.hpp>
#include <KokkosBatched_Getrs.hpp>
#include <Kokkos_Complex.hpp>

namespace tessera::dirac {

/// The planes mu < nu are counted xy, xz, yz, xt, yt, zt.
inline constexpr int planes = 6;
TESSERA_INLINE constexpr int plane_nu(int plane) { return 1 + (plane >= 1 ? 1 : 0) + (plane >= 3 ? 1 : 0); }
TESSERA_INLINE constexpr int plane_mu(int plane) { return plane - plane_nu(plane) * (plane_nu(plane) - 1) / 2; }

using FieldStrengthView = lattice::FieldView<double, 9>;

/// F = (Q - Q^dagger) / 8i, which is Hermitian.
struct FieldStrength {
  lattice::MatrixView<lattice::SU3<Doubles>> u;
  FieldStrengthView strength;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    TESSERA_NO_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      const auto q = clover_leaves(geometry, u, x, plane_mu(plane), plane_nu(plane)).rows;
      Vec<Doubles, 9> reals;
      TESSERA_UNROLL
      for (int k = 0; k < 9; ++k)
        reals[k] = hermitian_real(tessera::times_i(q[k / 3][k % 3] - conj(q[k % 3][k / 3]), 3), k / 3, k % 3) / 8;
      strength.store(x, plane, geometry.without_spare_lanes(x, reals));
    }
  }
};

/// C = factor sum_{mu < nu} i gamma_mu gamma_nu F_munu
struct AssembleClover {
  FieldStrengthView strength;
  lattice::StoredView<double, clover_reals> term;
  double factor;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    Vec<Doubles, clover_reals> reals{};
    TESSERA_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      const Gamma sigma = gamma(plane_mu(plane)) * gamma(plane_nu(plane));
      const Vec<Doubles, 9> f = factor * strength.load(x, plane);
      TESSERA_UNROLL
      for (int k = 0; k < 18; ++k) {
        const int chirality = k / 9, spin = 2 * chirality, row = k / 3 % 3, column = k % 3, first = 27 * chirality;
        const Complex<Doubles> entry = tessera::times_i(hermitian_entry<3>(f, 0, row, column), sigma.power[spin] + 1);
        if (sigma.column[spin] == spin) {
          reals[first + k % 9] += hermitian_real(entry, row, column);
        } else {
          reals[first + 9 + 2 * (k % 9)] += entry.re;
          reals[first + 10 + 2 * (k % 9)] += entry.im;
        }
      }
    }
    term.store(x, reals);
  }
};

/// Factorises the blocks of A with pivoting, since on rough fields they are indefinite. Returns log |det A|, and stores
/// what CloverInverse reads, if that has memory.
struct InvertClover {
  lattice::StoredView<double, clover_reals> term;
  lattice::RawView<double> inverse;
  double twist;

  TESSERA_INLINE Vec<Doubles, 1> operator()(const Geometry& /*geometry*/, const Site& x) const {
    const auto reals = term.load(x);
    Doubles log_determinant{};
    TESSERA_NO_UNROLL
    for (int i = 0; i < lane_count; ++i) {
      Vec<double, clover_reals> own;
      for (int k = 0; k < clover_reals; ++k) own[k] = lane(reals[k], i);
      const lattice::Slot slot{x.index, static_cast<std::uint8_t>(x.parity), 0, static_cast<std::uint8_t>(i)};
      double sum = 0;
      TESSERA_NO_UNROLL
      for (int chirality = 0; chirality < 2; ++chirality) sum += invert_block(own, chirality, slot);
      set_lane(log_determinant, i, sum);
    }
    return {{log_determinant}};
  }

 private:
  using Number = Kokkos::complex<double>;
  template <class Data>
  using Local =
      Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  TESSERA_INLINE double invert_block(const Vec<double, clover_reals>& reals, int chirality,
                                     const lattice::Slot& slot) const {
    using namespace KokkosBatched;
    Number entries[36], column_entries[6];
    int pivot_entries[6];
    const Local<Number**> a(entries, 6, 6);
    const Local<Number*> column(column_entries, 6);
    const Local<int*> pivots(pivot_entries, 6);
    for (int k = 0; k < 36; ++k) {
      const Complex<double> c = clover_entry(reals, chirality, k / 6, k % 6);
      a(k / 6, k % 6) = k / 6 == k % 6 ? Number(1 + c.re, twist) : Number(c.re, c.im);
    }
    if (SerialGetrf<Algo::Getrf::Unblocked>::invoke(a, pivots) != 0) return -std::numeric_limits<double>::infinity();
    double determinant = 1;
    for (int k = 0; k < 6; ++k) determinant *= Kokkos::abs(a(k, k));

    for (int k = 0; k < 6 && inverse.data != nullptr; ++k) {
      for (int row = 0; row < 6; ++row) column(row) = row == k ? 1 : 0;
      SerialGetrs<Trans::NoTranspose, Algo::Getrs::Unblocked>::invoke(a, pivots, column);
      if (twist != 0) {
        // A^-dagger v is the conjugate of A^-T conj(v). The sign of the twist drops out of the product.
        for (int row = 0; row < 6; ++row) column(row) = Kokkos::conj(column(row));
        SerialGetrs<Trans::Transpose, Algo::Getrs::Unblocked>::invoke(a, pivots, column);
        for (int row = 0; row < 6; ++row) column(row) = Kokkos::conj(column(row));
      }
      for (int row = 0; row < 6; ++row)
        inverse.real(slot, 0, 0, 36 * chirality + 6 * row + k, clover_inverse_reals) =
            hermitian_real(Complex<double>{column(row).real(), column(row).imag()}, row, k);
    }
    return Kokkos::log(determinant);
  }
};

}  // namespace tessera::dirac
