// The hopping term of staggered fermions, with the phases and the weight of the long links inside the links:
//   H chi(x) = sum_mu X_mu(x) chi(x + mu) - X_mu(x - mu)^dagger chi(x - mu)
//                   + L_mu(x) chi(x + 3 mu) - L_mu(x - 3 mu)^dagger chi(x - 3 mu)
// Naive fermions have only unitary links, which then span one site.
#pragma once

#include <tessera/kernels/dirac/delivery.hpp>
#include <tessera/kernels/dirac/staggered_links.hpp>
#include <tessera/kernels/lattice/padding.hpp>

namespace tessera::dirac {

/// hop_factor H chi + addend_factor addend, for `Members` members of a batch, which share the work on the links.
template <class Storage, int Members>
struct StaggeredHop {
  using Real = RealOf<Storage>;
  using T = Lanes<Real>;
  static constexpr int members = Members;

  LinkPairView<lattice::GeneralMatrix, Storage> fat;
  LinkPairView<lattice::U3, Storage> unitary;
  bool improved;
  SpinorView<Storage, 1> chi, addend;  ///< A zero factor leaves the addend unread.
  Real hop_factor, addend_factor;
  lattice::Padding padding;  ///< Of chi.
  lattice::Region region;
  int batch;

  /// The threads of a site take adjacent members, and so read whole sectors together.
  TESSERA_INLINE int threads_a_site() const { return (batch + Members - 1) / Members; }
  /// Member k of the thread whose first one is at x. It may be past the end of the batch.
  TESSERA_INLINE int member(const Address& x, int k) const { return x.member + k * threads_a_site(); }

  /// Calls `deliver(k, site, reals)` for the thread's members.
  template <class Deliver>
  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x, const Deliver& deliver) const {
    if (!padding.includes(region, geometry, x)) return;
    Sums sums{};
    const int reach = improved ? 3 : 1;
    if constexpr (on_gpu && Members == 1) {
      // A small lattice waits for memory, so as many loads as possible go between the same branches.
      TESSERA_UNROLL
      for (int mu = 0; mu < 4; ++mu) add_pair(sums, geometry, x, mu, reach, unitary(x, mu));
      if (improved) {
        TESSERA_UNROLL
        for (int mu = 0; mu < 4; ++mu) add_pair(sums, geometry, x, mu, 1, fat(x, mu));
      }
    } else {
      TESSERA_NO_UNROLL
      for (int mu = 0; mu < 4; ++mu) {
        add_pair(sums, geometry, x, mu, reach, unitary(x, mu));
        if (improved) add_pair(sums, geometry, x, mu, 1, fat(x, mu));
      }
    }
    TESSERA_UNROLL
    for (int k = 0; k < Members; ++k) {
      const Site at{{x.index, x.parity, member(x, k)}, x.x};
      if (k > 0 && at.member >= batch) break;
      auto result = hop_factor * reals_of(Spinor<T, 1>{{sums[k]}});
      if (addend_factor != 0) result += addend_factor * addend.load(at);
      deliver(k, at, result);
    }
  }

 private:
  using Sums = Vec<Colours<T>, Members>;

  template <class Pair>
  TESSERA_INLINE void add_pair(Sums& sums, const Geometry& geometry, const Site& x, int mu, int reach,
                               const Pair& links) const {
    add_product(sums, links.leaving, padding.template neighbour<1>(geometry, x, mu, reach));
    add_product(sums, {-adjoint(links.arriving).rows}, padding.template neighbour<-1>(geometry, x, mu, reach));
  }

  TESSERA_INLINE void add_product(Sums& sums, const lattice::Matrix3<T>& link, const lattice::Neighbour& from) const {
    TESSERA_UNROLL
    for (int k = 0; k < Members; ++k) {
      const Address at{from.index, from.parity, k == 0 ? from.member : Kokkos::min(member(from, k), batch - 1)};
      const Colours<T> v = spinor_of(lattice::FieldView<Real, 6>::permuted(chi.load(at), from.lanes))[0];
      TESSERA_UNROLL
      for (int i = 0; i < 9; ++i) sums[k][i % 3] = multiply_add(link.rows[i % 3][i / 3], v[i / 3], sums[k][i % 3]);
    }
  }
};

template <class Hop, class View>
struct StaggeredHopAndStore {
  Hop hop;
  View out;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    hop(geometry, x,
        [&](int /*k*/, const Site& at, const View::Reals& y) { out.store(at, geometry.without_spare_lanes(at, y)); });
  }
};

/// The traversal of the `entries` counts the threads of a site as its members.
template <class Hop, class Epilogue>
struct StaggeredHopAndStep {
  SpinorEntries entries;
  Hop hop;
  Epilogue epilogue;

  TESSERA_INLINE void operator()(std::uint32_t i,
                                 solvers::MemberSums<solvers::epilogue_sums, Hop::members>& sums) const {
    const Geometry& geometry = entries.geometry;
    hop(geometry, entries.traversal.site(geometry, i), [&](int k, const Site& at, const Vec<typename Hop::T, 6>& y) {
      const auto terms = epilogue(SpinorEntry{at, at.member}, geometry.without_spare_lanes(at, y));
      sums.add(at.member, geometry.without_spare_lanes(at, terms), k);
    });
  }
};

}  // namespace tessera::dirac
