#pragma once

#include <tessera/solvers/krylov.hpp>
#include <tessera/solvers/multi_blas.hpp>

namespace tessera::solvers {

/// The generalised conjugate residual method. It keeps up to `restart` directions z_k, and orthogonal q_k that span the
/// M z_k. The preconditioner, which roughly inverts M, need be neither linear nor the same from step to step.
template <class Storage, Vector Precise>
class Gcr final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::r, Base::y, Base::batch;
  using V = Base::V;

 public:
  Gcr(std::shared_ptr<Operator<V>> matrix, const Precise& model, int restart,
      std::shared_ptr<Operator<V>> preconditioner = nullptr)
      : Base(std::move(matrix), model),
        preconditioner_(std::move(preconditioner)),
        z_(work_vectors<Storage>(model, restart)),
        q_(work_vectors<Storage>(model, restart)),
        blas_(r(), std::max(restart, 2), 2),
        overlaps_(batch(), SmallMatrix::identity(restart)),
        steps_(batch(), SmallMatrix(restart, 1)),
        q_norms2_(restart) {}

  int step() override {
    const int k = size_;
    if (preconditioner_) {
      preconditioner_->apply(z_[k], r());
    } else {
      deliver<V>(z_[k], r());
    }
    m().apply(q_[k], z_[k]);
    if (k > 0) orthogonalise(k);

    const MemberMatrices products = blas_.inner_products({&q_[k], &r()}, {&q_[k], &r()});
    MemberMatrices minus_step(batch(), SmallMatrix(1, 1));
    for (int member = 0; member < batch(); ++member) {
      const double qq = products[member](0, 0).real(), rr = products[member](1, 1).real();
      q_norms2_[k][member] = rr <= this->units().goal(member) ? 0 : qq;
      const Number step = steps_[member](k, 0) = projection(products[member](0, 1), k, member);
      minus_step[member](0, 0) = -step;
      residuals_[member] = std::abs(rr - std::norm(step) * qq);
    }
    blas_.combine({&r()}, Update::add, {&q_[k]}, minus_step);
    if (++size_ == std::ssize(z_)) add_to_solution();
    return 1;
  }

  void take_solution(Precise& solution) override {
    add_to_solution();
    Base::take_solution(solution);
  }

 private:
  static MultiBlas<V>::List first(const std::vector<V>& vectors, int count) {
    typename MultiBlas<V>::List list;
    for (int k = 0; k < count; ++k) list.push_back(&vectors[k]);
    return list;
  }

  Number projection(Number product, int k, int member) const {
    return q_norms2_[k][member] == 0 ? 0 : product / q_norms2_[k][member];
  }

  void orthogonalise(int k) {
    MemberMatrices c = blas_.inner_products(first(q_, k), {&q_[k]});
    for (int member = 0; member < batch(); ++member) {
      for (int i = 0; i < k; ++i) {
        overlaps_[member](i, k) = projection(c[member](i, 0), i, member);
        c[member](i, 0) = -overlaps_[member](i, k);
      }
    }
    blas_.combine({&q_[k]}, Update::add, first(q_, k), c);
  }

  void add_to_solution() {
    if (size_ == 0) return;
    MemberMatrices c;
    for (int member = 0; member < batch(); ++member)
      c.push_back(back_substitute(overlaps_[member], steps_[member].part(0, 0, size_, 1)));
    blas_.combine(std::vector{&y()}, Update::add, first(z_, size_), c);
    size_ = 0;
  }

  void adopt(const Precise& residual, Directions /*directions*/) override {
    this->load(residual);
    size_ = 0;
  }

  PerMember scaled_residuals() override { return residuals_; }

  std::shared_ptr<Operator<V>> preconditioner_;
  std::vector<V> z_, q_;
  MultiBlas<V> blas_;
  MemberMatrices overlaps_;          // M z_k = sum_i q_i overlaps(i, k)
  MemberMatrices steps_;             // along the q_k
  std::vector<PerMember> q_norms2_;  // zero where a member stands still
  PerMember residuals_{};
  int size_ = 0;
};

}  // namespace tessera::solvers
