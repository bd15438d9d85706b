#include <tessera/core/runtime.hpp>
#include <tessera/kernels/quantum/engine/whole_passes.hpp>
#include <tessera/quantum/bit_map_table.hpp>
#include <tessera/quantum/engine/amplitudes.hpp>

#include <algorithm>
#include <cstring>

namespace tessera::quantum::engine {
namespace {

template <class Kernel>
void for_each(const std::string& label, const Execution& space, std::int64_t count, const Kernel& kernel) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>(space, 0, count), kernel);
}

template <class Real>
Aligned<Complex<Real>>* aligned(Complex<Real>* data) {
  return reinterpret_cast<Aligned<Complex<Real>>*>(data);
}

template <class T>
void append(std::vector<std::byte>& bytes, const T& value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&*(bytes.end() - sizeof value), &value, sizeof value);
}

void append_bit_map(std::vector<std::byte>& bytes, std::span<const std::uint64_t> images) {
  const std::vector<std::uint64_t> table = detail::bit_map_table(images);
  const auto added = std::as_bytes(std::span(table));
  bytes.insert(bytes.end(), added.begin(), added.end());
}

detail::BitMap bit_map_at(const std::byte* table) { return {reinterpret_cast<const std::uint64_t*>(table)}; }

template <class Real>
void multiply_diagonal(Amplitudes& amplitudes, Complex<Real>* state, const Gate::Table& table, Subspace controlled) {
  const int local = amplitudes.local_bits();
  std::vector<std::uint64_t> images(local + std::countr_zero<unsigned>(amplitudes.owners().size()));
  for (int k = 0; k < std::ssize(table.targets); ++k) images[table.targets[k]] = bit(k);
  std::vector<std::byte> bytes;
  append_bit_map(bytes, images);
  const std::size_t entries_at = bytes.size();
  for (const Amplitude entry : table.entries) append(bytes, rounded<Real>(entry));
  const std::byte* const sent = amplitudes.upload(std::move(bytes));
  for_each("tessera::quantum::diagonal", amplitudes.space(), bit(local - count(controlled.mask)),
           DiagonalProduct<Real>{state, controlled, amplitudes.owners().rank() * bit(local), bit_map_at(sent),
                                 reinterpret_cast<const Complex<Real>*>(sent + entries_at)});
}

template <class Real>
void multiply_dense(Amplitudes& amplitudes, Complex<Real>* state, const Gate::Table& table, Subspace first_row) {
  using Kernel = DenseProduct<Real>;
  const int rows = 1 << table.targets.size();
  std::vector<std::byte> bytes;
  for (int row = 0; row < rows; ++row) {
    std::uint64_t offset = 0;
    for (const int k : Members(row)) offset |= bit(table.targets[k]);
    append(bytes, offset);
    first_row.mask |= offset;
  }
  for (int k = 0; k < rows * rows; ++k) append(bytes, rounded<Real>(table.entries[k % rows * rows + k / rows]));
  for (int k = 0; k < Kernel::rows_at_once; ++k) append(bytes, Complex<Real>{});
  const std::byte* const sent = amplitudes.upload(std::move(bytes));

  constexpr int team_size = on_gpu ? 256 : 1, scratch_vectors = (on_gpu ? 1 << 14 : 1 << 15) / sizeof(Wide<Real>) / 2;
  const std::int64_t columns = bit(amplitudes.local_bits() - count(first_row.mask));
  const std::int64_t vectors = std::max<std::int64_t>(1, columns / Kernel::lanes);
  const int team_vectors = static_cast<int>(std::clamp<std::int64_t>(scratch_vectors / rows, 1, vectors));
  const Kernel kernel{state,
                      first_row,
                      columns,
                      rows,
                      team_vectors,
                      reinterpret_cast<const std::uint64_t*>(sent),
                      reinterpret_cast<const Complex<Real>*>(sent + rows * sizeof(std::uint64_t))};
  Kokkos::TeamPolicy<Execution> policy(amplitudes.space(), static_cast<int>(vectors / team_vectors), team_size);
  policy.set_scratch_size(Kernel::scratch_level, Kokkos::PerTeam(kernel.scratch_bytes()));
  Kokkos::parallel_for("tessera::quantum::dense", policy, kernel);
}

}  // namespace

