#include <tessera/core/error.hpp>
#include <tessera/solvers/iteration.hpp>

#include <array>

namespace tessera::solvers {

std::string_view name_of(Precision precision) {
  return std::array{"mixed", "fp64", "fp32", "half"}.at(static_cast<int>(precision));
}

std::string_view name_of(Method method) {
  return std::array{"automatic", "cg", "cgne", "cgnr", "bicgstab", "bicgstab_l", "gcr", "block_cg"}.at(
      static_cast<int>(method));
}

void check_options(const SolverOptions& options) {
  if (options.degree < 1 || options.degree > 8)
    throw InputError("the degree of BiCGStab(l) is {}; it must be from 1 to 8", options.degree);
  if (options.restart < 1 || options.restart > 64)
    throw InputError("GCR is to restart after {} directions; that must be from 1 to 64", options.restart);
}

Method cg_form(Method method, Positive positive) {
  if (method != Method::cg && method != Method::automatic) return method;
  return positive == Positive::yes ? Method::cg : Method::cgne;
}

int work_vector_count(const SolverOptions& options) {
  switch (options.method) {
    case Method::cgne:
      return 2;
    case Method::bicgstab:
      return 5;
    case Method::bicgstab_l:
      return 2 * options.degree + 3;
    case Method::gcr:
      return 2 * options.restart + 1;
    case Method::block_cg:
      return 4;
    default:
      return 3;
  }
}

Stages rising_precision(SolverOptions first) {
  Stages stages{first};
  while (first.precision != Precision::fp64) {
    first.precision = first.precision == Precision::half ? Precision::fp32 : Precision::fp64;
    stages.push_back(first);
  }
  return stages;
}

}  // namespace tessera::solvers
