#pragma once

#include <tessera/core/execution.hpp>
#include <tessera/core/scatter_plan.hpp>
#include <tessera/kernels/reduce/scatter_cores.hpp>
#include <tessera/kernels/reduce/scatter_teams.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace tessera {

/// Adds values to the bins that their keys name, by a strategy chosen from the back end and the sizes. It keeps its
/// workspace from call to call, and serves one host thread at a time.
class Scatterer {
 public:
  explicit Scatterer(const Execution& execution);

  /// `bins(keys(i)) += values(i)` for all i, on this rank, and waits for it. The Views are contiguous and of rank 1.
  /// Keys are integers, and values are numbers, Vecs or SymMatrices; all with components of 32 or 64 bits.
  /// If a key names no bin, the other items are added and InputError is thrown.
  template <class Keys, class Values, class Bins>
  void add(const std::string& label, const Keys& keys, const Values& values, const Bins& bins) {
    using Key = Keys::non_const_value_type;
    using Value = Values::non_const_value_type;
    static_assert(std::is_integral_v<Key> && is_word<Key>, "keys must be integers of 32 or 64 bits");
    static_assert(is_word<ScalarOf<Value>>, "the components of values must be numbers of 32 or 64 bits");
    static_assert(std::is_same_v<typename Bins::value_type, Value>, "bins must be writable, and of the values' type");
    require_array(label, "keys", keys);
    require_array(label, "values", values);
    require_array(label, "bins", bins);
    require_key_for_each_value(label, keys.size(), values.size());
    if (keys.size() == 0) return;

    // The largest unsigned key marks an unused line of a BinCache.
    const auto bin_count = std::min<std::uint64_t>(bins.size(), std::numeric_limits<std::make_unsigned_t<Key>>::max());
    const detail::KeyedItems<Key, Value> items{keys.data(), values.data(), static_cast<std::int64_t>(keys.size()),
                                               bin_count, saw_bad_key_.data()};
    saw_bad_key_() = 0;
    if constexpr (on_gpu) {
      add_on_teams(label, items, bins.data());
    } else {
      add_on_cores(label, items, bins.data());
    }
    execution_.fence("tessera::reduce::await_scatter");
    if (saw_bad_key_() != 0) refuse_first_bad_key(label, items);
  }

 private:
  template <class T>
  static constexpr bool is_word = std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

  template <class Key, class Value>
  static detail::ScatterSizes sizes_of(const detail::KeyedItems<Key, Value>& items) {
    return {items.count, static_cast<std::int64_t>(items.bin_count), component_count<Value>, sizeof(ScalarOf<Value>)};
  }

  template <class Key, class Value>
  void add_on_teams(const std::string& label, const detail::KeyedItems<Key, Value>& items, Value* bins) {
    using Kernel = detail::TeamScatter<Key, Value>;
    const auto plan = detail::plan_team_scatter(sizes_of(items), Kernel::Cache::max_lines, processors_);
    using Bounds = Kokkos::LaunchBounds<detail::scatter_team_size, detail::scatter_teams_at_once>;
    Kokkos::TeamPolicy<Execution, Bounds> policy(execution_, plan.teams, detail::scatter_team_size);
    policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::Cache::bytes(plan.shape.cache_lines, plan.shape.cache_copies)));
    through_copies(plan.copies, items.bin_count, bins,
                   [&](const auto& copies) { Kokkos::parallel_for(label, policy, Kernel{items, copies, plan.shape}); });
  }

  template <class Key, class Value>
  void add_on_cores(const std::string& label, const detail::KeyedItems<Key, Value>& items, Value* bins) {
    const auto plan = detail::plan_core_scatter(sizes_of(items), processors_);
    if (plan.mailbox_capacity > 0) return add_by_mail(label, items, bins, plan.mailbox_capacity);
    through_copies(plan.copies, items.bin_count, bins, [&](const auto& copies) {
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution>(execution_, 0, copies.count),
                           detail::PrivateScatter<Key, Value>{items, copies});
    });
  }

  template <class Key, class Value>
  void add_by_mail(const std::string& label, const detail::KeyedItems<Key, Value>& items, Value* bins, int capacity) {
    using Kernel = detail::MailScatter<Key, Value>;
    const int cores = processors_;
    std::vector<int> filled(cores * Kernel::filled_stride(cores));
    std::vector<std::int64_t> consumed(cores);
    auto* const mail = reserve<typename Kernel::Run>(mail_, std::int64_t{capacity} * cores * cores);
    const Kernel kernel{items, bins, cores, capacity, mail, filled.data(), consumed.data()};
    for (std::int64_t remaining = items.count; remaining > 0;) {
      Kokkos::parallel_reduce(label, Kokkos::RangePolicy<Execution, typename Kernel::Post>(execution_, 0, cores),
                              kernel, remaining);
      Kokkos::parallel_for("tessera::reduce::deliver_runs",
                           Kokkos::RangePolicy<Execution, typename Kernel::Deliver>(execution_, 0, cores), kernel);
    }
  }

  /// Lets `scatter(copies)` add to the copies that `layout` describes, and moves what it added to the bins.
  template <class Value, class Scatter>
  void through_copies(const detail::CopyLayout& layout, std::int64_t bin_count, Value* bins, const Scatter& scatter) {
    using Copies = detail::BinCopies<ScalarOf<Value>>;
    if (layout.count == 0) return scatter(Copies{components(bins), 1, 0});
    const Copies copies{reserve<ScalarOf<Value>>(copies_, layout.count * layout.stride), layout.count, layout.stride};
    scatter(copies);
    Kokkos::parallel_for("tessera::reduce::drain_copies", Range(execution_, 0, bin_count * component_count<Value>),
                         detail::DrainCopies<Value>{copies, bins});
  }

  template <class Key, class Value>
  void refuse_first_bad_key(const std::string& label, const detail::KeyedItems<Key, Value>& items) const {
    std::int64_t index = 0;
    Kokkos::parallel_reduce("tessera::reduce::find_bad_key", Range(execution_, 0, items.count),
                            detail::FindBadKey<Key, Value>{items}, Kokkos::Min<std::int64_t>(index));
    Key key = 0;
    Kokkos::deep_copy(key, Kokkos::View<const Key, Memory>(items.keys + index));
    refuse_key(label, index, std::to_string(key), items.bin_count);
  }

  template <class View>
  static void require_array(const std::string& label, const char* name, const View& view) {
    static_assert(View::rank() == 1, "keys, values and bins must be Views of rank 1");
    static_assert(Kokkos::SpaceAccessibility<Execution, typename View::memory_space>::accessible,
                  "keys, values and bins must be in memory that kernels can reach");
    if (view.size() > 1) require_unit_stride(label, name, view.stride(0));
  }
  static void require_unit_stride(const std::string& label, const char* name, std::size_t stride);
  static void require_key_for_each_value(const std::string& label, std::size_t keys, std::size_t values);
  static void refuse_key(const std::string& label, std::int64_t index, const std::string& key, std::uint64_t bins);

  using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
  using Buffer = Kokkos::View<char*, Memory>;
  template <class T>
  T* reserve(Buffer& buffer, std::int64_t count) const {
    return static_cast<T*>(reserve_bytes(buffer, count * sizeof(T)));
  }
  /// A buffer that grows is filled with zeros.
  void* reserve_bytes(Buffer& buffer, std::size_t bytes) const;

  Execution execution_;
  int processors_;
  Buffer copies_;  // zero between calls
  Buffer mail_;
  Kokkos::View<int, PinnedMemory> saw_bad_key_;
};

}  // namespace tessera
