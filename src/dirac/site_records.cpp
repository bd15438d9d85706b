#include <tessera/core/error.hpp>
#include <tessera/core/foreign_memory.hpp>
#include <tessera/core/launch.hpp>
#include <tessera/dirac/site_records.hpp>
#include <tessera/kernels/dirac/site_records.hpp>

#include <fmt/ranges.h>

namespace tessera::dirac {
namespace {

enum class Direction { into_field, out_of_field };
constexpr int link_reals = 18, directions = 4;

Range within(Range range, std::int64_t size, const char* what) {
  if (range.count == -1) range.count = size - range.first;
  if (range.first < 0 || range.count < 0 || range.first + range.count > size)
    throw InputError("{} {} from number {} on are not among the {} of the field", range.count, what, range.first, size);
  return range;
}

/// A caller's array, whose layout has been checked.
class Array {
 public:
  Array(const lattice::Lattice& lattice, const void* data, const SiteLayout& layout, int reals, Range parts)
      : lattice_(lattice),
        data_(static_cast<std::byte*>(const_cast<void*>(data))),
        layout_(layout),
        first_part_(static_cast<int>(parts.first)),
        real_bytes_(layout.single_precision ? sizeof(float) : sizeof(double)),
        part_bytes_(reals * real_bytes_) {
    if (layout.site_stride == 0) layout_.site_stride = parts.count * part_bytes_;
    if (layout.offsets.empty())
      for (int part = 0; part < parts.count; ++part) layout_.offsets.push_back(part * part_bytes_);
    if (std::ssize(layout_.offsets) != parts.count)
      throw InputError("the layout has {} offsets; it needs {}", layout_.offsets.size(), parts.count);
    check();
  }

  /// Calls `launch(records, items)` with pieces of the array where kernels can reach them, and waits for the kernels.
  void for_each_piece(Range sites, Direction direction,
                      const std::function<void(const SiteRecords&, std::uint32_t)>& launch) const {
    const std::vector<std::size_t>& offsets = layout_.offsets;
    for (std::size_t part = 0, end = 1; part < offsets.size(); part = end++) {
      while (end < offsets.size() && offsets[end] == offsets[end - 1] + part_bytes_) ++end;
      move_run({lattice_.locator(), lattice_.block().extents, lattice_.block().origin[3], data_ + offsets[part],
                layout_.site_stride, part_bytes_, sites.first, first_part_ + static_cast<int>(part),
                static_cast<int>(end - part), layout_.single_precision, layout_.order == SiteOrder::even_then_odd,
                layout_.milc_phases},
               sites.count, direction, launch);
    }
  }

 private:
  void check() const {
    const std::size_t stride = layout_.site_stride, sites = lattice::volume_of(lattice_.block().extents);
    if (data_ == nullptr) throw InputError("the pointer to the data is null");
    std::vector<std::size_t> offsets = layout_.offsets;
    std::size_t all_bits = stride;
    for (const std::size_t offset : offsets) all_bits |= reinterpret_cast<std::uintptr_t>(data_) + offset;
    if (all_bits % real_bytes_ != 0)
      throw InputError("the data, the site stride {} and the offsets {} must be aligned to {} bytes", stride,
                       fmt::join(offsets, ", "), real_bytes_);
    // Parts lie side by side in a record, or in arrays of their own.
    std::ranges::sort(offsets);
    bool overlap = stride < part_bytes_;
    for (std::size_t i = 0; i < offsets.size() && !overlap; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const std::size_t apart = offsets[i] - offsets[j], in_record = apart % stride;
        overlap |= apart < (sites - 1) * stride + part_bytes_ && std::min(in_record, stride - in_record) < part_bytes_;
      }
    }
    if (overlap)
      throw InputError("parts of {} bytes overlap with the site stride {} and the offsets {}", part_bytes_, stride,
                       fmt::join(layout_.offsets, ", "));
  }

  /// Moves parts that follow each other. Across a bus only their bytes travel, through a small buffer.
  void move_run(const SiteRecords& run, std::int64_t sites, Direction direction,
                const std::function<void(const SiteRecords&, std::uint32_t)>& launch) const {
    constexpr std::size_t piece_bytes = 1 << 24;
    const Execution& space = lattice_.space();
    const std::size_t width = run.parts * part_bytes_;
    const std::int64_t step = std::min<std::int64_t>(sites, piece_bytes / width);
    std::optional<RowBuffer> buffer;
    if (!is_local_memory(space, run.data)) buffer.emplace(space, width, step);
    for (std::int64_t done = 0; done < sites; done += step) {
      const std::int64_t count = std::min(step, sites - done);
      std::byte* const theirs = run.data + done * run.stride;
      SiteRecords piece = run;
      piece.first_site += done;
      piece.data = buffer ? buffer->data() : theirs;
      piece.stride = buffer ? width : run.stride;
      if (buffer && direction == Direction::into_field) buffer->fetch(theirs, run.stride, count);
      launch(piece, count * run.parts);
      if (buffer && direction == Direction::out_of_field) buffer->deliver(theirs, run.stride, count);
    }
    space.fence("tessera::dirac::site_records");
  }

