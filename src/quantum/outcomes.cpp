#include <tessera/core/launch.hpp>
#include <tessera/core/rank_sum.hpp>
#include <tessera/kernels/quantum/marginals.hpp>
#include <tessera/quantum/outcomes.hpp>

namespace tessera::quantum::detail {
namespace {

/// Sums are split until 2^this many warps or cores have work. It is fixed, so threads do not change the result.
constexpr int parallel_bits = on_gpu ? 14 : 9;

/// The bit of an outcome that each address bit gives, or 0.
std::vector<std::uint64_t> outcome_bits(const Layout& layout, std::span<const int> qubits) {
  std::vector<std::uint64_t> images(layout.position.size());
  for (int k = 0; k < std::ssize(qubits); ++k) images[layout.position[qubits[k]]] = bit(k);
  return images;
}

/// Sums over the local address bits that are neither measured nor fixed, and over those that a small state lacks.
Tracing tracing_for(const Layout& layout, std::span<const int> qubits, Condition given) {
  const std::uint64_t local = first_qubits(layout.local_qubits), fixed = layout.address(given.qubits) & local;
  std::uint64_t told = fixed;
  for (const int qubit : qubits) told |= bit(layout.position[qubit]) & local;
  return {(local | first_qubits(block_bits)) & ~told, fixed, layout.address(given.values) & fixed};
}

std::uint64_t block_count(const Layout& layout, const Tracing& tracing) {
  return bit(std::max(layout.local_qubits - block_bits, 0) - count(tracing.between()));
}

template <class Sink>
void launch(const std::string& label, Register& psi, const Tracing& tracing, const BlockOrder& order,
            std::uint64_t blocks, const Sink& sink) {
  psi.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    for_each_index<GpuBounds<256, 3>>(label, psi.space(), blocks * warp_size,
                                      Marginals<Real, Sink>{amplitudes_at(data, psi), tracing, order, sink});
  });
}

void keep_best(std::vector<Candidate>& candidates, std::size_t most, const Ranking& before) {
  if (candidates.size() < most) return;
  std::ranges::nth_element(candidates, candidates.begin() + most - 1, before);
  candidates.resize(most);
}

/// This rank's best outcomes, in one pass. Each round looks at three times as many blocks as all before it, in a
/// scrambled order, so about 3 `most` outcomes beat the worst of the best so far.
std::vector<Candidate> stream_best(Workspace& workspace, Register& psi, const QubitList& qubits, std::size_t most,
                                   const Ranking& before) {
  const Layout& layout = psi.layout();
  const Tracing tracing = tracing_for(layout, qubits, {});
  const std::uint64_t room = 4 * most + (1 << 14), blocks = block_count(layout, tracing);
  Shortlist sink{.list = workspace.reserve<Candidate>(Buffer::list, room),
                 .found = nullptr,
                 .room = room,
                 .before = before,
                 .bar = {~std::uint64_t{0}, 0},
                 .start_of_bar = 0,
                 .outcome = workspace.bit_map(Buffer::map, outcome_bits(layout, qubits)),
                 .first_address = psi.first_address()};
  BlockOrder order = BlockOrder::scrambled(blocks);
  std::vector<Candidate> best;
  while (order.first < blocks) {
    const std::uint64_t first_round = room >> (block_bits - count(tracing.within()));
    const std::uint64_t round = std::min(std::max(first_round, 3 * order.first), blocks - order.first);
    sink.found = workspace.zeros<std::uint64_t>(Buffer::counter, 1);
    sink.start_of_bar = before.start_of_level(sink.bar.probability);
    launch("tessera::quantum::shortlist", psi, tracing, order, round, sink);
    const std::uint64_t found = workspace.download(sink.found, 1)[0];
    std::vector<Candidate> merged = workspace.download(sink.list, std::min(found, room));
    merged.insert(merged.end(), best.begin(), best.end());
    keep_best(merged, most, before);
    if (merged.size() == most) sink.bar = merged.back();
    // A list that overflowed has still raised the bar, so the same round then finds fewer.
    if (found > room) continue;
    best = std::move(merged);
    order.first += round;
  }
  return best;
}

/// Leaves the best of all ranks on each, merging pairs of lists so that none grows with the number of ranks.
void merge_ranks(const Communicator& owners, std::vector<Candidate>& best, std::size_t most, const Ranking& before) {
  for (int distance = 1; distance < owners.size(); distance *= 2) {
    const int partner = owners.rank() ^ distance;
    std::vector<std::vector<std::uint64_t>> lists(owners.size());
    for (const auto& [bits, probability] : best)
      lists[partner].insert(lists[partner].end(), {bits, bit_cast<std::uint64_t>(probability)});
    const std::vector<std::uint64_t> words = owners.all_to_all(lists)[partner];
    for (std::size_t i = 0; i < words.size(); i += 2) best.push_back({words[i], bit_cast<double>(words[i + 1])});
    keep_best(best, most, before);
  }
}

}  // namespace

