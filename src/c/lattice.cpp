// Errors, start-up, lattices and links.
#include <tessera/c/handles.hpp>
#include <tessera/lattice/observables.hpp>

#include <fmt/ranges.h>

#include <cstdlib>

namespace tessera::c {
namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> message{};

tessera_status fail(tessera_status status, std::string_view cause) {
  message.at(cause.copy(message.data(), message.size() - 1)) = '\0';
  return status;
}

bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Kokkos cannot start twice, so it runs until the program ends.
void start_kokkos() {
  if (Kokkos::is_finalized()) throw InputError("Kokkos has been finalised, and cannot start again");
  if (Kokkos::is_initialized()) return;
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  std::atexit([] {
    if (!Kokkos::is_finalized()) Kokkos::finalize();
  });
}

/// The number that Tessera gives the rank at a position of the grid.
int rank_at(const int* position, const int* grid) {
  int rank = 0;
  for (int mu = 3; mu >= 0; --mu) {
    if (position[mu] < 0 || position[mu] >= grid[mu])
      throw InputError("the position {} is outside the rank grid {}", fmt::join(position, position + 4, ","),
                       fmt::join(grid, grid + 4, "x"));
    rank = rank * grid[mu] + position[mu];
  }
  return rank;
}

/// A communicator of our own, with the ranks in our order. Without MPI there is none.
std::shared_ptr<MPI_Comm> reordered_communicator(const tessera_ranks& ranks) {
  if (!mpi_is_running()) {
    if (ranks.communicator != nullptr) throw InputError("a communicator is given, but MPI is not running");
    if (ranks.position != nullptr) rank_at(ranks.position, ranks.grid);
    return nullptr;
  }
  MPI_Comm handle = ranks.communicator != nullptr ? *static_cast<const MPI_Comm*>(ranks.communicator) : MPI_COMM_WORLD;
  if (handle == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  const Communicator theirs(handle);
  int rank = theirs.rank();
  theirs.together([&] {
    if (ranks.position != nullptr) rank = rank_at(ranks.position, ranks.grid);
  });
  MPI_Comm_split(theirs.handle(), 0, rank, &handle);
  std::shared_ptr<MPI_Comm> ours(new MPI_Comm(handle), [](MPI_Comm* owned) {
    if (mpi_is_running()) MPI_Comm_free(owned);
    delete owned;
  });
  if (theirs.any(Communicator(*ours).rank() != rank))
    throw InputError("the {} ranks must take each position of the rank grid {} once", theirs.size(),
                     fmt::join(ranks.grid, "x"));
  return ours;
}

}  // namespace

tessera_status guarded(const std::function<void()>& work) noexcept {
  try {
    work();
    return TESSERA_SUCCESS;
  } catch (const InputError& error) {
    return fail(TESSERA_BAD_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return fail(TESSERA_FAILURE, error.what());
  } catch (...) {
    return fail(TESSERA_FAILURE, "an unknown exception");
  }
}

int constant(int value, int last, const char* name) {
  if (value < 0 || value > last)
    throw InputError("{} is {}; it must be one of the constants in tessera.h, from 0 to {}", name, value, last);
  return value;
}

dirac::SiteLayout layout_of(const tessera_layout* layout, int parts) {
  if (layout == nullptr) return {};
  return {.single_precision = constant(layout->real, TESSERA_FLOAT, "real") == TESSERA_FLOAT,
          .order = static_cast<dirac::SiteOrder>(constant(layout->order, TESSERA_EVEN_THEN_ODD, "order")),
          .site_stride = layout->site_stride,
          .offsets = {layout->offsets, layout->offsets + (layout->offsets != nullptr ? parts : 0)},
          .milc_phases = layout->milc_phases != 0};
}

}  // namespace tessera::c

using namespace tessera;
using c::required;

const char* tessera_message() { return c::message.data(); }

tessera_status tessera_lattice_create(tessera_lattice** lattice, const int extents[4], const tessera_ranks* ranks) {
  return c::create(lattice, [&] {
    const lattice::Extents sizes(&required(extents, "extents"), extents + 4);
    const tessera_ranks given = ranks != nullptr ? *ranks : tessera_ranks{};
    lattice::Extents grid(given.grid, given.grid + 4);
    if (grid == lattice::Extents(4, 0)) grid.clear();
    c::start_kokkos();
    const auto handle = c::reordered_communicator(given);
    const Communicator communicator = handle ? Communicator(*handle) : Communicator();
    return tessera_lattice{handle, lattice::Lattice(Execution(), communicator, sizes, {.grid = grid})};
  });
}

tessera_status tessera_lattice_block(const tessera_lattice* lattice, int origin[4], int extents[4]) {
  return c::guarded([&] {
    const lattice::Block& block = required(lattice, "lattice").lattice.block();
    std::ranges::copy(block.origin.values, &required(origin, "origin"));
    std::ranges::copy(block.extents.values, &required(extents, "extents"));
  });
}

void tessera_lattice_destroy(tessera_lattice* lattice) { delete lattice; }

tessera_status tessera_links_create(tessera_links** links, const tessera_lattice* lattice, const void* data,
                                    const tessera_layout* layout) {
  return c::create(links, [&] {
    const auto field = std::make_shared<lattice::GaugeField>(required(lattice, "lattice").lattice, lattice::Group::su3);
    dirac::import_links(*field, data, c::layout_of(layout, 4));
    return tessera_links{*lattice, field};
  });
}

tessera_status tessera_links_store(const tessera_links* links, void* data, const tessera_layout* layout) {
  return c::guarded([&] { dirac::export_links(*required(links, "links").field, data, c::layout_of(layout, 4)); });
}

tessera_status tessera_links_plaquette(const tessera_links* links, double* plaquette) {
  return c::guarded([&] { required(plaquette, "plaquette") = lattice::plaquette(*required(links, "links").field); });
}

void tessera_links_destroy(tessera_links* links) { delete links; }
