#include <tessera/core/error.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/dirac/correlators.hpp>
#include <tessera/kernels/dirac/propagator.hpp>
#include <tessera/kernels/dirac/sources.hpp>
#include <tessera/lattice/time_slices.hpp>

namespace tessera::dirac {
namespace {

using ColourSources = StaggeredFermion<double>;
constexpr std::array parities = {Parity::even, Parity::odd};

template <int Spins>
void set_sources(Fermion<double, Spins>& b, const ColourSources& source, int first_column) {
  for (const Parity p : parities)
    for_each_site("tessera::dirac::source_columns", b[p].lattice(), b[p].visit(),
                  SourceColumns<Spins>{b[p].view(), source[p].view(), first_column});
}

/// Takes sources of four dimensions to the walls of the fifth, and solutions back to their midpoint.
class Walls {
 public:
  Walls(const lattice::GaugeField& links, const DomainWallOptions& options, int batch)
      : options_(options),
        wilson_(links, {-options.m5, options.time_boundary}),
        e_(links.lattice(), batch),
        wilson_e_(links.lattice(), batch),
        midpoint_(links.lattice()) {}

  void set_sources(Fermion<double>& b, const ColourSources& source, int first_column) {
    dirac::set_sources(e_, source, first_column);
    if (options_.c5 != 0) wilson_.apply(wilson_e_, e_);
    for (const Parity p : parities)
      for_each_site(
          "tessera::dirac::source_on_walls", b[p].lattice(), b[p].visit(),
          SourceOnWalls{b[p].view(), e_[p].view(), wilson_e_[p].view(), options_.c5, options_.slices, first_column});
  }

  /// An odd number of slices has two cuts next to its middle, and the Ward identity has the product of their fields.
  void add_to_midpoint(const Fermion<double>& x) {
    const int slices = options_.slices, below = slices / 2, above = slices - below;
    if (below == 0) return;
    for (const Parity p : parities)
      midpoint_.add(
          "tessera::dirac::midpoint", p, x[p].batch(),
          ProjectionOverlap{{x[p].view(), slices, below - 1, below}, {x[p].view(), slices, above - 1, above}});
  }

  std::vector<double> take_midpoint(int source_time) {
    std::vector<double> sums;
    for (const auto& slice : midpoint_.take_totals()) sums.push_back(slice[0]);
    std::ranges::rotate(sums, sums.begin() + source_time);
    return sums;
  }

 private:
  DomainWallOptions options_;
  WilsonOperator<double> wilson_;
  Fermion<double> e_, wilson_e_;
  lattice::TimeSliceSums<1> midpoint_;
};

/// Makes one system after another. Staggered ones share the smeared links for as long as only the mass changes.
template <int Spins>
class Systems {
 public:
  explicit Systems(const lattice::GaugeField& links) : links_(links) {}

  std::shared_ptr<const EvenOddSystem<Spins>> operator()(const Action& action) {
    if constexpr (Spins == 1) {
      if (action.is_staggered()) {
        last_.mass = action.mass;
        if (!smeared_ || last_ != action) smeared_.emplace(links_, staggered_options(action));
        last_ = action;
        return staggered_system(smeared_->with_mass(action.mass));
      }
    }
    return make_system<Spins>(links_, action);
  }

