// What all Krylov methods have in common.
#pragma once

#include <tessera/kernels/solvers/krylov_steps.hpp>
#include <tessera/solvers/device_tables.hpp>
#include <tessera/solvers/iteration.hpp>

#include <cmath>

namespace tessera::solvers {

template <class Storage, Vector Precise>
StoredAs<Precise, Storage> work_vector(const Precise& model) {
  return model.template zeros_like<Storage>("tessera::solvers::work");
}
template <class Storage, Vector Precise>
std::vector<StoredAs<Precise, Storage>> work_vectors(const Precise& model, int count) {
  std::vector<StoredAs<Precise, Storage>> vectors;
  vectors.reserve(count);
  while (std::ssize(vectors) < count) vectors.push_back(work_vector<Storage>(model));
  return vectors;
}

/// Sums the N terms of `term(entry)` into rows on the device.
template <int N, Vector V, class Term>
void sum_entries(MemberSummer& summer, PerMember* rows, const std::string& label, const V& model, const Term& term) {
  const EntriesOf<V> entries = model.entries();
  summer.sum_items<N>(rows, label, entries.count(), entries.period(), TermAtEntries<EntriesOf<V>, Term>{entries, term});
}

/// `out`, with its `epilogue_sums` in the rows `sums`.
template <Vector V>
Destination<V> with_sums(V& out, MemberSummer& summer, PerMember* sums, const V* partner = nullptr) {
  Destination<V> to(out);
  to.summer = &summer;
  to.sums = sums;
  to.partner = partner;
  return to;
}

/// Does with y + shift x what a Destination asks for, in a pass of its own. An operator that does not fuse this ends
/// with it. y may be `to.out` unless the Destination reads that.
template <Vector V>
void deliver(const Destination<V>& to, const V& y, double shift, const V& x) {
  if (to.summer == nullptr) return combine(to.out, 1, y, shift, x);
  using Kernel = EpilogueOfVector<ViewOf<V>, typename Destination<V>::Epilogue>;
  sum_entries<epilogue_sums>(*to.summer, to.sums, "tessera::solvers::deliver", y,
                             Kernel{y.view(), x.view(), static_cast<ViewOf<V>::Real>(shift), to.epilogue()});
}
template <Vector V>
void deliver(const Destination<V>& to, const V& y) {
  deliver(to, y, 0, y);
}

/// to = factor from, with a factor for each member in a row on the device.
template <Vector To, Vector From>
void scaled_copy(To& to, const double* factors, const From& from) {
  for_each_entry("tessera::solvers::scaled_copy", to,
                 ScaledCopy<ViewOf<To>, ViewOf<From>>{to.view(), from.view(), factors});
}

/// What 1 in the iterated vectors of each member stands for. A residual starts with a norm of 2^20, so that the squares
/// of its numbers stay within the range of floats.
class Units {
 public:
  explicit Units(const Execution& space) : rows_(space, 3) {}

  void choose(const PerMember& norms2) {
    for (int m = 0; m < max_batch; ++m) units_[m] = norms2[m] > 0 ? std::ldexp(std::sqrt(norms2[m]), -20) : 1;
  }
  /// Sends the units, and the goals for |r|^2, to the device.
  void set_goals(const PerMember& goals) {
    PerMember inverses;
    for (int m = 0; m < max_batch; ++m) {
      inverses[m] = 1 / units_[m];
      goals_[m] = goals[m] * inverses[m] * inverses[m];
    }
    rows_.upload(0, {units_, inverses, goals_});
  }
  double unit(int member) const { return units_[member]; }
  double goal(int member) const { return goals_[member]; }
  PerMember unscaled(PerMember norms2) const {
    for (int m = 0; m < max_batch; ++m) norms2[m] = norms2[m] * units_[m] * units_[m];
    return norms2;
  }

  const double* units_on_device() const { return rows_.row(0); }
  const double* inverses_on_device() const { return rows_.row(1); }
  const double* goals_on_device() const { return rows_.row(2); }

 private:
  Scalars rows_;
  PerMember units_{}, goals_{};
};

/// Holds the operator, the iterated residual and the solution.
template <class Storage, Vector Precise>
class Krylov : public Iteration<Precise> {
 public:
  using V = StoredAs<Precise, Storage>;

  void set_residual(const Precise& r, const PerMember& norms2, const PerMember& goals, Directions directions) override {
    if (directions == Directions::forget) units_.choose(norms2);
    units_.set_goals(goals);
    y_.set_zero();
    adopt(r, directions);
  }
  PerMember residuals() final { return units_.unscaled(scaled_residuals()); }
  void take_solution(Precise& y) override { scaled_copy(y, units_.units_on_device(), y_); }

 protected:
  Krylov(std::shared_ptr<Operator<V>> m, const Precise& model)
      : m_(std::move(m)),
        r_(work_vector<Storage>(model)),
        y_(model.template zeros_like<typename ViewOf<V>::Real>("tessera::solvers::solution")),
        summer_(model),
        units_(model.space()) {}

  /// Must call `load(r)`.
  virtual void adopt(const Precise& r, Directions directions) = 0;
  virtual PerMember scaled_residuals() = 0;

  void load(const Precise& r) { scaled_copy(r_, units_.inverses_on_device(), r); }
  /// Replaces a vector by `change()`, also within p = vector + beta (the last direction).
  template <class Change>
  static void replace_within(V& p, const V& vector, Directions directions, const Change& change) {
    if (directions == Directions::keep) combine(p, 1, p, -1, vector);
    change();
    combine(p, directions == Directions::keep ? 1 : 0, directions == Directions::keep ? p : vector, 1, vector);
  }
  Destination<V> summed(V& out, PerMember* sums, const V* partner = nullptr) {
    return with_sums(out, summer_, sums, partner);
  }

  Destination<V> stepped(Destination<V> to, const StepLength& alpha, const V& direction) {
    to.solution = &y_;
    to.direction = &direction;
    to.alpha = alpha;
    return to;
  }

  Operator<V>& m() { return *m_; }
  V& r() { return r_; }
  SolutionOf<V>& y() { return y_; }
  MemberSummer& summer() { return summer_; }
  const Units& units() const { return units_; }
  int batch() const { return r_.batch(); }

 private:
  std::shared_ptr<Operator<V>> m_;
  V r_;
  SolutionOf<V> y_;
  MemberSummer summer_;
  Units units_;
};

/// The part of a vector's squared norm below which inner products in V cannot tell it from a sum of others.
template <Vector V>
inline constexpr double dependence_cutoff = std::same_as<V, StoredAs<V, double>> ? 1e-13 : 1e-6;

}  // namespace tessera::solvers
