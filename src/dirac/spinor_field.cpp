#include <tessera/core/error.hpp>
#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/launch.hpp>
#include <tessera/solvers/vector.hpp>

namespace tessera::dirac {
namespace {

lattice::FieldShape spinor_shape(const lattice::Lattice& lattice, Parity parity, int batch) {
  if (lattice.dimensions() != 4)
    throw InputError("fermions need a lattice of 4 dimensions, not {}", lattice.dimensions());
  if (parity == Parity::both) throw InputError("a SpinorField is on the even or the odd sites; a Fermion has both");
  if (batch < 1 || batch > solvers::max_batch)
    throw InputError("a batch of {} spinor fields is not possible; it must be from 1 to {}", batch, solvers::max_batch);
  return {.reals = spinor_reals, .batch = batch, .half = true};
}

template <class Real>
struct UniformNoise {
  SpinorView<Real> psi;
  RandomKey key;

  TESSERA_INLINE void operator()(const Geometry& geometry, const Site& x) const {
    const Random random(key, geometry.global_index(x), x.member);
    for (int draw = 0; draw < spinor_reals / 4; ++draw) {
      const Vec<Doubles, 4> u = random.uniforms(draw);
      TESSERA_UNROLL
      for (int k = 0; k < 4; ++k) *psi.field.pointer(x, 0, 4 * draw + k, spinor_reals) = convert<Real>(2 * u[k] - 1);
    }
  }
};

}  // namespace

template <class Real>
SpinorField<Real>::SpinorField(const lattice::Lattice& lattice, Parity parity, int batch, const std::string& label)
    : parity_(parity),
      field_(lattice, spinor_shape(lattice, parity, batch), label),
      entries_{lattice.geometry(), lattice.traversal(visit())} {}

template <class Real>
lattice::Visit SpinorField<Real>::visit() const {
  // Only every other site holds a spinor. The links of a hop compete with them for the cache.
  constexpr int link_reals = 4 * 12;
  const int reals = spinor_reals / 2 + link_reals / batch();
  return {.parity = parity_, .batch = batch(), .shared_bytes = reals * static_cast<int>(sizeof(Real))};
}

template <class Real>
void SpinorField<Real>::randomise(const RandomKey& key) {
  for_each_site("tessera::dirac::randomise", lattice(), visit(), UniformNoise<Real>{view(), key});
}

template class SpinorField<float>;
template class SpinorField<double>;
static_assert(solvers::Vector<SpinorField<float>>);

}  // namespace tessera::dirac
