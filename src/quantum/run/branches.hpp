// All shots start together. Where something random happens they split binomially, and the branches run depth first.
#pragma once

#include <tessera/quantum/density_matrix.hpp>
#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/run/binomial.hpp>
#include <tessera/quantum/run/schedule.hpp>
#include <tessera/quantum/run/tally.hpp>
#include <tessera/quantum/state_file.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace tessera::quantum {

/// `Kept` is StateVector or DensityMatrix.
template <class Kept>
class Branches {
 public:
  /// `restart` takes a state back to where `state` is now.
  Branches(Kept state, std::function<void(Kept&)> restart, const Schedule& start, const RunOptions& options)
      : options_(options),
        restart_(std::move(restart)),
        start_(start),
        state_(std::move(state)),
        schedule_(start),
        shots_(options.shots.value_or(default_shots)),
        random_(options.seed),
        copies_left_(options.max_copies) {}

  /// Returns false if a branch reaches a qubit that the state lacks. It is then the last of `qubits()`.
  bool run(Tally& tally) {
    const std::size_t known_qubits = qubits().size();
    const std::int64_t total = shots_;
    for (std::int64_t done = 0;; resume()) {
      for (Step step = schedule_.next(); step.kind != Step::Kind::end; step = schedule_.next()) {
        if (qubits().size() > known_qubits) return false;
        take(step);
      }
      finish(tally);
      done += shots_;
      if (options_.on_progress) options_.on_progress(done, total);
      if (forks_.empty()) return true;
    }
  }

  const std::vector<int>& qubits() const { return schedule_.machine().qubits(); }

 private:
  static constexpr bool mixed = std::is_same_v<Kept, DensityMatrix>;

  /// How a random step turns out: the values of its qubits, whether one decays, or which of I, X, Y and Z acts.
  struct Choice {
    int outcome;
    double probability = 0;  ///< That the qubits had these values, if the state was read.
  };
  struct Share {
    Choice choice;
    std::int64_t shots;
  };
  /// Branches that wait at a step.
  struct Fork {
    Step step;
    Schedule schedule;
    std::optional<Kept> state;
    std::size_t depth;  ///< How many choices led here.
    std::vector<Share> shares;
  };

  static QubitList listed(QubitSet qubits) {
    QubitList list;
    for (const int qubit : Members(qubits)) list.push_back(qubit);
    return list;
  }

  void take(const Step& step) {
    if (step.kind == Step::Kind::gates) return state_.apply(schedule_.machine().gates());
    if constexpr (mixed) {
      if (step.kind == Step::Kind::noise) return state_.apply(channel(step));
      if (step.kind == Step::Kind::reset) {
        schedule_.settle(step.qubits, 0);
        for (const int qubit : Members(step.qubits)) state_.reset(qubit);
        return;
      }
    }
    if (depth_ == path_.size()) choose(step);
    follow(step);
  }

  void choose(const Step& step) {
    shares_.clear();
    if (step.kind != Step::Kind::noise)
      split_on_values(listed(step.qubits));
    else
      split_on_noise(std::countr_zero(step.qubits), options_.noise[step.channel]);
    std::erase_if(shares_, [](const Share& share) { return share.shots == 0; });
    // With the smallest share first, at most log2(shots) forks wait at a time.
    std::ranges::sort(shares_, {}, [](const Share& share) { return std::pair(-share.shots, share.choice.outcome); });
    go_on_with_last(shares_);
    if (shares_.empty()) return;
    if (options_.save_state != nullptr)
      throw schedule_.machine().error("the shots part ways here, so there is no one state to save; run one shot");
    forks_.push_back({step, schedule_, copy_of_state(), depth_, shares_});
  }

  void go_on_with_last(std::vector<Share>& shares) {
    path_.push_back(shares.back().choice);
    shots_ = shares.back().shots;
    shares.pop_back();
  }

  void split_on_values(const QubitList& qubits) {
    std::vector<double> weights = state_.probabilities(qubits), sums(weights.size());
    const double least = negligible_probability(state_) * std::ranges::max(weights);
    std::ranges::replace_if(weights, [&](double weight) { return weight <= least; }, 0);
    std::partial_sum(weights.begin(), weights.end(), sums.begin());
    exact_ = exact_ && std::ranges::count(weights, 0) + 1 == std::ssize(weights);
    std::int64_t left = shots_;
    for (int outcome = static_cast<int>(weights.size()) - 1; left > 0; --outcome) {
      if (weights[outcome] == 0) continue;
      shares_.push_back({{outcome, weights[outcome]}, binomial(left, weights[outcome] / sums[outcome], random_)});
      left -= shares_.back().shots;
    }
  }

