// A pass as the planner lays it out. It depends on which wires the nodes touch, and on none of their numbers.
#pragma once

#include <tessera/kernels/quantum/engine/program.hpp>
#include <tessera/quantum/qubits.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace tessera::quantum::engine {

/// An ordered list of wires.
class WireList {
 public:
  WireList() = default;
  explicit WireList(QubitSet set) {
    for (const int wire : Members(set)) push_back(wire);
  }

  int size() const { return size_; }
  std::uint8_t* begin() { return wires_.data(); }
  std::uint8_t* end() { return begin() + size_; }
  const std::uint8_t* begin() const { return wires_.data(); }
  const std::uint8_t* end() const { return begin() + size_; }
  int operator[](int i) const { return wires_[i]; }
  QubitSet set() const { return set_; }
  int index_of(int wire) const { return static_cast<int>(std::ranges::find(*this, wire) - begin()); }

  void push_back(int wire) {
    wires_[size_++] = static_cast<std::uint8_t>(wire);
    set_ |= bit(wire);
  }
  void replace(int i, int wire) {
    set_ ^= bit((*this)[i]) ^ bit(wire);
    wires_[i] = static_cast<std::uint8_t>(wire);
  }
  /// Appends those of `others`, in their order, that are in `allowed` and not yet members, up to a size of `most`.
  void fill(const WireList& others, QubitSet allowed, int most = max_qubits) {
    for (int i = 0; i < others.size() && size_ < most; ++i)
      if (contains(allowed & ~set_, others[i])) push_back(others[i]);
  }

 private:
  std::array<std::uint8_t, max_qubits> wires_;
  int size_ = 0;
  QubitSet set_ = 0;
};

struct Stage {
  WireList slots, lanes, blocks;
  /// Slots and bits of the lane number that trade wires before the nodes act.
  std::vector<std::pair<int, int>> lane_swaps;
  TileMap<std::uint32_t> scratch{};
  std::vector<int> nodes;

  /// Of a wire of the tile, before the swaps.
  int label_bit(int wire) const {
    if (contains(slots.set(), wire)) return slots.index_of(wire);
    return lane_label + (contains(lanes.set(), wire) ? lanes.index_of(wire) : lanes.size() + blocks.index_of(wire));
  }
};

struct Pass {
  /// Before the pass: the address bits to write zeros for, and the bits of the rank number to swap with local ones.
  std::uint64_t clear = 0;
  std::vector<std::pair<int, int>> trades;

  PassShape shape{};
  std::vector<Stage> stages;
  WireList outside;   ///< The wires that are not in the tile, in the order of their bits of a label.
  QubitSet zero = 0;  ///< Those of them that are 0 in every amplitude.
  bool last = false;

  /// After the pass: where each address bit must go for the padding to be on top again, if it is not.
  std::vector<int> unpad;
};

}  // namespace tessera::quantum::engine
