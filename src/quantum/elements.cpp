#include <tessera/core/launch.hpp>
#include <tessera/core/rank_sum.hpp>
#include <tessera/kernels/quantum/elements.hpp>
#include <tessera/quantum/elements.hpp>
#include <tessera/quantum/outcomes.hpp>

namespace tessera::quantum::detail {
namespace {

using Images = std::vector<std::uint64_t>;
using Value = Complex<double>;

/// The address bits of each qubit of a set in turn. With a column offset, also those of the qubit that much higher.
Images addresses_of(const Layout& layout, QubitSet qubits, int column_offset = 0) {
  Images images;
  for (const int qubit : Members(qubits)) images.push_back(layout.address(bit(qubit) | bit(qubit + column_offset)));
  return images;
}

/// Which amplitudes a transfer moves: those at `address(number) ^ flips`.
struct Selection {
  BitMap address;
  std::uint64_t flips = 0;
};

Selection by_number(Workspace& workspace, Register& amplitudes, Buffer buffer = Buffer::map) {
  return {workspace.bit_map(buffer, addresses_of(amplitudes.layout(), first_qubits(amplitudes.qubits())))};
}

Selection own_by_address(Workspace& workspace, Register& amplitudes) {
  Images identity;
  for (int k = 0; k < amplitudes.layout().local_qubits; ++k) identity.push_back(bit(k));
  return {workspace.bit_map(Buffer::map, identity), amplitudes.first_address()};
}

void transfer(Register& amplitudes, const Selection& selection, std::uint64_t first, std::uint64_t count, Value* values,
              bool writes) {
  amplitudes.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    for_each_index("tessera::quantum::transfer", amplitudes.space(), count,
                   Transfer<Real>{amplitudes_at(data, amplitudes), amplitudes.first_address(), selection.address, first,
                                  selection.flips, values, writes});
  });
}

void read(Workspace& workspace, Register& source, const Selection& selection, std::uint64_t first,
          std::span<Amplitude> values) {
  for (std::uint64_t done = 0; done < values.size(); done += elements_at_once) {
    const auto piece = values.subspan(done, std::min(elements_at_once, values.size() - done));
    auto* const staged = workspace.reserve<Amplitude>(Buffer::list, piece.size());
    transfer(source, selection, first + done, piece.size(), reinterpret_cast<Value*>(staged), false);
    workspace.download(staged, piece);
  }
}

std::vector<Amplitude> read_everywhere(Workspace& workspace, Register& source, const Selection& selection,
                                       std::uint64_t first, std::uint64_t count) {
  std::vector<Amplitude> values(count);
  read(workspace, source, selection, first, values);
  sum_over_ranks(source.owners(), std::span(reinterpret_cast<double*>(values.data()), 2 * count));
  return values;
}

void write(Workspace& workspace, Register& target, const Selection& selection, std::uint64_t first,
           std::span<const Amplitude> values) {
  for (std::uint64_t done = 0; done < values.size(); done += elements_at_once) {
    const auto piece = values.subspan(done, std::min(elements_at_once, values.size() - done));
    auto* const staged = reinterpret_cast<Value*>(workspace.upload(Buffer::list, piece));
    transfer(target, selection, first + done, piece.size(), staged, true);
  }
}

void require_range(const Register& amplitudes, std::uint64_t first, std::uint64_t count) {
  if (const std::uint64_t size = bit(amplitudes.qubits()); first > size || count > size - first)
    throw InputError("{} amplitudes from number {} on were named, but the state has {} in all", count, first, size);
}

/// A copy of a statevector that is whole on every rank.
Register& replicate(Workspace& workspace, Register& psi) {
  return workspace.replica(read_range(workspace, psi, 0, bit(psi.qubits())));
}

}  // namespace

std::vector<Amplitude> read_range(Workspace& workspace, Register& source, std::uint64_t first, std::uint64_t count) {
  require_range(source, first, count);
  return read_everywhere(workspace, source, by_number(workspace, source), first, count);
}

void write_range(Workspace& workspace, Register& target, std::uint64_t first, std::span<const Amplitude> values) {
  require_range(target, first, values.size());
  const auto finite = [](Amplitude value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); };
  if (const auto bad = std::ranges::find_if_not(values, finite); bad != values.end())
    throw InputError("amplitude {} would be ({}, {}); it must be finite", first + (bad - values.begin()), bad->real(),
                     bad->imag());
  if (values.size() == bit(target.qubits())) target.overwrite([](void* /*data*/) {});
  write(workspace, target, by_number(workspace, target), first, values);
}

void read_own(Workspace& workspace, Register& source, std::uint64_t first, std::span<Amplitude> values) {
  read(workspace, source, own_by_address(workspace, source), first, values);
}