double* tabulate(Workspace& workspace, Register& psi, std::span<const int> qubits, Condition given) {
  const Layout& layout = psi.layout();
  Tracing tracing = tracing_for(layout, qubits, given);
  std::vector<std::uint64_t> places = outcome_bits(layout, qubits);
  int part_bits = 0;
  while (block_count(layout, tracing) < bit(parallel_bits) && count(tracing.summed >> block_bits) > 2) {
    const int highest = std::bit_width(tracing.summed) - 1;
    tracing.summed ^= bit(highest);
    for (std::uint64_t& place : places) place <<= 1;
    places[highest] = 1;
    ++part_bits;
  }

  const std::size_t outcomes = bit(std::ssize(qubits));
  auto* const table = workspace.reserve<double>(Buffer::table, outcomes);
  const Buffer first_stage = part_bits > 0 ? Buffer::partials : Buffer::table;
  double* const partials = psi.owners().size() > 1 ? workspace.zeros<double>(first_stage, outcomes << part_bits)
                                                   : workspace.reserve<double>(first_stage, outcomes << part_bits);
  const std::uint64_t unmet = (psi.first_address() ^ layout.address(given.values)) & layout.address(given.qubits);
  if (const std::uint64_t blocks = block_count(layout, tracing); unmet >> layout.local_qubits == 0)
    launch("tessera::quantum::marginals", psi, tracing, {blocks}, blocks,
           Tabulate{partials, workspace.bit_map(Buffer::map, places), psi.first_address()});
  if (part_bits > 0) workspace.add_parts(partials, bit(part_bits), bit(part_bits), 1, table, outcomes);
  workspace.add_ranks(psi.owners(), table, outcomes);
  return table;
}

std::vector<double> marginal(Workspace& workspace, Register& psi, std::span<const int> qubits, Condition given) {
  return workspace.download(tabulate(workspace, psi, qubits, given), bit(std::ssize(qubits)));
}

std::vector<double> p_one(Workspace& workspace, Register& psi) {
  const Layout& layout = psi.layout();
  std::vector<double> ones(psi.qubits());
  psi.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    using Term = BitProbabilities<Real>;
    const int bits = std::min(layout.local_qubits, Term::bits);
    const std::int64_t threads = std::max<std::int64_t>(bit(bits) / (Term::strips * lane_count), warp_size);
    for (std::int64_t first = 0; first < psi.local_size(); first += bit(bits)) {
      const auto sums = workspace.summer().sum<Term::bits + 1, GpuBounds<256, 2>>("tessera::quantum::p_one", threads,
                                                                                  Term{{data + first, bit(bits)}});
      for (int qubit = 0; qubit < psi.qubits(); ++qubit) {
        if (const int position = layout.position[qubit]; position < bits) {
          ones[qubit] += sums[position];
        } else if (contains(psi.first_address() + first, position)) {
          ones[qubit] += sums[Term::bits];
        }
      }
    }
  });
  sum_over_ranks(psi.owners(), std::span(ones));
  return ones;
}

std::vector<Outcome> likeliest(Workspace& workspace, Register& psi, const QubitList& qubits, std::size_t most,
                               Precision precision) {
  // That leaves 12 digits in double precision, and 5 in single.
  const Ranking before{precision == Precision::fp64 ? 12 : 34};
  const int measured = std::ssize(qubits);
  std::vector<Candidate> best;
  if (measured <= std::clamp(psi.qubits() - 8, 12, 20)) {
    const std::vector<double> table = marginal(workspace, psi, qubits);
    for (std::uint64_t bits = 0; bits < table.size(); ++bits)
      if (table[bits] > 0) best.push_back({bits, table[bits]});
    keep_best(best, most, before);
  } else {
    QubitSet traced = first_qubits(psi.qubits());
    for (const int qubit : qubits) traced ^= bit(qubit);
    psi.make_local(traced);
    best = stream_best(workspace, psi, qubits, most, before);
    merge_ranks(psi.owners(), best, most, before);
  }
  std::ranges::sort(best, before);
  std::vector<Outcome> outcomes;
  outcomes.reserve(best.size());
  for (const auto& [bits, probability] : best) outcomes.push_back({bits, probability});
  return outcomes;
}

void require_outcomes(double total_probability) {
  if (!(total_probability > 0 && std::isfinite(total_probability)))
    throw Error("the state has the total probability {}, so it has no outcomes", total_probability);
}

}  // namespace tessera::quantum::detail
