#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/sum_launcher.hpp>

#include <span>

namespace tessera {

/// Replaces each sum, in host memory, by its total over the ranks.
void all_reduce(const Communicator& communicator, std::span<ExactSum> sums);

/// Correctly rounded global sums: the same bits for any order of the terms and any number of threads, lanes and ranks.
/// It allocates only when constructed, and serves one host thread at a time.
class ExactSummer {
 public:
  ExactSummer(const Execution& execution, const Communicator& communicator);

  /// The sum over all ranks of `term(i)` for i in [0, count), in one pass. A term is a Vec<double, N>, or a
  /// Vec<Doubles, N> whose lanes all count; each is evaluated once. All ranks must call it.
  template <int N, class Bounds = Kokkos::LaunchBounds<>, class Term>
  Vec<double, N> sum(const std::string& label, std::int64_t count, const Term& term) {
    launcher_.launch<N, Bounds>(label, count, term, detail::ExactMethod<N>{totals_.data(), results_.data()});
    Vec<double, N> rounded;
    collect(rounded.values);
    return rounded;
  }

 private:
  void collect(std::span<double> rounded);

  detail::SumLauncher launcher_;
  Communicator communicator_;
  Kokkos::View<ExactSum*, Memory> totals_;
  Kokkos::View<ExactSum*, PinnedMemory> results_;
};

}  // namespace tessera