void write_own(Workspace& workspace, Register& target, std::uint64_t first, std::span<const Amplitude> values) {
  write(workspace, target, own_by_address(workspace, target), first, values);
}

std::vector<Amplitude> read_diagonal(Workspace& workspace, Register& rho, QubitSet x) {
  const int qubits = rho.qubits() / 2;
  const Layout& layout = rho.layout();
  const BitMap diagonal = workspace.bit_map(Buffer::map, addresses_of(layout, first_qubits(qubits), qubits));
  return read_everywhere(workspace, rho, {diagonal, layout.address(x)}, 0, bit(qubits));
}

void fill_normal(Register& psi, std::uint64_t seed) {
  const std::int64_t piece = std::min<std::int64_t>(psi.local_size(), bit(31));
  psi.overwrite([&]<class Real>(Complex<Real>* data) {
    for (std::int64_t first = 0; first < psi.local_size(); first += piece)
      for_each_index("tessera::quantum::fill_normal", psi.space(), (piece - 1) / lane_count + 1,
                     NormalAmplitudes<Real>{{data + first, static_cast<std::uint64_t>(piece)},
                                            psi.first_address() + first,
                                            {.seed = seed, .purpose = for_amplitudes}});
  });
}

void trace_out(Workspace& workspace, Register& whole, bool pure, QubitSet kept, Register& rho) {
  const int qubits = pure ? whole.qubits() : whole.qubits() / 2;
  // A term of a pure state has two amplitudes, which one rank must hold.
  Register& source = pure && count(kept) > whole.layout().local_qubits ? replicate(workspace, whole) : whole;
  if (pure) source.make_local(kept);
  const Layout& layout = source.layout();
  QubitSet traced = first_qubits(qubits) & ~kept;
  if (pure) traced &= layout.qubits_at(first_qubits(layout.local_qubits));

  Images rows = addresses_of(layout, pure ? kept : kept | kept << qubits), columns(count(kept));
  columns.insert(columns.end(), rows.begin(), rows.begin() + count(kept));
  rows.resize(columns.size());
  Images terms = addresses_of(layout, traced, pure ? 0 : qubits);
  std::ranges::sort(terms);
  const BitMap row_address = workspace.bit_map(Buffer::map, rows);
  const BitMap column_address = workspace.bit_map(Buffer::second_map, columns);
  const BitMap traced_address = workspace.bit_map(Buffer::third_map, terms);
  rho.overwrite([](void* /*data*/) {});
  const Selection target = by_number(workspace, rho, Buffer::second_list);

  const std::uint64_t elements = std::min<std::uint64_t>(elements_at_once, rho.local_size());
  const int element_bits = std::countr_zero(elements);
  const int part_bits = std::clamp((on_gpu ? 19 : 14) - element_bits, 0, count(traced));
  auto* const totals = workspace.reserve<Value>(Buffer::table, elements);
  auto* const partials = part_bits > 0 ? workspace.reserve<Value>(Buffer::partials, elements << part_bits) : totals;
  for (std::uint64_t first = 0; first < bit(rho.qubits()); first += elements) {
    const bool own = first - rho.first_address() < static_cast<std::uint64_t>(rho.local_size());
    if (!own && source.owners().size() == 1) continue;
    source.with_amplitudes([&]<class Real>(Complex<Real>* data) {
      for_each_index(
          "tessera::quantum::partial_trace", source.space(), elements << part_bits,
          PartialTrace<Real>{amplitudes_at(data, source), source.first_address(), pure, row_address, column_address,
                             traced_address, first, bit(count(traced) - part_bits), element_bits, part_bits, partials});
    });
    if (part_bits > 0) workspace.add_parts(&partials->re, 1, bit(part_bits), 2 * elements, &totals->re, 2 * elements);
    workspace.add_ranks(source.owners(), &totals->re, 2 * elements);
    if (own) transfer(rho, target, first, elements, totals, true);
  }
}

double sandwich(Workspace& workspace, Register& rho, Register& psi) {
  Register& replica = replicate(workspace, psi);
  auto* const vector = static_cast<Value*>(replica.with_amplitudes([](void* data) { return data; }));
  Images numbers;
  for (int k = 0; k < rho.qubits(); ++k) numbers.push_back(rho.layout().qubits_at(bit(k)));
  const BitMap number = workspace.bit_map(Buffer::map, numbers);
  const double own = rho.with_amplitudes([&]<class Real>(Complex<Real>* data) {
    const Sandwich<Real> term{amplitudes_at(data, rho), rho.first_address(), number, amplitudes_at(vector, replica),
                              psi.qubits()};
    return workspace.summer().sum<1>("tessera::quantum::fidelity", rho.local_size(), term)[0];
  });
  return sum_over_ranks(rho.owners(), own);
}

}  // namespace tessera::quantum::detail
