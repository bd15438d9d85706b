#pragma once

#include <tessera/solvers/krylov.hpp>
#include <tessera/solvers/multi_blas.hpp>

namespace tessera::solvers {

/// The conjugate gradient method in one Krylov space for the whole batch, on A = M if that is positive and otherwise on
/// A = M M^dagger. As in Dubrulle's form (ETNA 12, 216), the residuals are Q C with nearly orthonormal Q, so that they
/// may be or become dependent. Steps and directions come from explicit inner products, which rounding cannot mislead.
template <class Storage, Vector Precise>
class BlockCg final : public Krylov<Storage, Precise> {
  using Base = Krylov<Storage, Precise>;
  using Base::m, Base::y, Base::batch;
  using V = Base::V;

 public:
  BlockCg(std::shared_ptr<Operator<V>> matrix, const Precise& model, Positive positive)
      : Base(std::move(matrix), model),
        positive_(positive),
        s_(work_vector<Storage>(model)),
        z_(work_vector<Storage>(model)),
        spare_(work_vector<Storage>(model)),
        blas_(s_, 2 * batch()) {}

  int step() override {
    const int n = batch();
    const GramFactors of_q(qq_, dependence_cutoff<V>);
    const SmallMatrix normalisation = of_q.r_inverse();
    blas_.block_combine(spare_, Update::assign, {&q(), &s_}, stacked(normalisation, beta_ * normalisation));
    std::swap(s_, spare_);
    blas_.block_combine(spare_, Update::assign, {&q()}, normalisation);
    std::swap(q(), spare_);
    c_ = of_q.r() * c_;

    const V& direction = positive_ == Positive::yes ? s_ : spare_;
    if (positive_ == Positive::no) m().apply(spare_, s_, Dagger::yes);
    m().apply(z_, direction);
    const SmallMatrix with_s = blas_.block_inner_products({&z_, &q()}, s_);
    of_s_.emplace(with_s.part(0, 0, n, n), dependence_cutoff<V>);
    const SmallMatrix alpha = of_s_->solve(with_s.part(n, 0, n, n).adjoint());
    blas_.block_combine(y(), Update::add, {&direction}, alpha * c_);
    blas_.block_combine(q(), Update::add, {&z_}, -alpha);
    measure();
    return 1;
  }

 private:
  V& q() { return this->r(); }

  void measure() {
    const int n = batch();
    const SmallMatrix with_q = blas_.block_inner_products({&q(), &z_}, q());
    qq_ = with_q.part(0, 0, n, n);
    beta_ = of_s_ ? -of_s_->solve(with_q.part(n, 0, n, n)) : SmallMatrix(n, n);
  }

  void adopt(const Precise& residual, Directions directions) override {
    const SmallMatrix old_qq = qq_;
    std::swap(q(), spare_);
    this->load(residual);
    c_ = SmallMatrix::identity(batch());
    if (directions == Directions::forget) of_s_.reset();
    measure();
    if (of_s_ && !spans_as_before(spare_, old_qq)) beta_ = SmallMatrix(batch(), batch());
  }

  /// Where residuals are nearly dependent, rounding changes the space that they span, and old directions would mislead.
  bool spans_as_before(const V& old_q, const SmallMatrix& old_qq) {
    const GramFactors before(old_qq, dependence_cutoff<V>), now(qq_, dependence_cutoff<V>);
    const SmallMatrix overlaps = blas_.block_inner_products({&old_q}, q());
    const double dimension = before.solve(old_qq).trace().real();
    const double squared_cosines = now.solve(overlaps.adjoint() * before.solve(overlaps)).trace().real();
    return squared_cosines > dimension - 0.1;
  }

  PerMember scaled_residuals() override {
    const SmallMatrix gram = c_.adjoint() * qq_ * c_;
    PerMember norms2{};
    for (int member = 0; member < batch(); ++member) norms2[member] = std::abs(gram(member, member));
    return norms2;
  }

  Positive positive_;
  V s_, z_, spare_;  // the directions, and A times them
  MultiBlas<V> blas_;
  SmallMatrix c_, qq_;
  SmallMatrix beta_;                 // Q + S beta is conjugate to S
  std::optional<GramFactors> of_s_;  // of S^dagger A S
};

}  // namespace tessera::solvers
