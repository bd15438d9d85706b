#pragma once

#include <tessera/solvers/krylov.hpp>

namespace tessera::solvers {

/// The conjugate gradient method on M M^dagger, in Craig's form. All its vector algebra is in the epilogues of M and
/// its adjoint:  p = M^dagger r + beta p,  r -= alpha M p,  y += alpha p.
template <class Storage, Vector Precise>
class Cgne final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::r, Base::summed;
  using V = Base::V;

 public:
  Cgne(std::shared_ptr<Operator<V>> matrix, const Precise& model)
      : Base(std::move(matrix), model), p_(work_vector<Storage>(model)), sums_(model.space(), 3 * epilogue_sums) {}

  int step() override {
    const double* const goals = this->units().goals_on_device();
    Destination<V> direction = summed(p_, sums_.rows(p_sums));
    direction.beta = {sums_.row(before_), sums_.row(now_), sums_.row(now_ + 1), goals};
    m().apply(direction, r(), Dagger::yes);
    const StepLength alpha{sums_.row(now_), sums_.row(p_sums), goals};
    m().apply(this->stepped(summed(r(), sums_.rows(before_), &r()), alpha, p_), p_);
    std::swap(now_, before_);
    return 1;
  }

 private:
  static constexpr int p_sums = 2 * epilogue_sums;

  void adopt(const Precise& residual, Directions directions) override {
    const PerMember iterated = sums_.download(now_);
    this->load(residual);
    this->summer().dot_to(sums_.row(now_), r(), r());
    if (directions == Directions::forget) p_.set_zero();
    // Where rounding has taken over the residual, the last direction no longer suits it. A zero here drops it.
    const PerMember actual = sums_.download(now_);
    PerMember before = sums_.download(before_);
    for (int m = 0; m < this->batch(); ++m)
      if (directions == Directions::forget || actual[m] > 2 * iterated[m]) before[m] = 0;
    sums_.upload(before_, {before});
  }

  PerMember scaled_residuals() override { return sums_.download(now_); }

  V p_;
  Scalars sums_;
  int now_ = 0, before_ = epilogue_sums;  // the rows of the residual's sums
};

}  // namespace tessera::solvers
