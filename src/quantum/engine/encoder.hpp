#pragma once

#include <tessera/quantum/engine/pass.hpp>
#include <tessera/quantum/engine/program_writer.hpp>
#include <tessera/quantum/engine/scales.hpp>

#include <span>

namespace tessera::quantum::engine {

/// Turns the nodes of each pass into a program. Scales that instructions leave out are carried from pass to pass, and
/// applied at the end of the last, or sooner if the stored numbers would otherwise leave the floating-point range.
class Encoder {
 public:
  Encoder(int wires, Precision precision);

  Program encode(const Pass& pass, std::span<const Node> nodes);

 private:
  struct LabelTerm {
    std::uint64_t bits;
    Amplitude factor;
  };

  void add(const Phases& node);
  void add(const JointPhases& node);
  void add(const Factors& node);
  void add(const Mixing& node);
  void add(const Single& node);
  void add(const Pair& node);
  void add_shears(int first, int second, const Matrix4& u);
  bool add_entangler(int first, int second, Matrix4 u);

  std::array<Amplitude, 4> take_scales(int first, int second);
  Amplitude leave_scales(int first, int second, const std::array<Amplitude, 4>& scales);
  void apply_tables(int wire, QubitSet except = 0, bool always_ratio = false);
  void apply_all_scales();
  void keep_in_range();

  void move_to_slot(int wire, int slot);
  template <class Offset>
  TileMap<Offset> after_moves(const TileMap<Offset>& map) const;

  void put_scale_pair(int first, int second, Amplitude factor);
  void put_scale(Operation operation, int slot, Amplitude factor);
  void put(Operation operation, int first, int second, std::size_t count = 0);
  void put_where(Operation operation, int first, int second, const Condition& where,
                 std::span<const Amplitude> entries);
  void add_term(QubitSet wires, Amplitude factor);
  std::uint64_t label(QubitSet wires) const;
  Condition condition(const Controls& controls) const {
    return {label(controls.wires), label(controls.values), 0, false};
  }
  bool is_slot(int wire) const { return label_bit_[wire] < lane_label; }

  int wires_;
  /// The unit of the limits on sizes, in bits: 1 in single precision, and in double 4, which leaves room for squares.
  double range_;
  Scales scales_;
  ProgramWriter program_;
  std::array<std::uint8_t, max_qubits> label_bit_{};
  std::array<int, max_slots> slot_came_from_{};  ///< Since the start of the stage.
  QubitSet zero_ = 0;
  std::vector<LabelTerm> terms_;
};

}  // namespace tessera::quantum::engine
