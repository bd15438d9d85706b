#pragma once

#include <tessera/kernels/solvers/cg_steps.hpp>
#include <tessera/solvers/krylov.hpp>

namespace tessera::solvers {

/// The conjugate gradient method, with its scalars on the device. Its form is `Method::cg` for a positive M, or else
/// `cgnr`. Both iterate the residual of M y = r itself.
template <class Storage, Vector Precise>
class ConjugateGradient final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::r, Base::stepped, Base::summed;
  using V = Base::V;

 public:
  ConjugateGradient(std::shared_ptr<Operator<V>> matrix, const Precise& model, Method form = Method::cg)
      : Base(std::move(matrix), model),
        form_(form == Method::cg ? form : Method::cgnr),
        p_(work_vector<Storage>(model)),
        q_(work_vector<Storage>(model)),
        sums_(model.space(), 4 * epilogue_sums) {}

  void set_residual(const Precise& residual, const PerMember& norms2, const PerMember& goals,
                    Directions directions) override {
    // CGNR holds its goal against |M^dagger r|^2, so there it only keeps converged members from underflowing.
    Base::set_residual(residual, norms2, (form_ == Method::cgnr ? 1e-12 : 1) * goals, directions);
  }

  int step() override {
    PerMember *const of_next = sums_.rows(next_), *const of_q = sums_.rows(q_sums);
    const StepLength alpha{sums_.row(now_), sums_.row(form_ == Method::cg ? q_sums + 1 : q_sums),
                           this->units().goals_on_device()};
    if (form_ == Method::cg) {
      m().apply(summed(q_, of_q, &p_), p_);
      deliver(stepped(summed(r(), of_next, &r()), alpha, p_), q_);
    } else {
      m().apply(summed(q_, of_q), p_);
      deliver(stepped(summed(r(), sums_.rows(r_sums)), alpha, p_), q_);
      m().apply(summed(q_, of_next), r(), Dagger::yes);
    }
    for_each_entry("tessera::solvers::cg_direction", p_,
                   CgDirectionStep<ViewOf<V>>{
                       p_.view(), gradient().view(), {alpha.rr, sums_.row(next_), sums_.row(next_ + 1), alpha.goal}});
    std::swap(now_, next_);
    return 1;
  }

 private:
  static constexpr int q_sums = 2 * epilogue_sums, r_sums = 3 * epilogue_sums;

  const V& gradient() { return form_ == Method::cgnr ? q_ : r(); }

  void adopt(const Precise& residual, Directions directions) override {
    Base::replace_within(p_, gradient(), directions, [&] {
      this->load(residual);
      if (form_ == Method::cgnr) m().apply(q_, r(), Dagger::yes);
    });
    // The new gradient is not orthogonal to the last direction. With this in the place of its squared norm, the next
    // step still ends at the minimum along p.
    this->summer().dot_to(sums_.row(now_), p_, gradient());
  }

  PerMember scaled_residuals() override { return sums_.download(form_ == Method::cgnr ? r_sums : now_); }

  Method form_;
  V p_, q_;
  Scalars sums_;
  int now_ = 0, next_ = epilogue_sums;  // the rows of the gradient's sums
};

}  // namespace tessera::solvers
