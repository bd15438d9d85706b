// The unitary factor W = V (V^dagger V)^(-1/2) of a 3x3 matrix, by a one-sided Jacobi SVD. It never forms V^dagger V,
// and so loses half as many digits to a small singular value as the closed formula does.
#pragma once

#include <tessera/kernels/lattice/matrix3.hpp>

namespace tessera::lattice {
namespace detail {

using Row = Colours<Doubles>;

TESSERA_INLINE Doubles length2(const Row& row) { return contract(row, conj(row)).re; }

TESSERA_INLINE Row choose(Mask mask, Row a, const Row& b) {
  TESSERA_UNROLL
  for (int k = 0; k < 3; ++k) a[k] = {mask ? a[k].re : b[k].re, mask ? a[k].im : b[k].im};
  return a;
}

TESSERA_INLINE Row unit_row(int k) {
  Row row{};
  row[k].re = broadcast(1.0);
  return row;
}

/// A = Q V, with unitary Q. Once the rows of A are orthogonal, W is Q^dagger times those rows normalised.
struct Jacobi {
  Matrix3<Doubles> a, q;
  Doubles negligible;  ///< A row whose square is below this holds only rounding errors.

  /// Makes two rows orthogonal, the longer one first. Returns false if they were already, in all lanes.
  TESSERA_INLINE bool orthogonalise(int i, int j) {
    const Doubles first = length2(a.rows[i]), second = length2(a.rows[j]);
    const Mask swapped = first < second;
    swap(swapped, a.rows[i], a.rows[j]);
    swap(swapped, q.rows[i], q.rows[j]);
    const Complex<Doubles> overlap = contract(a.rows[i], conj(a.rows[j]));
    const Mask needed = norm2(overlap) > 1e-30 * first * second && first > negligible && second > negligible;
    if (!any(needed)) return false;

    const Doubles gap = swapped ? second - first : first - second;
    const Complex<Doubles> tangent = (needed ? 2 / (gap + sqrt(gap * gap + 4 * norm2(overlap))) : Doubles{}) * overlap;
    const Doubles cosine = rsqrt(1 + norm2(tangent));
    rotate(cosine, tangent, a.rows[i], a.rows[j]);
    rotate(cosine, tangent, q.rows[i], q.rows[j]);
    return true;
  }

  /// Where a row has vanished, any that is orthogonal to the longer ones will do.
  TESSERA_INLINE Matrix3<Doubles> normalised_rows() const {
    const auto normalised = [](const Row& row) { return rsqrt(length2(row)) * row; };
    const Row first = normalised(choose(length2(a.rows[0]) > negligible, a.rows[0], unit_row(0)));
    const Row spare = choose(norm2(first[0]) < 0.5, unit_row(0), unit_row(1));
    const Row other = choose(length2(a.rows[1]) > negligible, a.rows[1], spare);
    const Row second = normalised(other - contract(conj(first), other) * first);
    const Row normal = cross(first, second);
    const Complex<Doubles> phase = contract(normal, a.rows[2]);
    return {{first, second, normalised(choose(norm2(phase) > negligible, phase * conj(normal), conj(normal)))}};
  }

 private:
  TESSERA_INLINE static void swap(Mask mask, Row& u, Row& v) {
    const Row new_u = choose(mask, v, u);
    v = choose(mask, u, v);
    u = new_u;
  }
  TESSERA_INLINE static void rotate(Doubles cosine, const Complex<Doubles>& tangent, Row& u, Row& v) {
    const Row new_u = cosine * (u + tangent * v);
    v = cosine * (v - conj(tangent) * u);
    u = new_u;
  }
};

}  // namespace detail

/// The matrix of U(3) nearest to v, or one of them if v is singular. Entries must be below 1e50 in size; a matrix
/// whose entries are all below 1e-50 counts as zero.
TESSERA_INLINE Matrix3<Doubles> unitary_factor(const Matrix3<Doubles>& v) {
  using detail::length2, detail::unit_row;
  const Doubles size2 = length2(v.rows[0]) + length2(v.rows[1]) + length2(v.rows[2]);
  detail::Jacobi jacobi{v, {{unit_row(0), unit_row(1), unit_row(2)}}, 1e-34 * size2 + 1e-134};
  constexpr int most_sweeps = 16;  // it takes about 4
  TESSERA_NO_UNROLL
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    bool rotated = jacobi.orthogonalise(0, 1);
    rotated |= jacobi.orthogonalise(0, 2);
    rotated |= jacobi.orthogonalise(1, 2);
    if (!rotated) break;
  }
  return adjoint(jacobi.q) * jacobi.normalised_rows();
}

}  // namespace tessera::lattice
