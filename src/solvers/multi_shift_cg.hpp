#pragma once

#include <tessera/kernels/solvers/cg_steps.hpp>
#include <tessera/solvers/monitor.hpp>
#include <tessera/solvers/shifted_operator.hpp>

namespace tessera::solvers {

/// CG for (A + shift_k) x_k = b with all shifts in one Krylov space, where A is M if that is positive and otherwise
/// M^dagger M. It knows only iterated residuals; a ReliableSolver takes each x_k on to its true tolerance.
template <class Storage, Vector Precise>
class MultiShiftCg {
  using V = StoredAs<Precise, Storage>;
  using Pair = SolutionAndDirection<ViewOf<Precise>, ViewOf<V>>;

 public:
  MultiShiftCg(std::shared_ptr<Operator<V>> m, Positive positive, const Precise& model, int shifts)
      : base_(shifted<Storage>(std::move(m), positive, *base_shift_, model)),
        r_(work_vector<Storage>(model)),
        q_(work_vector<Storage>(model)),
        p_(work_vectors<Storage>(model, shifts)),
        summer_(model),
        units_(model.space()),
        sums_(model.space(), q_sums + epilogue_sums),
        parcel_(model.space(), (shifts + 1) * (sizeof(Pair) + model.batch() * sizeof(ShiftedSystem))) {}

  /// Overwrites each x_k, and returns the iterations. If the method fails it leaves zeros, for a solver that can tell
  /// why.
  int approach(std::span<Precise> x, const Precise& b, std::span<const double> shifts, const Stopping& stopping) {
    const auto zero = [&] {
      for (Precise& solution : x) solution.set_zero();
    };
    const PerMember norms2 = summer_.dot(b, b);
    Monitor monitor(stopping, b, norms2, norms2);
    zero();
    if (monitor.reached()) return 0;
    Pace without_updates = pace_of({Method::cg}, true);
    without_updates.fall = 0;
    monitor.begin(without_updates, 0);
    units_.choose(norms2);
    units_.set_goals(monitor.aim(norms2));
    start(x, b, shifts);
    int iterations = 0;
    Verdict verdict = Verdict::iterate;
    while (verdict == Verdict::iterate) {
      for (const int look_at = monitor.next_look(); iterations < look_at; ++iterations) step();
      verdict = monitor.look(units_.unscaled(sums_.download(now_)), iterations);
    }
    if (verdict != Verdict::update) zero();
    return iterations;
  }

 private:
  static constexpr int q_sums = 2;

  /// The least shift converges last, so it is the base whose residual is iterated.
  void start(std::span<Precise> x, const Precise& b, std::span<const double> shifts) {
    base_index_ = std::ranges::min_element(shifts) - shifts.begin();
    *base_shift_ = shifts[base_index_];
    scaled_copy(r_, units_.inverses_on_device(), b);
    summer_.dot_to(sums_.row(now_), r_, r_);
    std::vector<Pair> vectors;
    std::vector<ShiftedSystem> systems;
    for (std::size_t k = 0; k < p_.size(); ++k) {
      deliver<V>(p_[k], r_);
      vectors.push_back({x[k].view(), p_[k].view()});
      for (int member = 0; member < b.batch(); ++member)
        systems.push_back({shifts[k] - *base_shift_, units_.unit(member)});
    }
    std::tie(vectors_, systems_) = parcel_.send(vectors, systems);
  }

  void step() {
    const int shifts = p_.size(), members = r_.batch(), next = 1 - now_;
    const V& p = p_[base_index_];
    base_->apply(with_sums(q_, summer_, sums_.rows(q_sums), &p), p);
    const StepLength alpha{sums_.row(now_), sums_.row(q_sums + 1), units_.goals_on_device()};
    summer_.sum_to(sums_.row(next), "tessera::solvers::cg_residual", r_,
                   CgResidualStep<ViewOf<V>>{r_.view(), q_.view(), alpha});
    for_each_index("tessera::solvers::shifted_scalars", r_.space(), shifts * members,
                   ShiftedScalarsStep{systems_, alpha, sums_.row(next), members});
    for_each_entry("tessera::solvers::shifted_vectors", r_,
                   ShiftedVectorsStep<ViewOf<Precise>, ViewOf<V>>{r_.view(), vectors_, systems_, shifts, members});
    now_ = next;
  }

  std::unique_ptr<double> base_shift_ = std::make_unique<double>();  // stays in place if the solver moves
  std::shared_ptr<Operator<V>> base_;
  V r_, q_;
  std::vector<V> p_;
  MemberSummer summer_;
  Units units_;
  Scalars sums_;
  Parcel parcel_;
  Pair* vectors_ = nullptr;
  ShiftedSystem* systems_ = nullptr;
  int base_index_ = 0, now_ = 0;  // `now_` is the row of |r|^2
};

}  // namespace tessera::solvers
