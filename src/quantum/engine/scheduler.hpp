#pragma once

#include <tessera/quantum/engine/node.hpp>

#include <array>
#include <optional>
#include <span>

namespace tessera::quantum::engine {

/// Nodes whose targets are all among `wires`, in the order in which they act.
struct Step {
  QubitSet wires = 0;
  std::vector<int> nodes;
};

struct StepLimits {
  int wires;                 ///< In a step,
  int new_wires;             ///< and of these, not in the step before.
  QubitSet before = 0;       ///< Stands for the step before the first.
  QubitSet not_first = 0;    ///< Wires that the first step may not have.
  QubitSet never = 0;        ///< Wires that no step may have. Nodes that wait for them are left over.
  QubitSet zero = 0;         ///< Wires that are still 0. Each that no step has had yet halves the cost of a step.
  int width = 1, depth = 1;  ///< Of the search: the partial schedules that it keeps, and the steps that it looks ahead.
};

/// Cuts nodes into few steps on few wires each: a batch into passes, and a pass into stages.
///
/// A node's cone is the targets of all that it still waits for, and its own. A step can run exactly the nodes whose
/// cones it holds. The search looks at a bounded number of nodes for each step, so its time is linear in their number.
class Scheduler {
 public:
  Scheduler(std::span<const Footprint> footprints, std::vector<int> nodes, const StepLimits& limits);

  /// The next step, if any can be taken.
  std::optional<Step> next();
  /// The nodes that no step has taken, in order.
  std::vector<int> left_over() const;

 private:
  /// The nodes that are not done are `skipped`, and those of `nodes_` from `unseen` on.
  struct Progress {
    std::vector<int> skipped;
    std::size_t unseen = 0;
    QubitSet last, zero;  ///< The wires of the last step; those that are still 0.
    bool started = false;
    double score = 0;
    std::vector<QubitSet> ahead;  ///< Steps that `next` has not returned yet.
  };
  struct Choice {
    int gain;
    QubitSet wires;
    auto operator<=>(const Choice&) const = default;
  };

  template <class Visit>
  std::size_t scan(const Progress& progress, const Visit& visit) const;
  int advance(Progress& progress, QubitSet wires, std::vector<int>* taken) const;
  std::vector<Choice> choices(const Progress& progress);
  void grow(const Progress& progress, int most_zeros, std::vector<Choice>& found);
  bool search_deeper();
  void choose_width();
  bool done(const Progress& progress) const;

  std::span<const Footprint> footprints_;
  std::vector<int> nodes_;
  StepLimits limits_;
  QubitSet targets_ = 0;
  std::array<std::size_t, max_qubits> end_of_use_{};  ///< Past the last of `nodes_` that has each wire as a target.
  int width_ = 1, full_steps_ = 0;
  Progress progress_;
  std::vector<Progress> beam_;
  std::vector<Choice> cones_;
  std::vector<std::vector<Choice>> by_size_;
  double typical_gain_ = 0;
};

}  // namespace tessera::quantum::engine
