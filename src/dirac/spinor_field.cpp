#include <tessera/core/error.hpp>
#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/launch.hpp>
#include <tessera/solvers/vector.hpp>

namespace tessera::dirac {
namespace {

lattice::FieldShape spinor_shape(const lattice::Lattice& lattice, Parity parity, const Batch& batch, int reals) {
  if (lattice.dimensions() != 4)
    throw InputError("fermions need a lattice of 4 dimensions, not {}", lattice.dimensions());
  if (parity == Parity::both) throw InputError("a SpinorField is on the even or the odd sites; a Fermion has both");
  if (batch.members < 1 || batch.members > solvers::max_batch)
    throw InputError("a batch of {} spinor fields is not possible; it must be from 1 to {}", batch.members,
                     solvers::max_batch);
  if (batch.slices < 1 || batch.slices > max_slices)
    throw InputError("the fifth dimension has {} slices; it must have from 1 to {}", batch.slices, max_slices);
  return {.reals = reals, .batch = batch.spinors(), .half = true};
}

template <class View>
struct UniformNoise {
  View psi;
  RandomKey key;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const Random random(key, geometry.global_index(x), x.member);
    typename View::Reals reals;
    TESSERA_NO_UNROLL
    for (int first = 0; first < reals.size; first += 4) {
      const Vec<Doubles, 4> u = random.uniforms(first / 4);
      for (int k = 0; k < 4 && first + k < reals.size; ++k)
        reals[first + k] = convert<typename View::Real>(2 * u[k] - 1);
    }
    psi.store(x, reals);
  }
};

}  // namespace

template <class Storage, int Spins>
SpinorField<Storage, Spins>::SpinorField(const lattice::Lattice& lattice, Parity parity, const Batch& batch,
                                         const std::string& label)
    : parity_(parity),
      shape_(batch),
      field_(lattice, spinor_shape(lattice, parity, batch, View::stored_reals), label),
      entries_{lattice.geometry(), lattice.traversal(visit()), Divisor(batch.slices)} {}

template <class Storage, int Spins>
std::size_t SpinorField<Storage, Spins>::bytes(const lattice::Lattice& lattice, const Batch& batch) {
  return sizeof(Real) * View::stored_reals * batch.spinors() * lattice.stored_sites() * lane_count;
}

template <class Storage, int Spins>
lattice::Visit SpinorField<Storage, Spins>::visit() const {
  // Only every other site holds a spinor. The links of a hop compete with them for the cache, but less where
  // `load_once` tells it.
  constexpr int spinor_bytes = sizeof(Real) * View::stored_reals;
  constexpr int link_bytes = (on_gpu && std::floating_point<Storage> ? 1 : 2) * spinor_bytes;
  return {
      .parity = parity_, .batch = shape_.spinors(), .shared_bytes = spinor_bytes / 2 + link_bytes / shape_.spinors()};
}

template <class Storage, int Spins>
void SpinorField<Storage, Spins>::randomise(const RandomKey& key) {
  for_each_site("tessera::dirac::randomise", lattice(), visit(), UniformNoise<View>{view(), key});
}

template class SpinorField<Fixed16>;
template class SpinorField<float>;
template class SpinorField<double>;
template class SpinorField<Fixed16, 1>;
template class SpinorField<float, 1>;
template class SpinorField<double, 1>;
static_assert(solvers::Vector<SpinorField<Fixed16>>);

}  // namespace tessera::dirac
