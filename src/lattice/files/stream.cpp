#include <tessera/kernels/lattice/files/records.hpp>
#include <tessera/lattice/files/stream.hpp>
#include <tessera/lattice/launch.hpp>

#include <algorithm>
#include <exception>
#include <limits>

namespace tessera::lattice::files {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

RecordLayout layout_of(const Header& header, Content content) {
  const bool doublets = content == Content::doublets;
  return {.components = doublets ? header.doublets : header.dimensions(),
          .rows = doublets ? 1 : header.rows,
          .columns = colours(header.group),
          .swap_bytes = header.byte_order != std::endian::native,
          .doublets = doublets,
          .odd_sites = header.format == Format::openqcd};
}

/// Links that once had single precision are reunitarised. Others keep their bits, and in our own files all do.
double repair_threshold(const Header& header) {
  constexpr double rounding = 1e-12;
  if (header.format == Format::hdf5) return std::numeric_limits<double>::infinity();
  return header.precision == 32 ? -1 : rounding * rounding;
}

/// Cuts a rank's part of a payload into pieces, and moves them between the file and one buffer.
class Stream {
 public:
  Stream(const io::File& file, const Header& header, Content content, const Lattice& lattice)
      : file_(file),
        lattice_(lattice),
        layout_(layout_of(header, content)),
        offset_((layout_.doublets ? header.doublet_data : header.link_data).offset),
        site_bytes_(layout_.components * layout_.rows * layout_.columns * header.precision / 4),
        axes_(layout_.odd_sites ? Coordinates{2, 1, 0, 3} : Coordinates{0, 1, 2, 3}),
        boxes_(lattice.boxes()),
        sums_(Host().concurrency(), {rules_of(header.format).checksum, site_bytes_, layout_.swap_bytes}) {
    const Coordinates& box = lattice.geometry().box;
    // On a CPU a piece should still be in the cache when it is decoded; on a GPU it should outweigh a launch.
    const std::size_t wanted_bytes = on_gpu ? 1 << 23 : sums_.size() << 20;
    auto sites = static_cast<int>(std::max<std::size_t>(2, wanted_bytes / site_bytes_ / volume_of(boxes_) / 2 * 2));
    for (const int mu : axes_.values) {
      step_[mu] = std::min(sites, box[mu]);
      sites /= step_[mu];
    }
    const auto buffer =
        Kokkos::view_alloc(lattice.space(), Kokkos::WithoutInitializing, "tessera::lattice::file_buffer");
    const std::size_t bytes = volume_of(step_) * volume_of(boxes_) * site_bytes_;
    lattice.communicator().together([&] {
      on_device_ = decltype(on_device_)(buffer, bytes);
      on_host_ = on_gpu ? decltype(on_host_)(buffer, bytes) : decltype(on_host_)(on_device_.data(), bytes);
    });
  }

  template <class Real>
  Records<Real> records(const Piece& piece) const {
    return {reinterpret_cast<Records<Real>::Word*>(on_device_.data()), layout_, piece};
  }
  const RecordLayout& layout() const { return layout_; }

  /// Calls `decode` with each piece in the buffer.
  Checksum read(const std::function<void(const Piece&)>& decode) {
    return for_each_piece([&](const Piece& piece) {
      for_each_run(piece, [&](std::uint64_t offset, std::span<std::byte> bytes) { file_.read(offset, bytes); });
      if (on_gpu) Kokkos::deep_copy(lattice_.space(), on_device_, on_host_);
      decode(piece);
      lattice_.space().fence("tessera::lattice::read_file");
    });
  }
  /// Calls `encode` to put each piece into the buffer.
  Checksum write(const std::function<void(const Piece&)>& encode) {
    const Checksum checksum = for_each_piece([&](const Piece& piece) {
      encode(piece);
      if (on_gpu) Kokkos::deep_copy(lattice_.space(), on_host_, on_device_);
      lattice_.space().fence("tessera::lattice::write_file");
      for_each_run(piece, [&](std::uint64_t offset, std::span<std::byte> bytes) { file_.write(offset, bytes); });
    });
    lattice_.communicator().together([&] { file_.sync(); });
    return checksum;
  }

