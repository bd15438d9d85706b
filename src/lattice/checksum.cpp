#include <tessera/lattice/launch.hpp>
#include <tessera/lattice/observables.hpp>

namespace tessera::lattice {
namespace {

/// Hashes each site, and returns the hash in pieces so small that their sum over any lattice is a whole double.
struct SiteHash {
  RawView<double> field;
  FieldShape shape;

  static constexpr int pieces = 8, piece_bits = 8;
  using Words = Lanes<std::uint64_t>;

  TESSERA_INLINE Vec<Doubles, pieces> operator()(const Geometry& geometry, const Site& x) const {
    Words hash = mixed(bit_cast<Words>(geometry.global_index(x)));
    for (int component = 0; component < shape.components; ++component)
      for (int k = 0; k < shape.reals; ++k)
        hash = mixed(hash ^ bit_cast<Words>(*field.pointer(x, component, k, shape.reals)));
    Vec<Doubles, pieces> result;
    TESSERA_UNROLL
    for (int k = 0; k < pieces; ++k) result[k] = convert<double>(hash >> k * piece_bits & ((1 << piece_bits) - 1));
    return result;
  }

  /// The output function of SplitMix64.
  TESSERA_INLINE static Words mixed(Words z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
};

/// The sum of the sites' hashes, modulo 2^64.
std::uint64_t checksum(const Field<double>& field) {
  if (field.shape().components == 0) return 0;
  const auto sums =
      sum_over_sites("tessera::lattice::checksum", field.lattice(), {}, SiteHash{field.raw(), field.shape()});
  std::uint64_t total = 0;
  for (int k = 0; k < SiteHash::pieces; ++k) total += static_cast<std::uint64_t>(sums[k]) << k * SiteHash::piece_bits;
  return total;
}

}  // namespace

std::uint64_t checksum(const Configuration& configuration) {
  return checksum(configuration.links.field()) + 3 * checksum(configuration.higgs.field());
}

}  // namespace tessera::lattice