Amplitudes::Amplitudes(const Execution& space, const Communicator& owners, Precision precision, int local_bits,
                       int stored_bits)
    : space_(space),
      owners_(owners),
      precision_(precision),
      local_bits_(local_bits),
      exchange_(owners),
      storage_(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "tessera::quantum::amplitudes"),
               amplitude_bytes(precision) << stored_bits) {
  prefer_huge_pages(storage_.data(), storage_.size());
  // Linux counts memory as free until it is written, and would promise it to the next state too.
  constexpr std::size_t worth_claiming = 1 << 26;
  if (!on_gpu && storage_.size() >= worth_claiming)
    for_each("tessera::quantum::first_touch", space_, static_cast<std::int64_t>(storage_.size() / TouchPages::page),
             TouchPages{storage_.data()});
}

const std::byte* Amplitudes::upload(std::vector<std::byte> bytes) {
  constexpr std::size_t most_in_flight = 1 << 24, least_room = 1 << 16;
  if (!on_gpu || bytes_in_flight_ > most_in_flight) {
    space_.fence("tessera::quantum::upload");
    in_flight_.clear();
    bytes_in_flight_ = 0;
  }
  const std::vector<std::byte>& kept = in_flight_.emplace_back(std::move(bytes));
  bytes_in_flight_ += kept.capacity();
  if (!on_gpu) return kept.data();
  if (uploaded_.size() < kept.size()) {
    uploaded_ = {};
    uploaded_ = decltype(uploaded_)(Kokkos::view_alloc(space_, Kokkos::WithoutInitializing, "tessera::quantum::upload"),
                                    std::max(least_room, std::bit_ceil(kept.size())));
  }
  Kokkos::deep_copy(space_, decltype(uploaded_)(uploaded_.data(), kept.size()),
                    Kokkos::View<const std::byte*, Kokkos::HostSpace>(kept.data(), kept.size()));
  return uploaded_.data();
}

void Amplitudes::set_first(double value) {
  typed([&]<class Real>(Complex<Real>* state) {
    for_each("tessera::quantum::set_first", space_, 1, Fill<Real>{state, 0, static_cast<Real>(value)});
  });
}

void Amplitudes::clear(std::uint64_t any_of) {
  if (any_of == 0) return;
  typed([&]<class Real>(Complex<Real>* state) {
    for_each("tessera::quantum::clear", space_, bit(local_bits_), Fill<Real>{state, any_of, 0});
  });
}

void Amplitudes::copy_from(const Amplitudes& other) {
  if (other.space_ != space_) other.space_.fence("tessera::quantum::copy");
  typed([&]<class Real>(Complex<Real>* state) {
    for_each("tessera::quantum::copy", space_, bit(local_bits_),
             CopySubspace<Real>{aligned(state), aligned(static_cast<Complex<Real>*>(other.data())), {}, 0, true});
  });
}

void Amplitudes::multiply(const Gate::Table& table, std::uint64_t controls, std::uint64_t control_values) {
  if ((owners_.rank() & controls >> local_bits_) != control_values >> local_bits_) return;
  const Subspace controlled{controls & first_qubits(local_bits_), control_values & first_qubits(local_bits_)};
  typed([&](auto* state) {
    if (table.diagonal) return multiply_diagonal(*this, state, table, controlled);
    multiply_dense(*this, state, table, controlled);
  });
}