 private:
  const lattice::GaugeField& links_;
  Action last_{};
  std::optional<StaggeredOperator<double>> smeared_;
};

/// Whether a batch of solutions is the propagator itself.
template <int Spins>
bool solved_in_place(const Action& action, int batch) {
  return batch == Propagator<Spins>::column_count && !action.is_domain_wall();
}

template <int Spins>
int largest_batch(const std::shared_ptr<const EvenOddSystem<Spins>>& system, const Action& action,
                  const SolverOptions& options) {
  const lattice::Lattice& lattice = system->lattice();
  const double available = 0.9 * static_cast<double>(memory_share(lattice.communicator()));
  const auto fits = [&](int batch) {
    // Sources, solutions, and the two fields that Walls holds.
    const int spinors =
        system->slices() * (solved_in_place<Spins>(action, batch) ? 1 : 2) + (action.is_domain_wall() ? 2 : 0);
    const std::size_t fields = SpinorField<double, Spins>::bytes(lattice, batch) * 2 * spinors;
    // The solver may have to raise its precision.
    const std::size_t solver = std::max(
        Solver<Spins>::bytes(*system, batch, options),
        Solver<Spins>::bytes(*system, batch, {options.method, Precision::fp64, options.degree, options.restart}));
    return static_cast<double>(fields + solver) < available;
  };
  int batch = Propagator<Spins>::column_count;
  while (batch > 1 && (Propagator<Spins>::column_count % batch != 0 || !fits(batch))) --batch;
  return lattice.communicator().all_reduce(batch, MPI_MIN);
}

/// Reports the progress of one of several equal parts of the work.
solvers::Stopping for_part(const solvers::Stopping& whole, std::size_t part, std::size_t parts) {
  solvers::Stopping stopping = whole;
  if (whole.on_progress)
    stopping.on_progress = [report = whole.on_progress, part, parts](double done) { report((part + done) / parts); };
  return stopping;
}

template <int Spins>
Propagator<Spins> solve_columns(const lattice::GaugeField& links,
                                const std::shared_ptr<const EvenOddSystem<Spins>>& system, const Action& action,
                                const Source& source, const ColourSources& colours, const SolveOptions& options) {
  constexpr int columns = Propagator<Spins>::column_count;
  const lattice::Lattice& lattice = links.lattice();
  Propagator<Spins> result{with_defaults(action), with_defaults(source, lattice.extents()),
                           Fermion<double, Spins>(lattice, columns)};
  const int batch = result.batch = options.batch != 0 ? options.batch : largest_batch(system, action, options.solver);
  const int slices = system->slices();

  Solver<Spins> solver(system, batch, options.solver);
  Fermion<double, Spins> b(lattice, {batch, slices});
  std::optional<Fermion<double, Spins>> apart;
  if (!solved_in_place<Spins>(action, batch)) apart.emplace(lattice, Batch(batch, slices));
  Fermion<double, Spins>& x = apart ? *apart : result.columns;
  std::optional<Walls> walls;
  if (action.is_domain_wall()) walls.emplace(links, domain_wall_options(action), batch);

  for (int first = 0; first < columns; first += batch) {
    if (!walls) set_sources(b, colours, first);
    if constexpr (Spins == spins)
      if (walls) walls->set_sources(b, colours, first);
    const solvers::Report report = solver.solve(x, b, for_part(options.stopping, first / batch, columns / batch));
    result.solves = {std::max(result.solves.iterations, report.iterations),
                     std::max(result.solves.true_residual, report.true_residual), report.method, report.precision};
    if constexpr (Spins == spins)
      if (walls) walls->add_to_midpoint(x);
    if (!apart) continue;
    for (const Parity p : parities)
      for_each_site("tessera::dirac::store_columns", lattice, {.parity = p, .batch = batch},
                    StoreColumns<Spins>{result.columns[p].view(), {x[p].view(), slices, slices - 1, 0}, first});
  }
  if (walls && slices > 1) result.midpoint = walls->take_midpoint(source.site[3]);
  return result;
}

}  // namespace

void check_propagator(const lattice::GaugeField& links, const Action& action, const Source& source,
                      const SolveOptions& options) {
  check_action(links, action);
  with_defaults(source, links.lattice().extents());
  solvers::check_stopping(options.stopping);
  solvers::check_options(options.solver);
  const int columns = action.is_staggered() ? Propagator<1>::column_count : Propagator<>::column_count;
  if (options.batch < 0 || (options.batch > 0 && columns % options.batch != 0))
    throw InputError("the batch is {}; it must divide the {} columns, or be 0 to fit the memory", options.batch,
                     columns);
}

template <int Spins>
Propagator<Spins> solve_propagator(const lattice::GaugeField& links, const Action& action, const Source& source,
                                   const SolveOptions& options) {
  check_propagator(links, action, source, options);
  const ColourSources colours = colour_sources(links, source, Spins == 1);
  return solve_columns(links, make_system<Spins>(links, action), action, source, colours, options);
}

template <int Spins>
void for_each_propagator(const lattice::GaugeField& links, const std::vector<Action>& actions, const Source& source,
                         const SolveOptions& options, const std::function<void(Propagator<Spins>)>& use) {
  for (const Action& action : actions) check_propagator(links, action, source, options);
  const ColourSources colours = colour_sources(links, source, Spins == 1);
  Systems<Spins> systems(links);
  for (std::size_t i = 0; i < actions.size(); ++i) {
    SolveOptions part = options;
    part.stopping = for_part(options.stopping, i, actions.size());
    use(solve_columns(links, systems(actions[i]), actions[i], source, colours, part));
  }
}

template Propagator<1> solve_propagator(const lattice::GaugeField&, const Action&, const Source&, const SolveOptions&);
template Propagator<> solve_propagator(const lattice::GaugeField&, const Action&, const Source&, const SolveOptions&);
template void for_each_propagator(const lattice::GaugeField&, const std::vector<Action>&, const Source&,
                                  const SolveOptions&, const std::function<void(Propagator<1>)>&);
template void for_each_propagator(const lattice::GaugeField&, const std::vector<Action>&, const Source&,
                                  const SolveOptions&, const std::function<void(Propagator<>)>&);

MesonCorrelators wilson_correlators(const lattice::GaugeField& links, const PropagatorOptions& options) {
  const auto [mass, time_boundary, csw, twisted_mass] = options.action;
  const Propagator<> quark =
      solve_propagator(links, {ActionKind::twisted, mass, time_boundary, csw, twisted_mass}, {.site = options.source},
                       {options.stopping, {.precision = options.precision}, options.batch});
  const Correlators channels = mesons(quark, quark);
  return {channels.real_part("pion"), channels.real_part("rho_x"), quark.solves, quark.batch};
}

}  // namespace tessera::dirac
