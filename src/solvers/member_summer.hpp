#pragma once

#include <tessera/solvers/vector.hpp>

#include <numeric>

namespace tessera::solvers {

/// Global sums, some for each member of a batch. They repeat bitwise from run to run.
class MemberSummer {
 public:
  /// The most sums that a pass takes for each member.
  static constexpr int most_sums = 8;

  /// A sum may take two launches, such as for the interior and the boundary.
  enum class Part { whole, first, last };

  /// A launch whose teams each work on one chunk at a time.
  struct Chunks {
    std::uint32_t count;
    int team_size;  ///< A whole number of warps on a GPU; 1 on a CPU.
    int period;     ///< A thread has the same member in chunks this far apart.
    std::uint32_t scratch_bytes = 0;
  };

  MemberSummer(const Execution& space, const Communicator& communicator, int batch);
  template <Vector V>
  explicit MemberSummer(const V& model) : MemberSummer(model.space(), model.communicator(), model.batch()) {}

  /// Calls `body(team, scratch, chunk, sums)`, and writes the totals of what it adds to its MemberSums<N, Kept> to N
  /// rows on the device. On one rank the host does not wait. `Bounds` are GpuBounds.
  template <int N, class Bounds, int Kept = 1, class Body>
  void sum_chunks(PerMember* results, const std::string& label, const Chunks& chunks, const Body& body,
                  Part part = Part::whole) {
    static_assert(N <= most_sums);
    using Kernel = MemberSumKernel<N, Body, Kept>;
    const std::uint32_t bytes = std::max(chunks.scratch_bytes, Kernel::fold_bytes(chunks.team_size));
    Kokkos::TeamPolicy<Execution, Bounds, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t> policy(
        space_, teams(chunks, Bounds::maxTperB * Bounds::minBperSM), chunks.team_size);
    Kokkos::parallel_for(
        label, policy.set_scratch_size(Kernel::scratch_level, Kokkos::PerTeam(bytes + Kernel::scratch_alignment)),
        Kernel{body, chunks.count, bytes, target(results, part)});
    if (part != Part::first) collect(results, N);
  }

  /// The same for `term(i, sums)` with i in [0, count), where items `period` apart belong to the same member.
  template <int N, class Bounds = GpuBounds<128, 4>, int Kept = 1, class Term>
  void sum_items(PerMember* results, const std::string& label, std::uint32_t count, int period, const Term& term,
                 Part part = Part::whole) {
    constexpr int team_size = on_gpu ? Bounds::maxTperB : 1;
    const Chunks chunks{(count + team_size - 1) / team_size, team_size, period / std::gcd(period, team_size)};
    sum_chunks<N, Bounds, Kept>(results, label, chunks, ItemForEachThread<Term>{term, count}, part);
  }

  /// Sums `term(entry)` into `max_batch` numbers on the device.
  template <Vector V, class Term>
  void sum_to(double* results, const std::string& label, const V& model, const Term& term) {
    const EntriesOf<V> entries = model.entries();
    sum_items<1>(reinterpret_cast<PerMember*>(results), label, entries.count(), entries.period(),
                 TermAtEntries<EntriesOf<V>, Term>{entries, term});
  }

  template <Vector V>
  void dot_to(double* results, const V& a, const V& b) {
    sum_to(results, "tessera::solvers::dot", a, DotTerm<decltype(a.view())>{a.view(), b.view()});
  }
  /// For complex vectors, this is the real part of the inner product.
  template <Vector V>
  PerMember dot(const V& a, const V& b) {
    on_host_() = PerMember{};
    dot_to(on_host_().values, a, b);
    space_.fence("tessera::solvers::dot");
    return on_host_();
  }

 private:
  /// No more than run at once.
  int teams(const Chunks& chunks, int threads_a_processor) const;
  SumTarget target(PerMember* results, Part part) const;
  void collect(PerMember* results, int rows);

  Execution space_;
  Communicator communicator_;
  int batch_;
  Kokkos::View<double*, Memory> team_totals_;
  Kokkos::View<int, Memory> arrivals_;
  Kokkos::View<PerMember*, PinnedMemory> staged_;
  Kokkos::View<PerMember, PinnedMemory> on_host_;
};

}  // namespace tessera::solvers
