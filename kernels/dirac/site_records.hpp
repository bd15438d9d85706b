// Moves links and spinors between fields and an array that has one record for each site of a rank's block.
#pragma once

#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/kernels/lattice/su3.hpp>

namespace tessera::dirac {

/// Some consecutive records. Each has `parts` links or spinors in a row, which are the field's from `first_part` on.
struct SiteRecords {
  /// One part of one record.
  struct Place {
    std::byte* bytes;
    lattice::Slot slot;
    int part, time;
  };

  lattice::Locator locator;
  lattice::Coordinates extents;  ///< Of the block.
  int first_time;
  std::byte* data;
  std::size_t stride, part_bytes;
  std::int64_t first_site;
  int first_part, parts;
  bool single_precision, even_then_odd, milc_phases;

  TESSERA_INLINE Place operator()(std::uint32_t i) const {
    const std::uint32_t record = i / parts, part = i % parts;
    const lattice::Coordinates x = coordinates(first_site + record);
    return {data + record * stride + part * part_bytes, locator(x), first_part + static_cast<int>(part),
            first_time + x[3]};
  }
  TESSERA_INLINE double load(const Place& at, int k) const {
    return single_precision ? reinterpret_cast<const float*>(at.bytes)[k] : reinterpret_cast<double*>(at.bytes)[k];
  }
  TESSERA_INLINE void store(const Place& at, int k, double value) const {
    if (single_precision) {
      reinterpret_cast<float*>(at.bytes)[k] = static_cast<float>(value);
    } else {
      reinterpret_cast<double*>(at.bytes)[k] = value;
    }
  }

  /// MILC's eta_mu is 1 in time, and (-1)^t (-1)^(the coordinates before mu) in space. It makes time antiperiodic.
  TESSERA_INLINE double link_sign(const Place& at, int last_time) const {
    if (!milc_phases) return 1;
    if (at.part == 3) return at.time == last_time ? -1 : 1;
    return sign_of_bits(at.slot.corner & (8 | ((1 << at.part) - 1)));
  }
  /// (-1)^(t (x + y + z)) turns the staggered operator with those phases into ours.
  TESSERA_INLINE double spinor_sign(const Place& at) const {
    return milc_phases && (at.time & 1) != 0 ? sign_of_bits(at.slot.corner & 7) : 1;
  }

 private:
  TESSERA_INLINE static double sign_of_bits(int bits) {
    return ((bits ^ bits >> 1 ^ bits >> 2 ^ bits >> 3) & 1) ? -1 : 1;
  }

  TESSERA_INLINE lattice::Coordinates coordinates(std::int64_t site) const {
    if (!even_then_odd) return lattice::coordinates_of(site, extents);
    const std::int64_t half = lattice::volume_of(extents) / 2;
    const int parity = site < half ? 0 : 1;
    lattice::Coordinates x = lattice::coordinates_of(2 * (site - parity * half), extents);
    x[0] += lattice::parity_of(x) ^ parity;
    return x;
  }
};

template <int Reals>
struct MoveSpinors {
  SiteRecords records;
  lattice::RawView<double> even, odd;
  bool into_field;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const SiteRecords::Place at = records(i);
    const lattice::RawView<double> field = at.slot.parity == 0 ? even : odd;
    const double sign = records.spinor_sign(at);
    TESSERA_UNROLL
    for (int k = 0; k < Reals; ++k) {
      double& real = field.real(at.slot, 0, at.part, k, Reals);
      if (into_field) {
        real = sign * records.load(at, k);
      } else {
        records.store(at, k, sign * real);
      }
    }
  }
};

/// Also finds the largest squared distance of a link from SU(3). Links further than rounding are reunitarised.
struct ImportLinks {
  using Link = lattice::SU3<double>;
  SiteRecords records;
  lattice::RawView<double> links;
  int last_time;

  TESSERA_INLINE void operator()(std::uint32_t i, double& furthest) const {
    constexpr double rounding = 1e-12;
    const SiteRecords::Place at = records(i);
    const double sign = records.link_sign(at, last_time);
    lattice::Matrix3<double> given;
    TESSERA_UNROLL
    for (int k = 0; k < 9; ++k)
      given.rows[k / 3][k % 3] = {sign * records.load(at, 2 * k), sign * records.load(at, 2 * k + 1)};
    const Link unitary = unitarised(Link{given});
    double distance = 0;
    TESSERA_UNROLL
    for (int k = 0; k < 9; ++k) distance += norm2(entry(unitary, k / 3, k % 3) - entry(given, k / 3, k % 3));
    if (!(distance <= furthest)) furthest = distance < HUGE_VAL ? distance : HUGE_VAL;

    const auto reals = distance > rounding * rounding ? unitary.stored() : Link{given}.stored();
    TESSERA_UNROLL
    for (int k = 0; k < reals.size; ++k) links.real(at.slot, at.part, 0, k, reals.size) = reals[k];
  }
};

struct ExportLinks {
  using Link = lattice::SU3<double>;
  SiteRecords records;
  lattice::RawView<double> links;
  int last_time;

  TESSERA_INLINE void operator()(std::uint32_t i) const {
    const SiteRecords::Place at = records(i);
    Vec<double, Link::stored_reals> reals;
    TESSERA_UNROLL
    for (int k = 0; k < reals.size; ++k) reals[k] = links.real(at.slot, at.part, 0, k, reals.size);
    const lattice::Matrix3<double> link = records.link_sign(at, last_time) * Link::from_stored(reals);
    TESSERA_UNROLL
    for (int k = 0; k < 9; ++k) {
      records.store(at, 2 * k, entry(link, k / 3, k % 3).re);
      records.store(at, 2 * k + 1, entry(link, k / 3, k % 3).im);
    }
  }
};

}  // namespace tessera::dirac
