#include <tessera/dirac/domain_wall_impl.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

using Matrix = DomainWallOperator<double>::Matrix;

/// out = factor D psi, on the sites of its parity.
void apply_on_parity(const DomainWallOperator<double>& dirac, SpinorField<double>& out, double factor,
                     const Fermion<double>& psi) {
  const auto &own = psi[out.parity()], &other = psi[opposite(out.parity())];
  const DomainWallOptions& options = dirac.options();
  dirac.wilson().hopping().check(out, other, own);
  dirac.check_slices(out);
  const double d = dirac.wilson().diagonal();
  const Divisor slices(options.slices);
  const NearestSlices b{other.view(), slices, options.b5, options.c5, options.mass};
  const NearestSlices t{own.view(), slices, d * options.b5 + 1, d * options.c5 - 1, options.mass};
  const HopAndAdd<WilsonHop<double, NearestSlices>, NearestSlices, Identity, Identity> stencil{
      dirac.wilson().hopping().of(b, -0.5 * factor, Dagger::no), {}, t, {}, factor};
  while_ghosts_arrive(other.field(), {other.parity()}, [&](Region region) {
    store_stencil<GpuBounds<128, 2>>("tessera::dirac::domain_wall", out, stencil, region);
  });
}

}  // namespace

template <class Storage>
void DomainWallOperator<Storage>::apply(Fermion<Storage>& out, const Fermion<Storage>& in, Dagger dagger) const
  requires std::same_as<Storage, double>
{
  if (&out == &in) throw InputError("the domain-wall operator cannot write to the field that it reads");
  for (const Parity parity : {Parity::even, Parity::odd}) {
    if (dagger == Dagger::no) {
      apply_on_parity(*this, out[parity], 1, in);
    } else {
      hop_and_add_mixed(out[parity], -0.5, in[opposite(parity)], Matrix::a, in[parity], dagger);
      mix(out[parity], Matrix::b, 1, out[parity], 0, out[parity], dagger);
    }
  }
}

template class DomainWallOperator<double>;

namespace {

class DomainWallSystem : public SystemOf<DomainWallOperator, spins> {
 public:
  using SystemOf::SystemOf;

  int slices() const override { return options().slices; }
  Spectrum spectrum() const override { return Spectrum::around_the_origin; }
  double diagonal() const override {
    return dirac().wilson().diagonal() + 2 / (std::abs(options().b5) + std::abs(options().c5));
  }

  void start(Whole& x, const Whole& b) const override {
    x.odd.set_zero();
    dirac().mix(x.even, Matrix::t_inverse, 1, b.even, 0, b.even);
  }

  void residual(Half& r, const Whole& x, const Whole& b) const override {
    apply_on_parity(dirac(), r, -1, x);
    solvers::combine(r, 1, r, 1, b[r.parity()]);
  }

  bool precondition(Half& r) const override {
    if (options().preconditioning == Preconditioning::asymmetric) return false;
    dirac().mix(r, Matrix::a_inverse, 1, r, 0, r);
    return true;
  }

  void correct(Whole& x, Half& y) const override {
    dirac().mix(x.odd, Matrix::b_inverse, 1, y, 1, x.odd);
    dirac().hop_and_mix(x.even, Matrix::t_inverse, 0.5, y, 1, x.even);
  }

  std::size_t rounded_bytes(int number_bytes) const override {
    return std::size_t{lattice().stored_sites()} * lane_count * 8 * 12 * number_bytes;
  }

 private:
  const DomainWallOptions& options() const { return dirac().options(); }
};

}  // namespace

void check_domain_wall(const lattice::GaugeField& links, const DomainWallOptions& options) {
  check_links(links, "domain-wall");
  if (options.slices < 1 || options.slices > max_slices)
    throw InputError("ls is {}; it must be from 1 to {}", options.slices, max_slices);
  if (!(options.m5 > -100 && options.m5 < 4))
    throw InputError("m5 is {}; it must be above -100 and below 4", options.m5);
  for (const auto& [name, value] : {std::pair{"the mass", options.mass}, {"b5", options.b5}, {"c5", options.c5}})
    if (!(std::abs(value) <= 100)) throw InputError("{} is {}; it must be from -100 to 100", name, value);
  detail::fifth_dimension_weights(options);
}

std::shared_ptr<const EvenOddSystem<spins>> domain_wall_system(const lattice::GaugeField& links,
                                                               const DomainWallOptions& options) {
  return std::make_shared<DomainWallSystem>(DomainWallOperator<double>(links, options));
}

}  // namespace tessera::dirac
