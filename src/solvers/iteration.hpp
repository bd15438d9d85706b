// A Krylov method at work, as the solver that steers it sees it.
#pragma once

#include <tessera/solvers/method.hpp>
#include <tessera/solvers/operator.hpp>

#include <memory>

namespace tessera::solvers {

/// Vectors are real unless they say otherwise.
template <class V>
concept ComplexVector = Vector<V> && V::is_complex;

/// A vector of the same shape whose numbers are stored as double, float or Fixed16.
template <Vector V, class Storage>
using StoredAs = decltype(std::declval<V>().template zeros_like<Storage>(""));

/// Whether a method keeps its search directions when it is given a new residual.
enum class Directions { forget, keep };

/// Approaches the solution of M y = r for a batch, in some precision of its own. It allocates only when constructed.
template <Vector Precise>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Starts from y = 0. `norms2` holds |r|^2, and a member may stop when that has fallen to its goal.
  virtual void set_residual(const Precise& r, const PerMember& norms2, const PerMember& goals,
                            Directions directions) = 0;
  /// Returns how many iterations the step counts as. It need not wait for the device.
  virtual int step() = 0;
  /// The iterated |r - M y|^2, after a step.
  virtual PerMember residuals() = 0;
  virtual void take_solution(Precise& y) = 0;
};

/// Whether an operator is Hermitian and positive definite.
enum class Positive { no, yes };

/// The method of the options, on vectors stored as `Storage`. It is defined in methods.hpp, which compiles all methods.
template <class Storage, Vector Precise>
std::unique_ptr<Iteration<Precise>> make_iteration(const SolverOptions& options,
                                                   std::shared_ptr<Operator<StoredAs<Precise, Storage>>> m,
                                                   Positive positive, const Precise& model);

/// The vectors that such an iteration holds, beside the one for its solution.
int work_vector_count(const SolverOptions& options);

/// Turns `cg` and `automatic` into the form of CG that applies. Other methods stay.
Method cg_form(Method method, Positive positive);

/// What a solver tries, in turn. No stage is `automatic` or `mixed`.
using Stages = std::vector<SolverOptions>;

/// `first`, and then its method in each higher precision.
Stages rising_precision(SolverOptions first);

}  // namespace tessera::solvers