  void split_on_noise(int qubit, const Noise& noise) {
    exact_ = exact_ && noise.p == 0;
    std::int64_t hit = binomial(shots_, noise.p, random_);
    if (hit == 0) {
      shares_ = {{{0}, shots_}};
    } else if (noise.kind == Noise::Kind::amplitude_damping) {
      // A hit qubit decays if it is 1. So most steps need not read the state, and their gates are fused.
      const std::vector<double> weights = state_.probabilities({qubit});
      hit = binomial(hit, weights[1] / (weights[0] + weights[1]), random_);
      shares_ = {{{0, weights[0]}, shots_ - hit}, {{1, weights[1]}, hit}};
    } else {
      const bool any_axis = noise.kind == Noise::Kind::depolarising;
      const std::int64_t x = any_axis ? binomial(hit, 1.0 / 3, random_) : 0;
      const std::int64_t y = any_axis ? binomial(hit - x, 0.5, random_) : 0;
      shares_ = {{{0}, shots_ - hit}, {{1}, x}, {{2}, y}, {{3}, hit - x - y}};
    }
  }

  /// Applies the next choice of the path.
  void follow(const Step& step) {
    const auto [outcome, probability] = path_[depth_++];
    const int qubit = std::countr_zero(step.qubits);
    if (step.kind != Step::Kind::noise) {
      const QubitList qubits = listed(step.qubits);
      state_.project(qubits, outcome, probability);
      QubitSet ones = 0;
      for (const int k : Members(outcome)) ones |= bit(qubits[k]);
      for (const int flipped : Members(schedule_.settle(step.qubits, ones))) state_.apply(gates::x(flipped));
    } else if (const Noise& noise = options_.noise[step.channel]; noise.kind != Noise::Kind::amplitude_damping) {
      if (outcome > 0) state_.apply(std::array{gates::x, gates::y, gates::z}[outcome - 1](qubit));
    } else if (outcome == 1 || noise.p == 1) {
      state_.project({qubit}, outcome, probability);
      if (outcome == 1) state_.apply(gates::x(qubit));
    } else if constexpr (!mixed) {
      state_.apply(channel(step), 0);  // selects the operator without decay
    }
  }

  void finish(Tally& tally) {
    tally.add(state_, schedule_.machine().result(), shots_, random_(), exact_);
    if (options_.save_state != nullptr) save(state_, *options_.save_state);
  }

  /// Turns to the next branch of the latest fork.
  void resume() {
    Fork& fork = forks_.back();
    path_.resize(fork.depth);
    go_on_with_last(fork.shares);
    // Without a state of its own, it replays the path from the last fork that has one.
    const auto from =
        std::find_if(forks_.rbegin(), forks_.rend(), [](const Fork& other) { return other.state.has_value(); });
    if (from == forks_.rend()) {
      restart_(state_);
      schedule_ = start_;
      depth_ = 0;
    } else {
      restore(*from);
    }
    if (!fork.shares.empty()) return;
    if (fork.state) spares_.push_back(std::move(*fork.state));
    forks_.pop_back();
  }

  void restore(Fork& fork) {
    if (fork.state && fork.shares.empty())
      std::swap(state_, *fork.state);
    else if (fork.state)
      state_.copy_from(*fork.state);
    schedule_ = fork.schedule;
    depth_ = fork.depth;
    follow(fork.step);
  }

  std::optional<Kept> copy_of_state() {
    if (!spares_.empty()) {
      std::optional<Kept> copy = std::move(spares_.back());
      spares_.pop_back();
      copy->copy_from(state_);
      return copy;
    }
    if (copies_left_ <= 0) return {};
    --copies_left_;
    try {
      return state_.clone();
    } catch (const InputError&) {
      copies_left_ = 0;  // it does not fit
      return {};
    }
  }

  const Channel& channel(const Step& step) {
    const int qubit = std::countr_zero(step.qubits);
    const auto [kind, p] = options_.noise[step.channel];
    std::optional<Channel>& made = channels_[step.channel * max_qubits + qubit];
    if (!made)
      made = kind == Noise::Kind::depolarising ? channels::depolarising(qubit, p)
             : kind == Noise::Kind::dephasing  ? channels::dephasing(qubit, p)
                                               : channels::damping(qubit, p);
    return *made;
  }

  const RunOptions& options_;
  std::function<void(Kept&)> restart_;
  Schedule start_;

  // The branch that is running. It has made `depth_` of the choices in `path_`.
  Kept state_;
  Schedule schedule_;
  std::int64_t shots_;
  std::vector<Choice> path_;
  std::size_t depth_ = 0;

  std::vector<Fork> forks_;
  std::vector<Kept> spares_;
  std::vector<Share> shares_;
  std::vector<std::optional<Channel>> channels_{options_.noise.size() * max_qubits};
  /// Branches run in one order whatever the ranks, threads and copies, so one sequence serves them all.
  std::mt19937_64 random_;
  int copies_left_;
  bool exact_ = true;
};

}  // namespace tessera::quantum
