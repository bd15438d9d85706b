#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/sum_launcher.hpp>

#include <algorithm>

namespace tessera {

/// Global sums in double precision that repeat bitwise from run to run of one binary on the same device, threads and
/// ranks. It allocates only when constructed, and serves one host thread at a time.
class Summer {
 public:
  Summer(const Execution& execution, const Communicator& communicator);

  /// The sum over all ranks of `term(i)` for i in [0, count), in one pass. A term is a Vec<double, N>, or a
  /// Vec<Doubles, N> whose lanes all count; each is evaluated once. All ranks must call it.
  template <int N, class Bounds = Kokkos::LaunchBounds<>, class Term>
  Vec<double, N> sum(const std::string& label, std::int64_t count, const Term& term) {
    launch<N, Bounds>(label, count, term, staged_.data());
    collect(N);
    Vec<double, N> result;
    std::copy_n(staged_.data(), N, result.values);
    return result;
  }

  /// Writes the same N sums to device memory, after the last term is evaluated and before the next launch on this
  /// execution space. On one rank the host does not wait; on several it does, to call MPI.
  template <int N, class Bounds = Kokkos::LaunchBounds<>, class Term>
  void sum_to(double* results, const std::string& label, std::int64_t count, const Term& term) {
    require_destination(label, results);
    const bool alone = communicator_.size() == 1;
    launch<N, Bounds>(label, count, term, alone ? results : staged_.data());
    if (!alone) collect_to(results, N);
  }
  template <int N, class Bounds = Kokkos::LaunchBounds<>, class Term>
  void sum_to(const Kokkos::View<Vec<double, N>, Memory>& result, const std::string& label, std::int64_t count,
              const Term& term) {
    sum_to<N, Bounds>(reinterpret_cast<double*>(result.data()), label, count, term);
  }

 private:
  template <int N, class Bounds, class Term>
  void launch(const std::string& label, std::int64_t count, const Term& term, double* results) {
    launcher_.launch<N, Bounds>(label, count, term, detail::RoundedMethod<N>{team_totals_.data(), results});
  }
  static void require_destination(const std::string& label, const double* results);
  /// Waits for the staged sums and adds up those of all ranks.
  void collect(int sums);
  void collect_to(double* results, int sums);

  detail::SumLauncher launcher_;
  Communicator communicator_;
  Kokkos::View<double*, Memory> team_totals_;
  Kokkos::View<double*, PinnedMemory> staged_;
};

}  // namespace tessera
