#include <tessera/core/error.hpp>
#include <tessera/dirac/clover.hpp>
#include <tessera/dirac/hopping.hpp>
#include <tessera/kernels/dirac/clover_setup.hpp>
#include <tessera/lattice/rounding.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

using lattice::Field;

Field<double> clover_term(const lattice::GaugeField& links, double factor) {
  const Field<double> strength = field_strength(links);
  Field<double> term(links.lattice(), {.reals = clover_reals}, "tessera::dirac::clover");
  for_each_site("tessera::dirac::assemble_clover", links.lattice(), {},
                AssembleClover{strength.view<9>(), {term.view<clover_reals>()}, factor});
  return term;
}

double factorise(const Field<double>& term, const lattice::RawView<double>& inverse, double twist, Parity parity) {
  return sum_over_sites<GpuBounds<128, 4>>("tessera::dirac::invert_clover", term.lattice(), {.parity = parity},
                                           InvertClover{{term.view<clover_reals>()}, inverse, twist})[0];
}

}  // namespace

Field<double> field_strength(const lattice::GaugeField& links) {
  check_links(links, "clover");
  Field<double> strength(links.lattice(), {.reals = 9, .components = planes}, "tessera::dirac::field_strength");
  constexpr int link_bytes = 4 * sizeof(double) * lattice::SU3<double>::stored_reals;
  for_each_site<GpuBounds<128, 2>>("tessera::dirac::field_strength", links.lattice(), {.shared_bytes = link_bytes},
                                   FieldStrength{links.view<lattice::SU3<Doubles>>(), strength.view<9>()});
  return strength;
}

CloverFields<double> make_clover(const lattice::GaugeField& links, double factor, double twist) {
  CloverFields<double> clover{
      clover_term(links, factor),
      {links.lattice(), {.reals = clover_inverse_reals, .half = true}, "tessera::dirac::clover_inverse"}};
  if (!std::isfinite(factorise(clover.term, clover.inverse.raw(), twist, Parity::even)))
    throw Error("the clover term is singular or not finite at some site; check the links, the mass and csw");
  return clover;
}

template <class Storage>
CloverFields<RealOf<Storage>> rounded(const CloverFields<double>& precise) {
  using lattice::StoredView;
  return {lattice::rounded<StoredView<Storage, clover_reals>>(precise.term, Parity::both, "tessera::dirac::clover"),
          lattice::rounded<StoredView<Storage, clover_inverse_reals>>(precise.inverse, Parity::even,
                                                                      "tessera::dirac::clover_inverse")};
}
template CloverFields<float> rounded<Fixed16>(const CloverFields<double>&);
template CloverFields<float> rounded<float>(const CloverFields<double>&);
template CloverFields<double> rounded<double>(const CloverFields<double>&);

double trace_log(const CloverFields<double>& clover, double twist, Parity parity) {
  return factorise(clover.term, {}, twist, parity);
}

}  // namespace tessera::dirac
