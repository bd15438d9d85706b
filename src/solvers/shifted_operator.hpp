#pragma once

#include <tessera/core/error.hpp>
#include <tessera/solvers/krylov.hpp>

#include <optional>

namespace tessera::solvers {

/// M + shift if M is positive, and otherwise M^dagger M + shift. It is for methods on a positive operator, whose
/// Destinations do not read the old output.
template <Vector V>
class ShiftedOperator final : public Operator<V> {
 public:
  /// It reads `shift` whenever it is applied. `scratch` is needed unless M is positive.
  ShiftedOperator(std::shared_ptr<Operator<V>> m, std::reference_wrapper<const double> shift, std::optional<V> scratch)
      : m_(std::move(m)), shift_(shift), scratch_(std::move(scratch)) {}

  void apply(const Destination<V>& to, const V& in, Dagger /*dagger*/ = Dagger::no) override {
    if (to.epilogue().reads_out() || to.partner == &to.out)
      throw InputError("a shifted operator cannot use the old values of its output");
    const Destination<V> unshifted = shift_ == 0 ? to : Destination<V>(to.out);
    if (scratch_) {
      m_->apply(*scratch_, in);
      m_->apply(unshifted, *scratch_, Dagger::yes);
    } else {
      m_->apply(unshifted, in);
    }
    if (shift_ != 0) deliver(to, to.out, shift_, in);
  }

 private:
  std::shared_ptr<Operator<V>> m_;
  std::reference_wrapper<const double> shift_;
  std::optional<V> scratch_;
};

template <class Storage, Vector Precise, Vector V = StoredAs<Precise, Storage>>
std::shared_ptr<Operator<V>> shifted(std::type_identity_t<std::shared_ptr<Operator<V>>> m, Positive positive,
                                     std::reference_wrapper<const double> shift, const Precise& model) {
  std::optional<V> scratch;
  if (positive == Positive::no) scratch = model.template zeros_like<Storage>("tessera::solvers::scratch");
  return std::make_shared<ShiftedOperator<V>>(std::move(m), shift, std::move(scratch));
}

}  // namespace tessera::solvers
