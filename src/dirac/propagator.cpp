#include <tessera/core/error.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/dirac/propagator.hpp>
#include <tessera/kernels/dirac/mesons.hpp>
#include <tessera/lattice/time_slices.hpp>

#include <fmt/ranges.h>

namespace tessera::dirac {
namespace {

constexpr std::array batches = {12, 6, 4, 2};

void check_options(const lattice::GaugeField& links, const PropagatorOptions& options) {
  check_wilson(links, options.action);
  solvers::check_stopping(options.stopping);
  const lattice::Extents& extents = links.lattice().extents();
  for (int mu = 0; mu < 4; ++mu)
    if (options.source.at(mu) < 0 || options.source.at(mu) >= extents[mu])
      throw InputError("the source {} is outside the lattice {}; coordinates count from 0",
                       fmt::join(options.source, ","), lattice::to_string(extents));
  if (options.batch != 0 && std::ranges::count(batches, options.batch) == 0)
    throw InputError("the batch is {}; it must be one of {}, or 0 to fit the memory", options.batch,
                     fmt::join(batches, ", "));
}

int largest_batch(const lattice::Lattice& lattice, Precision precision) {
  const double available = 0.9 * static_cast<double>(memory_share(lattice.communicator()));
  const std::size_t source_and_solution = sizeof(double) * 4 * spinor_reals * lattice.stored_sites() * lane_count;
  const auto fits = [&](int batch) {
    return batch * source_and_solution + WilsonSolver::bytes(lattice, batch, precision) < available;
  };
  return lattice.communicator().all_reduce(*std::find_if(batches.begin(), batches.end() - 1, fits), MPI_MIN);
}

void set_point_sources(Fermion<double>& b, const lattice::Coordinates& x, int first_column) {
  const lattice::Lattice& lattice = b.even.lattice();
  SpinorField<double>& half = lattice::parity_of(x) == 0 ? b.even : b.odd;
  half.set_zero();
  if (lattice.decomposition().owner(x) != lattice.communicator().rank()) return;
  for_each_index("tessera::dirac::point_source", lattice.space(), half.batch(),
                 PointSource{half.field().raw(), lattice.locator()(x - lattice.block().origin), first_column});
}

}  // namespace

MesonCorrelators wilson_correlators(const lattice::GaugeField& links, const PropagatorOptions& options) {
  check_options(links, options);
  const lattice::Lattice& lattice = links.lattice();
  const int batch = options.batch != 0 ? options.batch : largest_batch(lattice, options.precision);
  WilsonSolver solver(links, options.action, batch, options.precision);
  Fermion<double> sources(lattice, batch), columns(lattice, batch);
  const auto [x, y, z, t] = options.source;

  MesonCorrelators result{{}, {}, {}, batch};
  lattice::TimeSliceSums<2> sums(lattice);
  for (int first = 0; first < propagator_columns; first += batch) {
    set_point_sources(sources, {x, y, z, t}, first);
    solvers::Stopping stopping = options.stopping;
    if (stopping.on_progress)
      stopping.on_progress = [&](double done) {
        options.stopping.on_progress((first + done * batch) / propagator_columns);
      };
    const solvers::Report report = solver.solve(columns, sources, stopping);
    result.solves = {std::max(result.solves.iterations, report.iterations),
                     std::max(result.solves.true_residual, report.true_residual)};
    for (const SpinorField<double>* half : {&columns.even, &columns.odd})
      sums.add("tessera::dirac::mesons", half->parity(), batch, PionAndRho{half->view(), first});
  }

  auto slices = sums.take_totals();
  std::ranges::rotate(slices, slices.begin() + t);
  for (const auto& slice : slices) {
    result.pion.push_back(slice[0]);
    result.rho_x.push_back(slice[1]);
  }
  return result;
}

}  // namespace tessera::dirac
