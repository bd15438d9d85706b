#pragma once

#include <tessera/kernels/solvers/bicgstab_steps.hpp>
#include <tessera/solvers/krylov.hpp>

namespace tessera::solvers {

/// Van der Vorst's BiCGStab, with its scalars on the device.
template <class Storage, Vector Precise>
class Bicgstab final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::r, Base::y, Base::summed, Base::summer;
  using V = Base::V;
  using Vectors = BicgstabVectors<ViewOf<V>, ComplexVector<V>>;

 public:
  Bicgstab(std::shared_ptr<Operator<V>> matrix, const Precise& model)
      : Base(std::move(matrix), model),
        shadow_(work_vector<Storage>(model)),
        p_(work_vector<Storage>(model)),
        v_(work_vector<Storage>(model)),
        t_(work_vector<Storage>(model)),
        sums_(model.space(), 4 * epilogue_sums) {}

  int step() override {
    const Vectors all{
        {sums_.rows(now_), sums_.rows(v_sums), sums_.rows(next_), sums_.rows(t_sums), this->units().goals_on_device()},
        r().view(),
        shadow_.view(),
        p_.view(),
        v_.view(),
        t_.view()};
    m().apply(summed(v_, sums_.rows(v_sums), &shadow_), p_);
    for_each_entry("tessera::solvers::bicgstab_half_step", p_, BicgstabHalfStep<Vectors>{all});
    m().apply(summed(t_, sums_.rows(t_sums), &r()), r());
    sum_entries<epilogue_sums>(summer(), sums_.rows(next_), "tessera::solvers::bicgstab_full_step", p_,
                               BicgstabFullStep<Vectors, ViewOf<SolutionOf<V>>>{all, y().view()});
    for_each_entry("tessera::solvers::bicgstab_direction", p_, BicgstabDirectionStep<Vectors>{all});
    std::swap(now_, next_);
    return 1;
  }

 private:
  static constexpr int v_sums = 2 * epilogue_sums, t_sums = 3 * epilogue_sums;

  void adopt(const Precise& residual, Directions directions) override {
    Base::replace_within(p_, r(), directions, [&] { this->load(residual); });
    if (directions == Directions::forget) deliver<V>(shadow_, r());
    deliver(summed(r(), sums_.rows(now_), &shadow_), r());
  }

  PerMember scaled_residuals() override { return sums_.download(now_); }

  V shadow_, p_, v_, t_;
  Scalars sums_;
  int now_ = 0, next_ = epilogue_sums;  // the rows of the residual's sums
};

}  // namespace tessera::solvers
