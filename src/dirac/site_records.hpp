// Links and spinors in the arrays of other codes, in host or device memory. docs/c-interface.md has the conventions.
#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/configuration.hpp>

namespace tessera::dirac {

enum class SiteOrder {
  lexicographic,  ///< x fastest
  even_then_odd   ///< The same for the even sites, and then for the odd ones.
};

/// An array with a record for each site of this rank's block. Of those bytes, only the named parts are read or written.
struct SiteLayout {
  bool single_precision = false;
  SiteOrder order = SiteOrder::lexicographic;
  /// Bytes from one record to the next. With 0, a record has nothing but its parts.
  std::size_t site_stride = 0;
  /// Where each link or spinor starts in the first record. With none, they follow each other from its start.
  std::vector<std::size_t> offsets = {};
  /// For links, and for staggered fermions: they are as MILC has them with its staggered phases on.
  bool milc_phases = false;
};

/// Consecutive members of a field or sites of a block. A count of -1 goes to the end.
struct Range {
  std::int64_t first = 0, count = -1;
};

/// A link is 3 rows of 3 complex numbers. Throws InputError on all ranks for a bad layout, and for links that are not
/// in SU(3) to single precision; the field is then not valid.
void import_links(lattice::GaugeField& links, const void* data, const SiteLayout& layout = {});
void export_links(const lattice::GaugeField& links, void* data, const SiteLayout& layout = {});

/// Moves some of the spinors of each site, where the slices of a member count one by one. These two do not communicate.
/// `data` starts with the record of the first of the `sites`.
template <int Spins>
void import_spinors(Fermion<double, Spins>& field, const void* data, const SiteLayout& layout = {}, Range spinors = {},
                    Range sites = {});
template <int Spins>
void export_spinors(const Fermion<double, Spins>& field, void* data, const SiteLayout& layout = {}, Range spinors = {},
                    Range sites = {});

}  // namespace tessera::dirac
