// Linear operators, as the solvers see them.
#pragma once

#include <tessera/kernels/solvers/epilogue.hpp>
#include <tessera/solvers/member_summer.hpp>

namespace tessera::solvers {

/// Whether to apply an operator or its adjoint.
enum class Dagger { no, yes };

template <Vector V>
using ViewOf = decltype(std::declval<V>().view());

/// The vector in which a solver adds up its steps: V, or floats if V is stored in fewer bits.
template <Vector V>
using SolutionOf = decltype(std::declval<V>().template zeros_like<typename ViewOf<V>::Real>(""));

/// Where an operator's result y goes, and what a solver wants of it in the same pass. A plain vector means out = y.
template <Vector V>
struct Destination {
  V& out;

  /// If set, `sums` gets the rows of `epilogue_sums` on the device. All that follows needs it.
  MemberSummer* summer = nullptr;
  PerMember* sums = nullptr;
  const V* partner = nullptr;

  /// If set, out -= alpha y and solution += alpha direction.
  SolutionOf<V>* solution = nullptr;
  const V* direction = nullptr;
  StepLength alpha = {};
  /// If set instead, out = y + beta out.
  DirectionWeight beta = {};

  Destination(V& vector) : out(vector) {}

  using Epilogue = StepAndSum<ViewOf<V>, ViewOf<SolutionOf<V>>>;
  Epilogue epilogue() const {
    const auto view = [](const auto* vector) {
      return vector != nullptr ? vector->view() : decltype(vector->view()){};
    };
    return {out.view(), view(partner), view(direction),    view(solution),
            alpha,      beta,          partner != nullptr, partner == &out};
  }
};

template <Vector V>
class Operator {
 public:
  virtual ~Operator() = default;
  /// `to.out` is not `in`.
  virtual void apply(const Destination<V>& to, const V& in, Dagger dagger = Dagger::no) = 0;
};

}  // namespace tessera::solvers