 private:
  /// The buffer holds the piece of every lane, side by side as the boxes are, in the file's order of directions.
  Piece piece_at(const Coordinates& position) const {
    Piece piece{};
    int stride = 1;
    for (const int mu : axes_.values) {
      piece.origin[mu] = position[mu] * step_[mu];
      piece.extents[mu] = std::min(step_[mu], lattice_.geometry().box[mu] - piece.origin[mu]);
      piece.stride[mu] = stride;
      stride *= piece.extents[mu] * boxes_[mu];
    }
    piece.lanes = static_cast<int>(volume_of(boxes_));
    for (int i = 0; i < piece.lanes; ++i)
      for (int mu = 0; mu < max_dimensions; ++mu)
        piece.lane_start[i] += coordinates_of(i, boxes_)[mu] * piece.extents[mu] * piece.stride[mu];
    return piece;
  }

  Checksum for_each_piece(const std::function<void(const Piece&)>& move) {
    Coordinates pieces;
    for (int mu = 0; mu < max_dimensions; ++mu) pieces[mu] = (lattice_.geometry().box[mu] - 1) / step_[mu] + 1;
    lattice_.communicator().together([&] {
      for (std::int64_t i = 0; i < volume_of(pieces); ++i) move(piece_at(coordinates_of(i, pieces)));
    });
    for (std::size_t thread = 1; thread < sums_.size(); ++thread) sums_[0].add(sums_[thread]);
    return sums_[0].total(lattice_.communicator());
  }

  /// Where in the block, or in its overhang, a site of the buffer is.
  Coordinates block_site(const Piece& piece, int buffer_site) const {
    Coordinates site;
    for (int mu = 0; mu < max_dimensions; ++mu) {
      const int x = buffer_site / piece.stride[mu] % (piece.extents[mu] * boxes_[mu]);
      site[mu] = x / piece.extents[mu] * lattice_.geometry().box[mu] + piece.origin[mu] + x % piece.extents[mu];
    }
    return site;
  }

  /// The number in the file of a site of the block.
  std::uint64_t file_site(const Coordinates& x) const {
    std::uint64_t site = 0, stride = 1;
    for (const int mu : axes_.values) {
      site += stride * (lattice_.block().origin[mu] + x[mu]);
      stride *= lattice_.decomposition().extents()[mu];
    }
    return site;
  }

  /// A run of sites follow each other both in the buffer and in the file, except that it may end in an overhang.
  Coordinates run_extents(const Piece& piece) const {
    Coordinates run{1, 1, 1, 1};
    for (const int mu : axes_.values) {
      run[mu] = piece.extents[mu];
      if (run[mu] != lattice_.geometry().box[mu]) break;
      run[mu] *= boxes_[mu];
      if (run[mu] != lattice_.block().extents[mu] || lattice_.decomposition().grid()[mu] > 1) break;
    }
    return run;
  }

  /// How many sites of the run from `first` are in the block.
  int owned_sites(const Coordinates& first, const Coordinates& run) const {
    int sites = 1;
    for (int mu = 0; mu < max_dimensions; ++mu)
      sites *= std::clamp(lattice_.block().extents[mu] - first[mu], 0, run[mu]);
    return sites;
  }

  /// Has the host's threads move a piece, and add it to their checksums.
  void for_each_run(const Piece& piece, const std::function<void(std::uint64_t, std::span<std::byte>)>& move) {
    const Coordinates run = run_extents(piece);
    const int run_length = static_cast<int>(volume_of(run)), threads = static_cast<int>(sums_.size());
    const std::int64_t sites = volume_of(piece.extents) * piece.lanes;
    std::vector<std::exception_ptr> errors(threads);
    const std::function<void(int)> move_share = [&](int thread) {
      try {
        const auto begin = static_cast<int>(sites * thread / threads),
                   end = static_cast<int>(sites * (thread + 1) / threads);
        for (int start = begin - begin % run_length; start < end; start += run_length) {
          const Coordinates x = block_site(piece, start);
          const int from = std::max(begin, start), to = std::min(end, start + owned_sites(x, run));
          if (from >= to) continue;
          const std::span bytes(on_host_.data() + from * site_bytes_, (to - from) * site_bytes_);
          const std::uint64_t first = file_site(x) + (from - start);
          move(offset_ + first * site_bytes_, bytes);
          sums_[thread].add(first, bytes);
        }
      } catch (...) {
        errors[thread] = std::current_exception();
      }
    };
    Kokkos::parallel_for("tessera::lattice::move_file_data", Kokkos::RangePolicy<Host>(0, threads).set_chunk_size(1),
                         move_share);
    Host().fence("tessera::lattice::move_file_data");
    for (const std::exception_ptr& error : errors)
      if (error) std::rethrow_exception(error);
  }

