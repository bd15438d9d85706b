// Moves matrices between a field and a buffer that holds a piece of a file, byte for byte.
//
// A piece is the same range of sites in the boxes of all lanes, so that whole SIMD vectors are checked and stored.
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/lattice/su2.hpp>

#include <Kokkos_Core.hpp>

namespace tessera::lattice::files {

/// How a file lays out the matrices of a site.
struct RecordLayout {
  int components;
  int rows, columns;  ///< Of complex numbers, for one component.
  bool swap_bytes;
  /// Holds only the second column of each SU(2) matrix, as one row.
  bool doublets;
  /// As in openQCD: two sites share one record, with U_mu(x) and U_mu(x - mu) of the odd one for mu = t, x, y, z.
  bool odd_sites;

  TESSERA_INLINE int matrices() const { return odd_sites ? 2 * components : components; }
  TESSERA_INLINE int direction(int matrix) const { return odd_sites ? (matrix / 2 + 3) % 4 : matrix; }
  TESSERA_INLINE bool backward(int matrix) const { return odd_sites && matrix % 2 != 0; }
};

struct Piece {
  Coordinates origin, extents;  ///< In the box.
  /// Where in the buffer a site is, counted in sites.
  Coordinates stride;
  Vec<int, lane_count> lane_start;
  int lanes;  ///< Those with a box. The others read what lane 0 does, and write nothing.
};

/// The buffer, as numbers of type Real.
template <class Real>
struct Records {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  Word* words;
  RecordLayout layout;
  Piece piece;

  TESSERA_INLINE int matrix_words() const { return 2 * layout.rows * layout.columns; }

  /// Calls visit(site, matrix, start) for the matrices in the record of site `number` of the piece.
  template <class Visit>
  TESSERA_INLINE void for_each_matrix(const Geometry& geometry, int number, const Visit& visit) const {
    const Coordinates x = coordinates_of(number, piece.extents);
    const Site site = geometry.site(piece.origin + x);
    if (layout.odd_sites && site.parity == 0) return;
    const int position = dot(x, piece.stride) & (layout.odd_sites ? ~1 : ~0);
    const int matrices = layout.matrices();
    TESSERA_NO_UNROLL
    for (int matrix = 0; matrix < matrices; ++matrix)
      visit(site, matrix, words + (position * layout.components + matrix) * matrix_words());
  }

  TESSERA_INLINE Doubles load(const Word* start) const {
    Lanes<Word> stored{};
    TESSERA_UNROLL
    for (int i = 0; i < lane_count; ++i) set_lane(stored, i, start[lane_offset(i)]);
    return convert<double>(bit_cast<Lanes<Real>>(reordered(stored)));
  }
  TESSERA_INLINE void store(Word* start, Doubles value) const {
    const Lanes<Word> stored = reordered(bit_cast<Lanes<Word>>(convert<Real>(value)));
    for (int i = 0; i < piece.lanes; ++i) start[lane_offset(i)] = lane(stored, i);
  }

 private:
  TESSERA_INLINE int lane_offset(int i) const { return piece.lane_start[i] * layout.components * matrix_words(); }

  /// Between the file's byte order and the machine's: swaps neighbouring bytes, then pairs of them, and so on.
  TESSERA_INLINE Lanes<Word> reordered(Lanes<Word> word) const {
    if (!layout.swap_bytes) return word;
    TESSERA_UNROLL
    for (unsigned bits = 8; bits < 8 * sizeof(Word); bits *= 2) {
      const Word lower = ~Word{} / ((Word{1} << bits) + 1);
      word = (word & lower) << bits | (word >> bits & lower);
    }
    return word;
  }
};

/// The even site that shares an odd one's record. Its links are the first home of U_mu(x - mu), whose own site may be
/// on another rank.
TESSERA_INLINE Site partner(const Geometry& geometry, const Site& odd) {
  return geometry.site({odd.x[0], odd.x[1], odd.x[2] ^ 1, odd.x[3]});
}

/// Finds the link that is furthest from the group: its squared distance, and global site * components + direction.
using WorstLink = Kokkos::MaxLoc<double, std::int64_t>;

template <class G, class Real>
struct Decode {
  Geometry geometry;
  Records<Real> records;
  MatrixView<G> field;
  double repair_above;  ///< The squared distance from the group beyond which a link is reunitarised.