void Amplitudes::permute(const std::vector<int>& destination) {
  // A rotation of a cycle is two reflections, and each of those can be done in place.
  BitPairs reflections[2];
  std::uint64_t seen = 0;
  for (int start = 0; start < std::ssize(destination); ++start) {
    std::vector<int> cycle;
    for (int at = start; !contains(seen, at); at = destination[at]) {
      seen |= bit(at);
      cycle.push_back(at);
    }
    const int length = static_cast<int>(cycle.size());
    for (int axis = 0; axis < 2; ++axis)
      for (int i = 0; i < length; ++i)
        if (const int j = (axis - i + length) % length; i < j) reflections[axis].emplace_back(cycle[i], cycle[j]);
  }
  for (const BitPairs& pairs : reflections)
    if (!pairs.empty()) swap_bits(pairs, static_cast<int>(destination.size()));
}

void Amplitudes::swap_bits(const BitPairs& pairs, int bits) {
  std::vector<int> partner(bits);
  for (int i = 0; i < bits; ++i) partner[i] = i;
  for (const auto& [a, b] : pairs) std::swap(partner[a], partner[b]);
  // Neighbouring threads cover the low bits and their partners, so that both ends of the swaps fill cache lines.
  std::uint64_t fastest = 0;
  for (int i = 0; i < std::min(bits, 4); ++i) fastest |= bit(i) | bit(partner[i]);
  std::vector<std::uint64_t> first, second;
  for (const std::uint64_t group : {fastest, first_qubits(bits) & ~fastest}) {
    for (const int i : Members(group)) {
      first.push_back(bit(i));
      second.push_back(bit(partner[i]));
    }
  }
  std::vector<std::byte> bytes;
  append_bit_map(bytes, first);
  const std::size_t second_at = bytes.size();
  append_bit_map(bytes, second);
  const std::byte* const sent = upload(std::move(bytes));
  typed([&]<class Real>(Complex<Real>* state) {
    for_each("tessera::quantum::permute", space_, bit(bits),
             SwapPairs<Real>{aligned(state), bit_map_at(sent), bit_map_at(sent + second_at)});
  });
}

void Amplitudes::swap_between_ranks(const BitPairs& pairs) {
  constexpr std::int64_t batch_bytes = on_gpu ? 1 << 25 : 1 << 22;
  const std::size_t item_bytes = amplitude_bytes(precision_);
  const std::int64_t part = bit(local_bits_ - static_cast<int>(pairs.size()));
  const std::int64_t batch = std::min<std::int64_t>(part, batch_bytes / item_bytes);
  // With each rank that differs in these bits, trade the part whose local bits spell that rank.
  for (std::uint64_t difference = 1; difference < bit(static_cast<int>(pairs.size())); ++difference) {
    int peer = owners_.rank();
    for (const int k : Members(difference)) peer ^= 1 << pairs[k].first;
    Subspace traded{};
    for (const auto& [of_rank, local] : pairs) {
      traded.mask |= bit(local);
      traded.values |= contains(peer, of_rank) ? bit(local) : 0;
    }
    Exchange::Counts counts{std::vector<int>(owners_.size()), std::vector<int>(owners_.size())};
    counts.send[peer] = counts.receive[peer] = static_cast<int>(batch);
    exchange_.reserve(space_, counts, item_bytes);
    typed([&]<class Real>(Complex<Real>* state) {
      const auto copy = [&](const char* label, void* buffer, std::int64_t first, bool into_state) {
        for_each(label, space_, batch,
                 CopySubspace<Real>{aligned(state), aligned(static_cast<Complex<Real>*>(buffer)), traded, first,
                                    into_state});
      };
      for (std::int64_t first = 0; first < part; first += batch) {
        copy("tessera::quantum::pack", exchange_.outbox(), first, false);
        exchange_.start(space_, counts, item_bytes);
        exchange_.finish();
        copy("tessera::quantum::unpack", exchange_.inbox(), first, true);
      }
    });
  }
}

}  // namespace tessera::quantum::engine
