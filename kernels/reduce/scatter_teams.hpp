// Scatter-add on a GPU. Adjacent threads take the components of one item, so that their atomics share a memory sector.
// An update goes to the nearest place that holds its key: a register, the team's scratch memory, or global memory.
#pragma once

#include <tessera/kernels/reduce/scatter.hpp>
#include <tessera/kernels/reduce/team.hpp>

namespace tessera::detail {

/// A load that lets the caches forget the address first, and so keep the bins.
template <class T>
TESSERA_INLINE T load_once(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldcs(address);
#else
  return *address;
#endif
}

/// An atomic addition in global memory that asks the L2 cache to forget the address last, after the input.
template <class T>
TESSERA_INLINE void add_and_keep(T* target, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  std::uint64_t policy;
  asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
#define TESSERA_ADD(type, constraint)                                 \
  asm volatile("red.global.add.L2::cache_hint." type " [%0], %1, %2;" \
               :                                                      \
               : "l"(target), constraint(value), "l"(policy)          \
               : "memory")
  if constexpr (std::is_same_v<T, double>) {
    TESSERA_ADD("f64", "d");
  } else if constexpr (std::is_same_v<T, float>) {
    TESSERA_ADD("f32", "f");
  } else if constexpr (sizeof(T) == 8) {
    TESSERA_ADD("u64", "l");
  } else {
    TESSERA_ADD("u32", "r");
  }
#undef TESSERA_ADD
#else
  Atomic::add(*target, value);
#endif
}

/// Kokkos' atomics do not know that an address is in scratch memory, and test for it on every call.
template <class T>
TESSERA_INLINE void add_in_scratch(T* target, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) {
    __builtin_assume(__isShared(target));
    atomicAdd(target, value);
    return;
  }
#endif
  TeamAccess::add(*target, value);
}

/// Calls `body(thread)` for the team's first `threads` threads. On a CPU its one thread stands for them all.
template <class Body>
TESSERA_INLINE void as_threads(const Team& team, int threads, const Body& body) {
  if constexpr (on_gpu) {
    if (team.team_rank() < threads) body(team.team_rank());
  } else {
    share_out(team, threads, body);
  }
}

/// Bins in a team's scratch memory. A line belongs to the first key that asks for it, so the cache holds all of a few
/// bins, a share of many, and most of those that are popular among the team's items.
template <class Key, class Value>
class BinCache {
  using Scalar = ScalarOf<Value>;
  static constexpr int width = component_count<Value>;
  static constexpr Key unclaimed = static_cast<Key>(-1);

 public:
  /// Kokkos grants a team 48 KiB on a GPU and 32 KiB on a CPU, of which it takes some for itself.
  static constexpr int max_lines = (on_gpu ? 40 : 24) * 1024 / (sizeof(Value) + sizeof(Key));
  TESSERA_INLINE static int bytes(int lines, int copies) {
    return sum_count(lines, copies) * sizeof(Scalar) + lines * sizeof(Key);
  }

  /// There are `max_lines` lines, or one for each bin. A line has a power of two of copies, to spread contention.
  TESSERA_INLINE BinCache(const Team& team, int lines, int copies)
      : lines_(lines),
        copies_(copies),
        sums_(static_cast<Scalar*>(team.team_shmem().get_shmem(bytes(lines, copies)))),
        owners_(reinterpret_cast<Key*>(sums_ + sum_count(lines, copies))) {
    share_out(team, lines * copies * width, [&](int i) { sums_[i] = 0; });
    share_out(team, lines, [&](int line) { owners_[line] = unclaimed; });
    team.team_barrier();
  }

  /// False if the line belongs to another key.
  TESSERA_INLINE bool try_add(Key key, int group, int component, Scalar value) const {
    const int line = static_cast<int>(static_cast<std::make_unsigned_t<Key>>(key) % max_lines);
    Key owner = *static_cast<volatile Key*>(owners_ + line);
    if (owner == unclaimed) owner = Kokkos::atomic_compare_exchange(owners_ + line, unclaimed, key);
    if (owner != key && owner != unclaimed) return false;
    add_in_scratch(sums_ + (line * copies_ + (group & (copies_ - 1))) * width + component, value);
    return true;
  }