  const lattice::Lattice& lattice_;
  std::byte* data_;
  SiteLayout layout_;
  int first_part_;
  std::size_t real_bytes_, part_bytes_;
};

void move_links(const lattice::GaugeField& links, const void* data, const SiteLayout& layout, Direction direction,
                const std::function<void(const SiteRecords&, std::uint32_t)>& launch) {
  const lattice::Lattice& lattice = links.lattice();
  if (links.group() != lattice::Group::su3 || lattice.dimensions() != directions)
    throw InputError("site records hold su3 links in 4 dimensions, not {} in {}", lattice::to_string(links.group()),
                     lattice.dimensions());
  lattice.communicator().together([&] {
    Array(lattice, data, layout, link_reals, {0, directions})
        .for_each_piece({0, lattice::volume_of(lattice.block().extents)}, direction, launch);
  });
}

template <int Spins>
void move_spinors(const Fermion<double, Spins>& field, const void* data, const SiteLayout& layout, Range spinors,
                  Range sites, Direction direction) {
  const lattice::Lattice& lattice = field.even.lattice();
  if (layout.milc_phases && Spins != 1) throw InputError("MILC's phases are for links and staggered fermions only");
  const auto launch = [&](const SiteRecords& records, std::uint32_t items) {
    for_each_index("tessera::dirac::move_spinors", lattice.space(), items,
                   MoveSpinors<6 * Spins>{records, field.even.field().raw(), field.odd.field().raw(),
                                          direction == Direction::into_field});
  };
  Array(lattice, data, layout, 6 * Spins, within(spinors, field.even.shape().spinors(), "spinors"))
      .for_each_piece(within(sites, lattice::volume_of(lattice.block().extents), "sites"), direction, launch);
}

}  // namespace

void import_links(lattice::GaugeField& links, const void* data, const SiteLayout& layout) {
  const lattice::Lattice& lattice = links.lattice();
  double furthest = 0;
  move_links(links, data, layout, Direction::into_field, [&](const SiteRecords& records, std::uint32_t items) {
    double found = 0;
    Kokkos::parallel_reduce("tessera::dirac::import_links",
                            Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::uint32_t>>(lattice.space(), 0, items),
                            ImportLinks{records, links.field().raw(), lattice.extents().back() - 1},
                            Kokkos::Max<double>(found));
    furthest = std::max(furthest, found);
  });
  constexpr double limit = 1e-4;
  if (const double distance = std::sqrt(lattice.communicator().all_reduce(furthest, MPI_MAX)); distance > limit)
    throw InputError(
        "a link is {:.2g} away from su3, and the limit is {:g}; check the layout, and that the links have "
        "no other phases or factors in them",
        distance, limit);
  links.field().exchange();
}

void export_links(const lattice::GaugeField& links, void* data, const SiteLayout& layout) {
  const lattice::Lattice& lattice = links.lattice();
  move_links(links, data, layout, Direction::out_of_field, [&](const SiteRecords& records, std::uint32_t items) {
    for_each_index("tessera::dirac::export_links", lattice.space(), items,
                   ExportLinks{records, links.field().raw(), lattice.extents().back() - 1});
  });
}

template <int Spins>
void import_spinors(Fermion<double, Spins>& field, const void* data, const SiteLayout& layout, Range spinors,
                    Range sites) {
  move_spinors(field, data, layout, spinors, sites, Direction::into_field);
}

template <int Spins>
void export_spinors(const Fermion<double, Spins>& field, void* data, const SiteLayout& layout, Range spinors,
                    Range sites) {
  move_spinors(field, data, layout, spinors, sites, Direction::out_of_field);
}

template void import_spinors(Fermion<double, 1>&, const void*, const SiteLayout&, Range, Range);
template void import_spinors(Fermion<double>&, const void*, const SiteLayout&, Range, Range);
template void export_spinors(const Fermion<double, 1>&, void*, const SiteLayout&, Range, Range);
template void export_spinors(const Fermion<double>&, void*, const SiteLayout&, Range, Range);

}  // namespace tessera::dirac
