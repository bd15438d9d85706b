#include <tessera/core/launch.hpp>
#include <tessera/core/rank_sum.hpp>
#include <tessera/kernels/quantum/pauli_tiles.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/pauli_passes.hpp>
#include <tessera/quantum/pauli_plan.hpp>

namespace tessera::quantum::detail {
namespace {

/// Bounds the partial sums, of which each warp has a row.
constexpr int sums_at_once = 1024;
constexpr int team_size = on_gpu ? (1 << pauli_tile_bits) / held_strips : 1, teams_each = on_gpu ? 3 : 1;

/// Calls `work(words)` on parts of the words, in the addresses of a layout that both registers then have and in which
/// the part flips no bit of a rank number.
template <class Work>
void for_each_local_part(Register& other, Words words, Register& ket, const Work& work) {
  const int local_qubits = ket.layout().local_qubits;
  const auto take = [&](const auto& wanted) {
    const auto rest = std::ranges::partition(words, std::not_fn(wanted));
    Words taken(rest.begin(), rest.end());
    words.erase(rest.begin(), rest.end());
    return taken;
  };
  const auto run = [&](Words part) {
    const Layout& layout = ket.layout();
    other.arrange(layout);
    for (Word& word : part) word = {layout.address(word.x), layout.address(word.z), word.coefficient, word.sum};
    work(part);
  };
  while (!words.empty()) {
    const QubitSet local = ket.layout().qubits_at(first_qubits(local_qubits));
    if (Words part = take([&](const Word& word) { return (word.x & ~local) == 0; }); !part.empty()) {
      run(std::move(part));
      continue;
    }
    QubitSet wanted = 0;
    for (const Word& word : words)
      if (count(wanted | word.x) <= local_qubits) wanted |= word.x;
    if (wanted != 0) {
      ket.make_local(wanted);
      continue;
    }
    // The string flips more qubits than a rank has. CX gates turn it into one that flips a single qubit.
    const QubitSet x = words.front().x;
    const int control = std::countr_zero(x);
    const QubitSet targets = x ^ bit(control);
    const auto fan_out = [&] {
      for (const int target : Members(targets)) {
        ket.push(gates::cx(control, target));
        if (&other != &ket) other.push(gates::cx(control, target));
      }
    };
    Words part = take([&](const Word& word) { return word.x == x; });
    for (Word& word : part) {
      word.x = bit(control);
      if (odd(word.z & targets)) word.z ^= bit(control);
    }
    fan_out();
    ket.make_local(bit(control));
    run(std::move(part));
    fan_out();
  }
}

int team_count(const Register& ket) {
  const std::int64_t tiles = std::max<std::int64_t>(ket.local_size() >> pauli_tile_bits, 1);
  return std::min<std::int64_t>(tiles, tessera::detail::processor_count(ket.space()) * teams_each);
}

template <bool Adds>
void run_passes(Workspace& workspace, Register& other, bool other_is_zero, const Words& words, Register& ket,
                double* partials, int row_length) {
  const PauliPlan plan = plan_passes(words, ket.layout().local_qubits, &other == &ket);
  const TermGroup* groups = workspace.upload<TermGroup>(Buffer::list, plan.groups);
  const SignedTerm* const terms = workspace.upload<SignedTerm>(Buffer::second_list, plan.terms);
  void* const other_data = other.with_amplitudes([](void* data) { return data; });
  ket.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    using Kernel = PauliTiles<Real, Adds>;
    using Policy = Kokkos::TeamPolicy<Execution, GpuBounds<team_size, teams_each>,
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    const auto policy = Policy(ket.space(), team_count(ket), team_size)
                            .set_scratch_size(Kernel::scratch_level, Kokkos::PerTeam(Kernel::scratch_bytes));
    for (PauliPass pass : plan.passes) {
      pass.first_address = ket.first_address();
      pass.groups = std::exchange(groups, groups + pass.group_count);
      pass.terms = terms;
      Kokkos::parallel_for(
          Adds ? "tessera::quantum::apply_pauli_sum" : "tessera::quantum::expect_pauli_sums", policy,
          Kernel{pass, amplitudes_at(data, ket), amplitudes_at(static_cast<Complex<Real>*>(other_data), other),
                 std::exchange(other_is_zero, false), partials, row_length});
    }
  });
}

}  // namespace

std::vector<double> real_brackets(Workspace& workspace, Register& bra, Words words, int sums, Register& ket) {
  std::vector<double> totals(sums);
  const int rows = team_count(ket) * team_size / warp_size;
  std::ranges::sort(words, {}, &Word::sum);
  auto next = words.begin();
  for (int first = 0; first < sums; first += sums_at_once) {
    const int batch = std::min(sums_at_once, sums - first);
    Words some;
    for (; next != words.end() && next->sum < first + batch; ++next) some.emplace_back(*next).sum -= first;
    // The rows of two cores never share a cache line.
    const int row_length = batch + (on_gpu ? 0 : 16);
    auto* const partials = workspace.zeros<double>(Buffer::partials, rows * row_length);
    for_each_local_part(bra, std::move(some), ket, [&](const Words& part) {
      run_passes<false>(workspace, bra, false, part, ket, partials, row_length);
    });
    auto* const table = workspace.reserve<double>(Buffer::table, batch);
    workspace.add_parts(partials, 1, rows, row_length, table, batch);
    workspace.download(table, std::span(totals).subspan(first, batch));
  }
  sum_over_ranks(ket.owners(), std::span(totals));
  return totals;
}

Amplitude bracket(Workspace& workspace, Register& bra, Register& ket) {
  const std::vector<double> parts = real_brackets(workspace, bra, {{0, 0, 1, 0}, {0, 0, {0, -1}, 1}}, 2, ket);
  return {parts[0], parts[1]};
}

void multiply(Workspace& workspace, Register& result, Update update, Words words, Register& ket) {
  if (words.empty()) words.push_back({0, 0, 0});
  if (update == Update::assign) result.copy_from(ket);  // for its layout
  for_each_local_part(result, std::move(words), ket, [&](const Words& part) {
    run_passes<true>(workspace, result, std::exchange(update, Update::add) == Update::assign, part, ket, nullptr, 0);
  });
}

}  // namespace tessera::quantum::detail