  TESSERA_INLINE void operator()(int number, WorstLink::value_type& worst) const {
    const RecordLayout& layout = records.layout;
    records.for_each_matrix(geometry, number, [&](const Site& site, int matrix, const auto* start) {
      Vec<Doubles, 2 * G::colours * G::colours> stored;
      const int reals = records.matrix_words();
      // The file has nothing for an overhang, so it takes the matrices of lane 0, which is never spare.
      const Integers from = geometry.owns(site) ? geometry.same_lanes : Integers{};
      TESSERA_NO_UNROLL
      for (int k = 0; k < reals; ++k) {
        const Doubles real = records.load(start + k);
        stored[k] = geometry.has_spare_lanes() ? permute(real, from) : real;
      }
      if constexpr (G::colours == 2)
        if (layout.doublets) return field.field.store(site, matrix, {stored[2], -stored[3], stored[0], stored[1]});

      Vec<Doubles, G::stored_reals> first_rows;
      TESSERA_UNROLL
      for (int k = 0; k < G::stored_reals; ++k) first_rows[k] = stored[k];
      const G unitary = unitarised(G::from_stored(first_rows));
      Doubles distance{};
      TESSERA_UNROLL
      for (int k = 0; k < G::colours * G::colours; ++k)
        if (k < layout.rows * G::colours)
          distance += norm2(entry(unitary, k / G::colours, k % G::colours) -
                            Complex<Doubles>{stored[2 * k], stored[2 * k + 1]});

      const int mu = layout.direction(matrix);
      field.field.store(layout.backward(matrix) ? partner(geometry, site) : site, mu,
                        select(distance > repair_above, unitary.stored(), first_rows));
      // A NaN counts as furthest.
      distance = distance < HUGE_VAL ? distance : broadcast(HUGE_VAL);
      if (!any(distance > worst.val)) return;
      for (int i = 0; i < records.piece.lanes; ++i) {
        if (lane(distance, i) <= worst.val) continue;
        worst.val = lane(distance, i);
        worst.loc = lane(geometry.global_index(site), i) * layout.components + mu;
      }
    });
  }
};

/// Takes the backward links of one direction home: run it on odd sites, to copy them aside, and then on even ones.
template <class G>
struct ShiftBackwardLinks {
  MatrixView<G> field, aside;
  int mu;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    if (x.parity != 0) return aside.store(x, 0, field(partner(geometry, x), mu));
    field.store(x, mu, aside(x + geometry.up(x, mu), 0));
  }
};

template <class G, class Real>
struct Encode {
  Geometry geometry;
  Records<Real> records;
  MatrixView<G> field;

  TESSERA_INLINE void operator()(int number) const {
    const RecordLayout& layout = records.layout;
    records.for_each_matrix(geometry, number, [&](const Site& site, int matrix, auto* start) {
      const int mu = layout.direction(matrix);
      const G value = layout.backward(matrix) ? field(site + geometry.down(site, mu), mu) : field(site, mu);
      Vec<Complex<Doubles>, G::colours * G::colours> entries;
      TESSERA_UNROLL
      for (int k = 0; k < entries.size; ++k) entries[k] = entry(value, k / G::colours, k % G::colours);
      if constexpr (G::colours == 2)
        if (layout.doublets) entries = {entries[1], entries[3]};
      TESSERA_NO_UNROLL
      for (int k = 0; k < layout.rows * layout.columns; ++k) {
        records.store(start + 2 * k, entries[k].re);
        records.store(start + 2 * k + 1, entries[k].im);
      }
    });
  }
};

}  // namespace tessera::lattice::files
