// What the drivers of a scatter-add share: its input, runs of equal keys, and copies of the bins.
#pragma once

#include <tessera/kernels/reduce/accumulate.hpp>

#include <cstdint>

namespace tessera::detail {

template <class Key, class Value>
struct KeyedItems {
  const Key* keys;
  const Value* values;
  std::int64_t count;
  std::uint64_t bin_count;
  int* saw_bad_key;

  /// A negative key converts to more than any number of bins.
  TESSERA_INLINE bool names_bin(Key key) const { return static_cast<std::uint64_t>(key) < bin_count; }
  /// Every key passes through here before it becomes an address.
  TESSERA_INLINE bool admit(Key key) const {
    if (names_bin(key)) [[likely]] {
      return true;
    }
    *static_cast<volatile int*>(saw_bad_key) = 1;
    return false;
  }
};

/// Finds the first item whose key names no bin, in a reduction to the minimum.
template <class Key, class Value>
struct FindBadKey {
  KeyedItems<Key, Value> items;

  TESSERA_INLINE void operator()(std::int64_t i, std::int64_t& first) const {
    if (i < first && !items.names_bin(items.keys[i])) first = i;
  }
};

/// The sum of successive values with one key, which then costs one update of its bin.
template <class Key, class Sum>
struct KeyRun {
  Key key;
  Sum sum;

  /// Calls `flush(run)` first if the key ends the run.
  template <class Flush>
  TESSERA_INLINE void add(Key next_key, const Sum& value, const Flush& flush) {
    if (next_key == key) return apply<Exclusive>(sum, value);
    flush(*this);
    *this = {next_key, value};
  }
};

/// Copies of the bins, among which threads spread their updates; or, as one copy, the bins themselves.
template <class Scalar>
struct BinCopies {
  Scalar* data;
  int count;
  int stride;  // copies are small enough to stay in a cache, and a GPU thread has no register to spare

  TESSERA_INLINE Scalar* operator[](int copy) const { return data + copy * stride; }
};

/// Moves component i of all copies to the bins, and so leaves the copies zero for the next scatter.
template <class Value>
struct DrainCopies {
  using Scalar = ScalarOf<Value>;
  BinCopies<Scalar> copies;
  Value* bins;

  TESSERA_INLINE void operator()(std::int64_t i) const {
    Scalar total = components(bins)[i];
    // Two loops, since no load could pass the store before it.
    for (int copy = 0; copy < copies.count; ++copy) fold<Exclusive>(total, copies[copy][i]);
    for (int copy = 0; copy < copies.count; ++copy) copies[copy][i] = 0;
    components(bins)[i] = total;
  }
};

}  // namespace tessera::detail
