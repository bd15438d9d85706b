#include <tessera/quantum/engine/scheduler.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace tessera::quantum::engine {
namespace {

/// How many nodes with targets a step looks past, for each wire that it may hold.
constexpr int reach_per_wire = 64;

template <class T>
void keep_best(std::vector<T>& list, std::size_t most) {
  if (most == 1 && !list.empty()) list[0] = std::ranges::max(list);
  if (most > 1) {
    std::ranges::sort(list, std::greater());
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  list.resize(std::min(most, list.size()));
}

}  // namespace

Scheduler::Scheduler(std::span<const Footprint> footprints, std::vector<int> nodes, const StepLimits& limits)
    : footprints_(footprints), nodes_(std::move(nodes)), limits_(limits), by_size_(limits.wires + 1) {
  for (std::size_t k = 0; k < nodes_.size(); ++k) {
    targets_ |= footprints_[nodes_[k]].targets;
    for (const int wire : Members(footprints_[nodes_[k]].targets)) end_of_use_[wire] = k + 1;
  }
  progress_.last = limits.before;
  progress_.zero = limits.zero;
  beam_ = {progress_};
}

/// Calls `visit(node, cone)` for the nodes that are not done, which returns whether the node is out of reach. It stops
/// once all wires wait for such nodes, or after too many, and returns the number that it visited.
template <class Visit>
std::size_t Scheduler::scan(const Progress& progress, const Visit& visit) const {
  // What the next node to read a wire waits for, and the next to have it as a target.
  std::array<QubitSet, max_qubits> to_read{}, to_write{};
  QubitSet open = targets_;
  const std::size_t skipped = progress.skipped.size(), all = skipped + nodes_.size() - progress.unseen;
  std::size_t visited = 0;
  for (int patience = reach_per_wire * limits_.wires; visited < all && patience > 0; ++visited) {
    const int node = visited < skipped ? progress.skipped[visited] : nodes_[progress.unseen + visited - skipped];
    const auto [targets, reads] = footprints_[node];
    QubitSet cone = targets;
    for (const int wire : Members(targets)) cone |= to_write[wire];
    for (const int wire : Members(reads)) cone |= to_read[wire];
    for (const int wire : Members(targets)) to_read[wire] = to_write[wire] = cone;
    for (const int wire : Members(reads)) to_write[wire] |= cone;
    if (!visit(node, cone)) continue;
    open &= ~(targets | reads);
    patience = open == 0 ? 0 : patience - (targets != 0 ? 1 : 0);
  }
  return visited;
}

int Scheduler::advance(Progress& progress, QubitSet wires, std::vector<int>* taken) const {
  std::vector<int> skipped;
  skipped.reserve(progress.skipped.size() + 64);
  int gain = 0;
  const std::size_t visited = scan(progress, [&](int node, QubitSet cone) {
    if ((cone & ~wires) != 0) {
      skipped.push_back(node);
      return true;
    }
    gain += count(footprints_[node].targets);
    if (taken != nullptr) taken->push_back(node);
    return false;
  });
  const std::size_t of_skipped = std::min(visited, progress.skipped.size());
  skipped.insert(skipped.end(), progress.skipped.begin() + of_skipped, progress.skipped.end());
  progress.skipped = std::move(skipped);
  progress.unseen += visited - of_skipped;
  // Room that is left holds on to wires of the step before that have work to come, so that they stay within reach.
  const auto hold = [&](QubitSet needed) {
    for (const int wire : Members(needed & progress.last & ~progress.zero & ~wires))
      if (count(wires) < limits_.wires) wires |= bit(wire);
  };
  if (limits_.new_wires < limits_.wires && count(wires) < limits_.wires) {
    for (const int node : progress.skipped) hold(footprints_[node].targets);
    for (const int wire : Members(progress.last)) hold(end_of_use_[wire] > progress.unseen ? bit(wire) : 0);
  }
  progress.last = wires;
  progress.zero &= ~wires;
  progress.started = true;
  return gain;
}

std::vector<Scheduler::Choice> Scheduler::choices(const Progress& progress) {
  const QubitSet banned = limits_.never | (progress.started ? 0 : limits_.not_first);
  cones_.clear();
  int in_reach = 0;
  scan(progress, [&](int node, QubitSet cone) {
    if ((cone & banned) != 0 || count(cone) > limits_.wires || count(cone & ~progress.last) > limits_.new_wires)
      return true;
    const int weight = count(footprints_[node].targets);
    if (weight == 0) return false;
    if (!cones_.empty() && cones_.back().wires == cone) {
      cones_.back().gain += weight;
    } else {
      cones_.push_back({weight, cone});
    }
    return ++in_reach > reach_per_wire * limits_.wires;
  });

  std::vector<Choice> found;
  grow(progress, limits_.wires, found);
  keep_best(found, width_);
  // Steps that leave some wires at 0 do less, but cost much less.
  const int zeros = count(progress.zero);
  for (int most = zeros == 0 || found.empty() ? 0 : count(found[0].wires & progress.zero); most > 0;) {
    most = std::max(0, zeros - most >= 4 ? 0 : most - std::max(1, zeros - most));
    std::vector<Choice> cheaper;
    grow(progress, most, cheaper);
    if (!cheaper.empty()) found.push_back(std::ranges::max(cheaper));
  }
  return found;
}

/// Grows the best sets of each size by one or two wires, and keeps those that cannot grow.
void Scheduler::grow(const Progress& progress, int most_zeros, std::vector<Choice>& found) {
  std::array<int, max_qubits> gain_of_wire;
  std::vector<Choice> pairs;
  by_size_[0] = {{0, 0}};
  for (std::vector<Choice>& sets : by_size_) {
    keep_best(sets, width_ > 8 ? width_ / 2 : width_);
    for (const Choice& set : sets) {
      QubitSet singles = 0;
      pairs.clear();
      for (const Choice& cone : cones_) {
        const QubitSet extra = cone.wires & ~set.wires;
        if (count(extra) == 1) {
          int& gain = gain_of_wire[std::countr_zero(extra)];
          gain = cone.gain + ((singles & extra) != 0 ? gain : 0);
          singles |= extra;
        } else if (count(extra) == 2) {
          const auto known = std::ranges::find(pairs, extra, &Choice::wires);
          (known != pairs.end() ? *known : pairs.emplace_back(Choice{0, extra})).gain += cone.gain;
        }
      }
      bool grew = false;
      const auto offer = [&](QubitSet extra, int gain) {
        const QubitSet wires = set.wires | extra;
        if (count(wires) > limits_.wires || count(wires & ~progress.last) > limits_.new_wires ||
            count(wires & progress.zero) > most_zeros)
          return;
        for (const int wire : Members(extra & singles)) gain += gain_of_wire[wire];
        by_size_[count(wires)].push_back({set.gain + gain, wires});
        grew = true;
      };
      for (const int wire : Members(singles)) offer(bit(wire), 0);
      for (const Choice& pair : pairs) offer(pair.wires, pair.gain);
      if (!grew && set.gain > 0) found.push_back(set);
    }
    sets.clear();
  }
}

bool Scheduler::done(const Progress& progress) const {
  return progress.skipped.empty() && progress.unseen == nodes_.size();
}

/// Adds a step to the partial schedules. Returns false if the best of them cannot go on.
bool Scheduler::search_deeper() {
  if (done(beam_[0])) return false;
  std::vector<Progress> longer;
  for (const Progress& shorter : beam_) {
    const std::vector<Choice> options = choices(shorter);
    if (options.empty() && longer.empty()) return false;
    for (const Choice& choice : options) {
      typical_gain_ = std::max(0.99 * typical_gain_, 1.0 * choice.gain);
      Progress& next = longer.emplace_back(shorter);
      next.score += advance(next, choice.wires, nullptr);
      next.score += typical_gain_ * (1 - std::ldexp(1.0, -count(next.zero)));
      next.ahead.push_back(choice.wires);
    }
  }
  std::vector<Progress*> ranked(longer.size());
  std::iota(ranked.begin(), ranked.end(), longer.data());
  std::ranges::sort(ranked, {}, [](const Progress* next) { return std::pair(-next->score, next); });
  beam_.clear();
  for (Progress* const candidate : ranked) {
    Progress& next = *candidate;
    const auto same = [&](const Progress& kept) { return kept.unseen == next.unseen && kept.skipped == next.skipped; };
    if (std::ssize(beam_) < width_ && std::ranges::none_of(beam_, same)) beam_.push_back(std::move(next));
  }
  return true;
}

/// The search stays narrow until the device has whole steps to work on, and then goes over the rest again.
void Scheduler::choose_width() {
  const int widths[] = {4, 4, 4, std::max(4, limits_.width / 2), limits_.width};
  if (count(progress_.zero) <= 1) full_steps_ = std::min(full_steps_ + 1, 4);
  const int before = std::exchange(width_, std::min(limits_.width, widths[full_steps_]));
  if (full_steps_ != 3 || width_ == before) return;
  std::vector<Progress> narrow = std::exchange(beam_, {progress_});
  if (!done(narrow[0])) return;
  // A wider search is not always better. It must end sooner than one that has ended.
  while (beam_[0].ahead.size() + 1 < narrow[0].ahead.size() && search_deeper()) continue;
  if (!done(beam_[0])) beam_ = std::move(narrow);
}

std::optional<Step> Scheduler::next() {
  if (done(progress_)) return {};
  Step step;
  if (count(targets_) <= limits_.wires && count(targets_ & ~progress_.last) <= limits_.new_wires &&
      (targets_ & (limits_.never | limits_.not_first)) == 0) {
    step.wires = targets_;
  } else if (limits_.width == 1 && progress_.zero == 0) {
    for (const Choice& only : choices(progress_)) step.wires = only.wires;
  } else {
    choose_width();
    while (std::ssize(beam_[0].ahead) < limits_.depth && search_deeper()) continue;
    if (!beam_[0].ahead.empty()) step.wires = beam_[0].ahead[0];
  }
  const bool may_be_empty = targets_ == 0 || (!progress_.started && limits_.not_first != 0);
  if (step.wires == 0 && !may_be_empty) return {};
  advance(progress_, step.wires, &step.nodes);
  const QubitSet chosen = std::exchange(step.wires, progress_.last);
  std::erase_if(beam_, [&](const Progress& partial) { return partial.ahead.empty() || partial.ahead[0] != chosen; });
  for (Progress& partial : beam_) partial.ahead.erase(partial.ahead.begin());
  if (beam_.empty() && (limits_.width > 1 || progress_.zero != 0)) beam_ = {progress_};

  return step;
}

std::vector<int> Scheduler::left_over() const {
  std::vector<int> nodes = progress_.skipped;
  nodes.insert(nodes.end(), nodes_.begin() + progress_.unseen, nodes_.end());
  return nodes;
}

}  // namespace tessera::quantum::engine
