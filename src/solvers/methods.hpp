// All methods, chosen at run time. Instantiate `make_iteration` in few units: each compiles a dozen kernels.
#pragma once

#include <tessera/solvers/bicgstab.hpp>
#include <tessera/solvers/bicgstab_l.hpp>
#include <tessera/solvers/block_cg.hpp>
#include <tessera/solvers/cg.hpp>
#include <tessera/solvers/cgne.hpp>
#include <tessera/solvers/gcr.hpp>

namespace tessera::solvers {

template <class Storage, Vector Precise>
std::unique_ptr<Iteration<Precise>> make_iteration(const SolverOptions& options,
                                                   std::shared_ptr<Operator<StoredAs<Precise, Storage>>> m,
                                                   Positive positive, const Precise& model) {
  check_options(options);
  const Method method = cg_form(options.method, positive);
  switch (method) {
    case Method::cgne:
      return std::make_unique<Cgne<Storage, Precise>>(std::move(m), model);
    case Method::bicgstab:
      return std::make_unique<Bicgstab<Storage, Precise>>(std::move(m), model);
    case Method::bicgstab_l:
      return std::make_unique<BicgstabL<Storage, Precise>>(std::move(m), model, options.degree);
    case Method::gcr:
      return std::make_unique<Gcr<Storage, Precise>>(std::move(m), model, options.restart);
    case Method::block_cg:
      return std::make_unique<BlockCg<Storage, Precise>>(std::move(m), model, positive);
    default:
      return std::make_unique<ConjugateGradient<Storage, Precise>>(std::move(m), model, method);
  }
}

}  // namespace tessera::solvers
