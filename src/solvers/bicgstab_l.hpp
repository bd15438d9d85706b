#pragma once

#include <tessera/solvers/krylov.hpp>
#include <tessera/solvers/multi_blas.hpp>

namespace tessera::solvers {

/// BiCGStab(l) of Sleijpen and Fokkema (ETNA 1, 11): l steps of BiCG, and then the polynomial of degree l that leaves
/// the least residual. r_j and u_j are M^j times the residual and the direction.
template <class Storage, Vector Precise>
class BicgstabL final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::y, Base::batch;
  using V = Base::V;
  using List = MultiBlas<V>::List;

 public:
  BicgstabL(std::shared_ptr<Operator<V>> matrix, const Precise& model, int degree)
      : Base(std::move(matrix), model),
        degree_(degree),
        shadow_(work_vector<Storage>(model)),
        vectors_(work_vectors<Storage>(model, 2 * degree + 1)),
        blas_(shadow_, 2 * degree + 2, degree + 1) {
    r_.push_back(&this->r());
    for (V& vector : vectors_) (std::ssize(r_) <= degree ? r_ : u_).push_back(&vector);
  }

  int step() override {
    for (int j = 0; j < degree_; ++j) bicg_step(j);
    minimise();
    return degree_;
  }

 private:
  void bicg_step(int j) {
    const int n = j + 1;
    const MemberMatrices rho = blas_.inner_products({&shadow_, r_[0]}, {r_[j]});
    MemberMatrices c(batch(), SmallMatrix(2 * n, n));
    for (int member = 0; member < batch(); ++member) {
      if (j == 0) stands_[member] = rho[member](1, 0).real() <= this->units().goal(member);
      const Number beta = ratio(member, rho[member](0, 0), sigma_[member]);
      for (int i = 0; i < n; ++i) {
        c[member](i, i) = 1;
        c[member](n + i, i) = -beta;
      }
    }
    List r_and_u(r_.begin(), r_.begin() + n);
    r_and_u.insert(r_and_u.end(), u_.begin(), u_.begin() + n);
    blas_.combine({u_.begin(), u_.begin() + n}, Update::assign, r_and_u, c);

    m().apply(*u_[n], *u_[j]);
    const MemberMatrices sigma = blas_.inner_products({&shadow_}, {u_[n]});
    MemberMatrices alpha(batch(), SmallMatrix(1, 1));
    c.assign(batch(), SmallMatrix(n, n));
    for (int member = 0; member < batch(); ++member) {
      sigma_[member] = sigma[member](0, 0);
      alpha[member](0, 0) = ratio(member, rho[member](0, 0), sigma_[member]);
      for (int i = 0; i < n; ++i) c[member](i, i) = -alpha[member](0, 0);
    }
    blas_.combine(std::vector{&y()}, Update::add, {u_[0]}, alpha);
    blas_.combine({r_.begin(), r_.begin() + n}, Update::add, {u_.begin() + 1, u_.begin() + n + 1}, c);
    m().apply(*r_[n], *r_[j]);
  }

  void minimise() {
    const List powers(r_.begin() + 1, r_.end());
    const MemberMatrices gram = blas_.inner_products(powers, {r_.begin(), r_.end()});
    MemberMatrices gamma(batch(), SmallMatrix(degree_, 1)), minus_gamma = gamma;
    for (int member = 0; member < batch(); ++member) {
      if (!stands_[member])
        gamma[member] = GramFactors(gram[member].part(0, 1, degree_, degree_), dependence_cutoff<V>)
                            .solve(gram[member].part(0, 0, degree_, 1));
      minus_gamma[member] = -gamma[member];
      sigma_[member] *= minus_gamma[member](degree_ - 1, 0);
    }
    blas_.combine(std::vector{&y()}, Update::add, {r_.begin(), r_.end() - 1}, gamma);
    blas_.combine({r_[0]}, Update::add, powers, minus_gamma);
    blas_.combine({u_[0]}, Update::add, {u_.begin() + 1, u_.end()}, minus_gamma);
  }

  /// A zero denominator skips its part of the step.
  Number ratio(int member, Number a, Number b) const { return stands_[member] || b == 0.0 ? 0 : a / b; }

  void adopt(const Precise& residual, Directions directions) override {
    this->load(residual);
    if (directions == Directions::keep) return;
    deliver<V>(shadow_, *r_[0]);
    sigma_ = {};
  }

  PerMember scaled_residuals() override { return this->summer().dot(*r_[0], *r_[0]); }

  int degree_;
  V shadow_;
  std::vector<V> vectors_;
  std::vector<V*> r_, u_;
  MultiBlas<V> blas_;
  std::array<Number, max_batch> sigma_;  // the denominator of the next beta
  std::array<bool, max_batch> stands_{};
};

}  // namespace tessera::solvers
