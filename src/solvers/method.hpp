// The choices that a solver offers.
#pragma once

#include <string_view>

namespace tessera::solvers {

/// What a solver iterates in. Solutions and their residuals are in double precision either way.
enum class Precision {
  mixed,  ///< The lowest that pays, for the method and the back end.
  fp64,
  fp32,
  half  ///< 16-bit fixed point.
};

enum class Method {
  automatic,
  cg,    ///< Conjugate gradients; `cgne` unless the operator M is positive.
  cgne,  ///< On M M^dagger. It minimises the error.
  cgnr,  ///< On M^dagger M. It minimises the residual.
  bicgstab,
  bicgstab_l,  ///< With polynomials of a higher degree, for eigenvalues far from the real axis.
  gcr,
  block_cg  ///< One Krylov space for the whole batch; on M M^dagger unless M is positive.
};

/// As the enumerators are spelt.
std::string_view name_of(Precision precision);
std::string_view name_of(Method method);

struct SolverOptions {
  Method method = Method::automatic;
  Precision precision = Precision::mixed;  ///< To start in. A solve raises it if it stalls.
  int degree = 2;                          ///< The l of BiCGStab(l), from 1 to 8.
  int restart = 8;                         ///< The directions that GCR keeps, from 1 to 64.
};

/// Throws InputError, naming the option, unless a solver can run with these.
void check_options(const SolverOptions& options);

}  // namespace tessera::solvers
