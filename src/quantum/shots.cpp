#include <tessera/core/launch.hpp>
#include <tessera/kernels/quantum/shots.hpp>
#include <tessera/quantum/outcomes.hpp>

namespace tessera::quantum::detail {
namespace {

constexpr std::int64_t shots_at_once = 1 << 21;

/// Returns the total.
double accumulate(const Workspace& workspace, const Execution& space, double* values, std::int64_t count) {
  const Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>> all(space, 0, count);
  Kokkos::parallel_scan("tessera::quantum::running_sum", all, RunningSum{values});
  return workspace.download(values + count - 1, 1)[0];
}

}  // namespace

std::vector<Count> sample(Workspace& workspace, Register& psi, const QubitList& qubits, std::int64_t shots,
                          std::uint64_t seed) {
  // The table of buckets stays under 2% of a large state, and a shot reads a few dozen amplitudes.
  const int measured = std::ssize(qubits), traced = psi.qubits() - measured;
  const int bucket_bits = std::min(measured, std::max(psi.layout().local_qubits - 6, 16));
  const int bits_in_bucket = bucket_bits < measured ? psi.qubits() - bucket_bits : 0;
  QubitList order;
  for (int qubit = 0; qubit < psi.qubits(); ++qubit)
    if (std::ranges::find(qubits, qubit) == qubits.end()) order.push_back(qubit);
  order.insert(order.end(), qubits.begin(), qubits.end());
  QubitSet in_bucket = 0;
  for (int k = 0; k < bits_in_bucket; ++k) in_bucket |= bit(order[k]);
  psi.make_local(in_bucket);

  double* const cumulative = tabulate(workspace, psi, std::span(order).last(bucket_bits));
  require_outcomes(accumulate(workspace, psi.space(), cumulative, bit(bucket_bits)));
  std::vector<std::uint64_t> addresses;
  for (const int qubit : order) addresses.push_back(bit(psi.layout().position[qubit]));
  const BitMap address = workspace.bit_map(Buffer::map, addresses);

  std::vector<Count> counts;
  counts.reserve(std::min<std::uint64_t>({bit(measured), static_cast<std::uint64_t>(shots), shots_at_once}));
  double earlier = 0;
  for (std::int64_t first = 0; first < shots; first += shots_at_once) {
    const std::int64_t batch = std::min(shots_at_once, shots - first), threads = (batch - 1) / lane_count + 1;
    auto* const exponents = workspace.reserve<double>(Buffer::list, threads * lane_count);
    auto* const numbers = workspace.reserve<std::uint64_t>(Buffer::second_list, batch);
    for_each_index("tessera::quantum::shot_gaps", psi.space(), threads,
                   Gaps{{.seed = seed, .purpose = for_shots}, first, shots, exponents});
    const double total = accumulate(workspace, psi.space(), exponents, batch);
    psi.with_amplitudes([&]<class Real>(Complex<Real>* data) {
      for_each_index("tessera::quantum::locate_shots", psi.space(), batch,
                     LocateShots<Real>{amplitudes_at(data, psi), psi.first_address(), address, cumulative,
                                       bit(bucket_bits), bits_in_bucket, exponents, earlier, numbers});
    });
    earlier += total;

    std::vector<std::uint64_t> found = workspace.download(numbers, batch);
    psi.owners().all_reduce(std::span(found), MPI_MAX);
    for (const std::uint64_t number : found) {
      const std::uint64_t bits = bits_in_bucket > 0 ? number >> traced : number;
      if (counts.empty() || bits > counts.back().bits) counts.push_back({bits, 0});
      ++counts.back().shots;
    }
  }
  return counts;
}

}  // namespace tessera::quantum::detail
