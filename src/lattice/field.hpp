#pragma once

#include <tessera/core/exchange.hpp>
#include <tessera/kernels/lattice/field_view.hpp>
#include <tessera/lattice/lattice.hpp>

#include <optional>
#include <span>

namespace tessera::lattice {

struct FieldShape {
  int reals;           ///< In one element, such as a link or a spinor.
  int components = 1;  ///< Elements at a site that are stored apart, such as the directions of links.
  int batch = 1;       ///< Fields that are stored interleaved, so that one pass serves them all.
  bool half = false;   ///< On the sites of one parity only; its users keep track of which.

  friend bool operator==(const FieldShape&, const FieldShape&) = default;
};

/// What an exchange of ghosts moves.
struct HaloPart {
  Parity parity = Parity::both;
  /// If set, only one component of each site: the one in bits 2c and 2c + 1, for a site at corner c.
  std::optional<std::uint32_t> component_by_corner = {};
};

/// Real numbers on the sites of a lattice, in the layout of field_view.hpp. Real is float or double.
template <class Real>
class Field {
 public:
  /// A field of zeros.
  Field(const Lattice& lattice, const FieldShape& shape, const std::string& label);
  /// Uses the caller's memory as it is, without copying. It must have `storage_size` entries.
  Field(const Lattice& lattice, const FieldShape& shape, const Kokkos::View<Real*>& storage);
  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;

  static std::size_t storage_size(const Lattice& lattice, const FieldShape& shape);

  const Lattice& lattice() const { return lattice_; }
  const FieldShape& shape() const { return shape_; }
  const Kokkos::View<Real*>& storage() const { return storage_; }
  const RawView<Real>& raw() const { return raw_; }
  /// N must be `shape().reals`.
  template <int N>
  FieldView<Real, N> view() const {
    return {raw_};
  }

  /// Takes the values, and the ghosts, of a field of the same lattice and shape.
  void copy_from(const Field& other);
  void set_zero();

  /// The values of this rank's block on the host, as [site][component][member][real] with x fastest. A half field lists
  /// the sites of the given parity.
  std::vector<Real> download(Parity parity = Parity::both) const;
  /// The inverse of `download`. It also fills the ghosts.
  void upload(std::span<const Real> values, Parity parity = Parity::both);

  /// Sends the boundary sites on their way to the ghosts that copy them. Until `finish_exchange`, kernels may run that
  /// do not read this field's ghosts or seams. Both are a cache, so a constant field can refresh them.
  void start_exchange(const HaloPart& part = {}) const;
  /// `receive_ghosts` and `copy_seams`.
  void finish_exchange(const HaloPart& part = {}) const;
  void exchange(const HaloPart& part = {}) const;

  void receive_ghosts(const HaloPart& part = {}) const;
  /// Refreshes the copies of sites where boxes overhang. Interior sites read them too.
  void copy_seams(const HaloPart& part = {}) const;

 private:
  Lattice lattice_;
  FieldShape shape_;
  Kokkos::View<Real*> storage_;
  RawView<Real> raw_;
  mutable Exchange exchange_;
};

extern template class Field<float>;
extern template class Field<double>;

}  // namespace tessera::lattice