  const io::File& file_;
  const Lattice& lattice_;
  RecordLayout layout_;
  std::uint64_t offset_;
  std::size_t site_bytes_;
  Coordinates axes_;  ///< The directions, from the one that runs fastest in the file.
  Coordinates boxes_, step_{};
  std::vector<ChecksumBuilder> sums_;  ///< One for each thread.
  Kokkos::View<std::byte*> on_device_;
  Kokkos::View<std::byte*, PinnedMemory> on_host_;
};

auto sites_of(const Lattice& lattice, const Piece& piece) {
  const Kokkos::RangePolicy<Execution, Kokkos::IndexType<int>> range(lattice.space(), 0, volume_of(piece.extents));
  return Kokkos::Experimental::require(range, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class G>
MatrixView<G> matrices_of(const Field<double>& field) {
  return {field.view<G::stored_reals>()};
}

template <class G, class Real>
ReadResult read_as(Stream& stream, Field<double>& field, double repair_above) {
  const Lattice& lattice = field.lattice();
  WorstLink::value_type worst{0, 0};
  const Checksum checksum = stream.read([&](const Piece& piece) {
    WorstLink::value_type found{};
    Kokkos::parallel_reduce(
        "tessera::lattice::decode", sites_of(lattice, piece),
        Decode<G, Real>{lattice.geometry(), stream.records<Real>(piece), matrices_of<G>(field), repair_above},
        WorstLink(found));
    if (found.val > worst.val) worst = found;
  });
  const double furthest = lattice.communicator().all_reduce(worst.val, MPI_MAX);
  return {checksum, std::sqrt(furthest),
          lattice.communicator().all_reduce(worst.val == furthest ? worst.loc : 0, MPI_MAX)};
}

template <class G, class Real>
Checksum write_as(Stream& stream, const Field<double>& field) {
  const Lattice& lattice = field.lattice();
  return stream.write([&](const Piece& piece) {
    Kokkos::parallel_for("tessera::lattice::encode", sites_of(lattice, piece),
                         Encode<G, Real>{lattice.geometry(), stream.records<Real>(piece), matrices_of<G>(field)});
  });
}

void shift_backward_links(Field<double>& links) {
  using G = SU3<Doubles>;
  const Lattice& lattice = links.lattice();
  const Field<double> aside(lattice, {.reals = G::stored_reals, .half = true}, "tessera::lattice::backward_links");
  for (int mu = 0; mu < lattice.dimensions(); ++mu) {
    const ShiftBackwardLinks<G> kernel{matrices_of<G>(links), matrices_of<G>(aside), mu};
    for_each_site("tessera::lattice::copy_backward_links", lattice, {.parity = Parity::odd}, kernel);
    apply_stencil("tessera::lattice::shift_backward_links", lattice, {.parity = Parity::even}, kernel, {Parity::odd},
                  aside);
  }
  lattice.space().fence("tessera::lattice::shift_backward_links");
}

}  // namespace

ReadResult read_field(const io::File& file, const Header& header, Content content, Field<double>& field) {
  Stream stream(file, header, content, field.lattice());
  const ReadResult result = with_group(header.group, [&]<class G>() {
    return (header.precision == 32 ? read_as<G, float> : read_as<G, double>)(stream, field, repair_threshold(header));
  });
  if (stream.layout().odd_sites) shift_backward_links(field);
  field.exchange();
  return result;
}

Checksum write_field(const io::File& file, const Header& header, Content content, const Field<double>& field) {
  Stream stream(file, header, content, field.lattice());
  return with_group(header.group, [&]<class G>() {
    return header.precision == 32 ? write_as<G, float>(stream, field) : write_as<G, double>(stream, field);
  });
}

}  // namespace tessera::lattice::files