  /// Calls `emit(key, component, sum)` for all that the team has added.
  template <class Emit>
  TESSERA_INLINE void drain(const Team& team, const Emit& emit) const {
    team.team_barrier();
    share_out(team, lines_ * width, [&](int i) {
      const int line = i / width, component = i % width;
      if (owners_[line] == unclaimed) return;
      Scalar total = 0;
      for (int copy = 0; copy < copies_; ++copy) total += sums_[(line * copies_ + copy) * width + component];
      emit(owners_[line], component, total);
    });
  }

 private:
  /// Even, so that 64-bit keys are aligned after 32-bit sums.
  TESSERA_INLINE static int sum_count(int lines, int copies) { return (lines * copies * width + 1) / 2 * 2; }

  int lines_, copies_;
  Scalar* sums_;
  Key* owners_;
};

/// Whole warps, and whole groups of 3 and of 6 components.
inline constexpr int scatter_team_size = 384;
/// Teams on a multiprocessor: fewer cannot hide the latency of scratch atomics, and more would spill their batches.
inline constexpr int scatter_teams_at_once = 3;
/// The items that a thread loads before it adds any, since no load can pass an atomic. One more would spill
/// registers, and those stores compete with the atomics for the L2 cache.
inline constexpr int scatter_batch = 7;

struct TeamScatterShape {
  int items_per_team;
  int cache_lines, cache_copies;
  /// A thread's batch is spread over the team's tile, which loads faster, or adjacent, which finds shorter runs.
  bool spread;
};

template <class Key, class Value>
struct TeamScatter {
  using Scalar = ScalarOf<Value>;
  using Cache = BinCache<Key, Value>;
  static constexpr int width = component_count<Value>;
  static_assert(width <= scatter_team_size, "a value has more components than a team has threads");
  static constexpr int groups = scatter_team_size / width, tile = groups * scatter_batch;

  KeyedItems<Key, Value> items;
  BinCopies<Scalar> copies;
  TeamScatterShape shape;

  TESSERA_INLINE void operator()(const Team& team) const {
    const Cache cache(team, shape.cache_lines, shape.cache_copies);
    Scalar* const bins = copies[team.league_rank() % copies.count];
    const auto add_to_bin = [&](Key key, int component, Scalar sum) {
      add_and_keep(bins + static_cast<std::int64_t>(key) * width + component, sum);
    };
    as_threads(team, groups * width, [&](int thread) {
      const int group = thread / width, component = thread % width;
      const auto flush = [&](const KeyRun<Key, Scalar>& run) {
        if (!items.admit(run.key)) return;
        if (!cache.try_add(run.key, group, component, run.sum)) add_to_bin(run.key, component, run.sum);
      };
      if (shape.spread) return for_each_run<groups>(team.league_rank(), group, component, flush);
      for_each_run<1>(team.league_rank(), group * scatter_batch, component, flush);
    });
    cache.drain(team, add_to_bin);
  }

 private:
  /// Takes a batch of items `Step` apart from each of the team's tiles, beginning with item `first` of the tile.
  template <int Step, class Flush>
  TESSERA_INLINE void for_each_run(std::int64_t team, int first, int component, const Flush& flush) const {
    const std::int64_t start = team * shape.items_per_team;
    int left = static_cast<int>(Kokkos::min(std::int64_t{shape.items_per_team}, items.count - start)) - first;
    if (left <= 0) return;
    const Key* keys = items.keys + start + first;
    const Scalar* values = components(items.values + start + first) + component;

    KeyRun<Key, Scalar> run{load_once(keys), 0};
    TESSERA_NO_UNROLL
    for (; left > (scatter_batch - 1) * Step; left -= tile, keys += tile, values += tile * width) {
      Key batch_keys[scatter_batch];
      Scalar batch_values[scatter_batch];
      TESSERA_UNROLL
      for (int j = 0; j < scatter_batch; ++j) {
        batch_keys[j] = load_once(keys + j * Step);
        batch_values[j] = load_once(values + j * Step * width);
      }
      TESSERA_UNROLL
      for (int j = 0; j < scatter_batch; ++j) run.add(batch_keys[j], batch_values[j], flush);
    }
    TESSERA_NO_UNROLL
    for (int i = 0; i < left; i += Step) run.add(keys[i], values[i * width], flush);
    flush(run);
  }
};

}  // namespace tessera::detail
