#include <tessera/core/error.hpp>
#include <tessera/dirac/launch.hpp>
#include <tessera/dirac/staggered.hpp>
#include <tessera/dirac/staggered_links.hpp>
#include <tessera/kernels/dirac/staggered_hop.hpp>
#include <tessera/lattice/deep_halo.hpp>

namespace tessera::dirac {
namespace {

template <class Storage, int Members>
void deliver(const Destination<StaggeredField<Storage>>& to, const StaggeredHop<Storage, Members>& hop) {
  using Hop = StaggeredHop<Storage, Members>;
  using View = StaggeredField<Storage>::View;
  constexpr int real_bytes = sizeof(typename Hop::Real), threads = Members == 1 ? 128 : 256;
  using Bounds = GpuBounds<threads, 2048 / real_bytes / threads>;
  const std::string label = "tessera::dirac::staggered_hop";
  const lattice::Lattice& lattice = to.out.lattice();
  // The links pass by the cache, but a thread's spinors are needed on 7 time slices instead of 3.
  const lattice::Visit visit{.parity = to.out.parity(),
                             .batch = hop.threads_a_site(),
                             .shared_bytes = 2 * Members * View::stored_reals * real_bytes};
  if (to.summer == nullptr)
    return for_each_site<Bounds>(label, lattice, visit, StaggeredHopAndStore<Hop, View>{hop, to.out.view()});

  SpinorEntries entries = to.out.entries();
  entries.traversal = lattice.forward_traversal(visit);
  to.summer->template sum_items<solvers::epilogue_sums, Bounds, Members>(
      to.sums, label, entries.count(), entries.period(),
      StaggeredHopAndStep<Hop, decltype(to.epilogue())>{entries, hop, to.epilogue()}, part_of_sum(hop.region));
}

}  // namespace

template <class Storage>
void StaggeredOperator<Storage>::hop_and_add(const Destination<Half>& out, double a, const Half& in, double b,
                                             const Half& addend) const {
  for (const Half* field : {&std::as_const(out.out), &in, &addend})
    if (field->lattice() != lattice() || field->shape() != Batch(in.batch()))
      throw InputError("the fields of a staggered hop must have the operator's lattice, one batch size and one slice");
  if (in.parity() == out.out.parity() || addend.parity() != out.out.parity())
    throw InputError("a hop goes from one parity to the other");

  using Real = RealOf<Storage>;
  const auto launch = [&](const lattice::RawView<Real>& chi, const lattice::Padding& padding, Region region) {
    const auto hop = [&]<int Members>() -> StaggeredHop<Storage, Members> {
      return {links_->fat(),
              links_->unitary(),
              links_->improved(),
              {{{chi}}},
              addend.view(),
              static_cast<Real>(a * links_->weight()),
              static_cast<Real>(b),
              padding,
              region,
              in.batch()};
    };
    if (in.batch() == 1) return deliver(out, hop.template operator()<1>());
    deliver(out, hop.template operator()<3>());
  };
  if (links_->improved()) return halo_->while_ghosts_arrive(in.field(), in.parity(), launch);
  while_ghosts_arrive(in.field(), {in.parity()},
                      [&](Region region) { launch(in.field().raw(), padding_of(lattice().geometry()), region); });
}

template void StaggeredOperator<Fixed16>::hop_and_add(const Destination<Half>&, double, const Half&, double,
                                                      const Half&) const;
template void StaggeredOperator<float>::hop_and_add(const Destination<Half>&, double, const Half&, double,
                                                    const Half&) const;
template void StaggeredOperator<double>::hop_and_add(const Destination<Half>&, double, const Half&, double,
                                                     const Half&) const;

}  // namespace tessera::dirac
