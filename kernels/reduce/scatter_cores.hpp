// Scatter-add on a CPU, where an atomic addition costs as much as dozens of plain ones. Each core takes one stretch of
// the items, and no two cores ever write to the same bin.
#pragma once

#include <tessera/kernels/reduce/scatter.hpp>

#include <Kokkos_MinMax.hpp>

namespace tessera::detail {

TESSERA_INLINE std::int64_t stretch_start(std::int64_t count, int cores, int core) {
  return Kokkos::min((count + cores - 1) / cores * core, count);
}

/// For bins that fit a core's cache: each core adds to a copy of its own.
template <class Key, class Value>
struct PrivateScatter {
  KeyedItems<Key, Value> items;
  BinCopies<ScalarOf<Value>> copies;

  TESSERA_INLINE void operator()(int core) const {
    const auto input = items;  // which no store to a bin can alias
    auto* const bins = reinterpret_cast<Value*>(copies[core]);
    const std::int64_t end = stretch_start(input.count, copies.count, core + 1);
    for (std::int64_t i = stretch_start(input.count, copies.count, core); i < end; ++i) {
      const Value value = input.values[i];
      if (const Key key = input.keys[i]; input.admit(key)) apply<Exclusive>(bins[key], value);
    }
  }
};

/// For more bins: each core owns a share of them. In each round all cores post runs to the owners until one of their
/// mailboxes is full, and then all deliver what they were sent.
template <class Key, class Value>
struct MailScatter {
  using Run = KeyRun<Key, Value>;
  struct Post {};
  struct Deliver {};

  KeyedItems<Key, Value> items;
  Value* bins;
  int cores;
  int capacity;            // of a mailbox
  Run* mail;               // [sender][owner][capacity]
  int* filled;             // [sender][filled_stride(cores)]
  std::int64_t* consumed;  // [sender]; zero at first

  /// Keeps the counters of different senders two cache lines apart.
  TESSERA_INLINE static int filled_stride(int cores) { return cores + 32; }

  /// Adds the number of items that are left for later rounds to `remaining`.
  TESSERA_INLINE void operator()(Post /*tag*/, int sender, std::int64_t& remaining) const {
    const MailScatter local = *this;  // which no store to a mailbox can alias
    int* const lengths = filled + sender * filled_stride(cores);
    for (int owner = 0; owner < cores; ++owner) lengths[owner] = 0;
    const std::int64_t start = stretch_start(items.count, cores, sender);
    const std::int64_t end = stretch_start(items.count, cores, sender + 1);
    std::int64_t i = start + consumed[sender];
    if (i == end) return;

    bool has_room = true;
    const auto post = [&](const Run& run) {
      if (!local.items.admit(run.key)) return;
      const int owner = local.owner_of(run.key), place = lengths[owner]++;
      local.mailbox(sender, owner)[place] = run;
      has_room = place + 2 < local.capacity;  // one place is kept for the last run
    };
    Run run{items.keys[i], items.values[i]};
    for (++i; i < end && has_room; ++i) run.add(local.items.keys[i], local.items.values[i], post);
    post(run);
    consumed[sender] = i - start;
    remaining += end - i;
  }

  TESSERA_INLINE void operator()(Deliver /*tag*/, int owner) const {
    constexpr int ahead = 16;
    for (int sender = 0; sender < cores; ++sender) {
      const Run* const runs = mailbox(sender, owner);
      const int length = filled[sender * filled_stride(cores) + owner];
      for (int i = 0; i < length; ++i) {
        if (i + ahead < length) prefetch(bins + runs[i + ahead].key);
        const Run run = runs[i];
        fold<Exclusive>(bins[run.key], run.sum);
      }
    }
  }

 private:
  TESSERA_INLINE Run* mailbox(int sender, int owner) const {
    return mail + (static_cast<std::int64_t>(sender) * cores + owner) * capacity;
  }
  /// Blocks of 256 bins, dealt out by Fibonacci hashing so that any range of keys is shared evenly.
  TESSERA_INLINE int owner_of(Key key) const {
    const std::uint32_t fraction = static_cast<std::uint32_t>(key >> 8) * 0x9e3779b9U;
    return static_cast<int>(std::uint64_t{fraction} * cores >> 32);
  }
};

}  // namespace tessera::detail
