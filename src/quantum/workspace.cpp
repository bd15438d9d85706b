#include <tessera/core/rank_sum.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/quantum/bit_map_table.hpp>
#include <tessera/quantum/workspace.hpp>

namespace tessera::quantum::detail {
namespace {

using DeviceBytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;
using HostBytes = Kokkos::View<char*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

struct AddParts {
  const double* partials;
  std::int64_t stride, part_stride;
  int parts;
  double* totals;

  TESSERA_INLINE void operator()(const tessera::detail::Team& team) const {
    const double* const first = partials + team.league_rank() * stride;
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, parts), [&](int part, double& sum) { sum += first[part * part_stride]; }, total);
    if (team.team_rank() == 0) totals[team.league_rank()] = total;
  }
};

}  // namespace

BitMap Workspace::bit_map(Buffer buffer, std::span<const std::uint64_t> images) {
  return {upload<std::uint64_t>(buffer, bit_map_table(images))};
}

void Workspace::add_parts(const double* partials, std::int64_t stride, int parts, std::int64_t part_stride,
                          double* totals, std::int64_t count) const {
  const int team_size = on_gpu ? std::clamp<int>(std::bit_floor<unsigned>(parts / 4), warp_size, 512) : 1;
  Kokkos::parallel_for("tessera::quantum::add_parts", Kokkos::TeamPolicy<Execution>(space_, count, team_size),
                       AddParts{partials, stride, part_stride, parts, totals});
}

void Workspace::add_ranks(const Communicator& owners, double* values, std::size_t count) const {
  constexpr std::size_t most_staged = 1 << 22;
  for (std::size_t done = 0; done < count && owners.size() > 1; done += most_staged)
    sum_over_ranks(space_, owners, Kokkos::View<double*, Memory>(values + done, std::min(most_staged, count - done)));
}

Summer& Workspace::summer() { return summer_ ? *summer_ : summer_.emplace(space_, Communicator()); }

Register& Workspace::replica(std::span<const Amplitude> values) {
  const int qubits = std::countr_zero(values.size());
  Register& replica = replica_ && replica_->qubits() == qubits
                          ? *replica_
                          : replica_.emplace(space_, Communicator(), qubits, StateOptions{});
  replica.overwrite([&](auto* data) { to_device(data, values.data(), values.size_bytes()); });
  return replica;
}

void* Workspace::reserve_bytes(Buffer buffer, std::size_t bytes) {
  auto& view = buffers_[static_cast<int>(buffer)];
  if (bytes > view.size()) {
    view = {};
    require_memory(bytes, "reading a quantum state");
    view = Kokkos::View<char*, Memory>(
        Kokkos::view_alloc(space_, Kokkos::WithoutInitializing, "tessera::quantum::workspace"), bytes);
  }
  return view.data();
}

// Kernels on a CPU have ended when their launch returns, and Kokkos' copies cost more than a small state's gates.
void Workspace::clear(void* device, std::size_t bytes) const {
  if constexpr (on_gpu) {
    Kokkos::deep_copy(space_, DeviceBytes(static_cast<char*>(device), bytes), 0);
  } else {
    std::fill_n(static_cast<char*>(device), bytes, 0);
  }
}

void Workspace::to_device(void* device, const void* host, std::size_t bytes) const {
  if constexpr (on_gpu) {
    // CUDA has staged pageable memory by the time that this returns.
    Kokkos::deep_copy(space_, DeviceBytes(static_cast<char*>(device), bytes),
                      HostBytes::const_type(static_cast<const char*>(host), bytes));
  } else {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(device));
  }
}

void Workspace::to_host(void* host, const void* device, std::size_t bytes) const {
  if constexpr (on_gpu) {
    Kokkos::deep_copy(space_, HostBytes(static_cast<char*>(host), bytes),
                      DeviceBytes::const_type(static_cast<const char*>(device), bytes));
    space_.fence("tessera::quantum::await_results");
  } else {
    std::copy_n(static_cast<const char*>(device), bytes, static_cast<char*>(host));
  }
}

}  // namespace tessera::quantum::detail
