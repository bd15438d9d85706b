#include <tessera/core/error.hpp>
#include <tessera/dirac/launch.hpp>
#include <tessera/dirac/wilson.hpp>

#include <cmath>

namespace tessera::dirac {
namespace {

template <class Term>
struct AtSite {
  Term term;
  SpinorView<double> in;
  double factor;

  TESSERA_INLINE auto operator()(const Geometry& /*geometry*/, const Site& x) const {
    return factor * reals_of(term(term.load(x), x, in(x)));
  }
};

class WilsonSystem : public SystemOf<WilsonOperator, spins> {
 public:
  using SystemOf::SystemOf;

  Spectrum spectrum() const override {
    return dirac().twist() == 0 ? Spectrum::right_half : Spectrum::around_the_origin;
  }
  double diagonal() const override { return std::hypot(dirac().diagonal(), dirac().options().twisted_mass); }

  void start(Whole& x, const Whole& b) const override {
    dirac().hopping().check(x.even, b.odd, b.even);
    x.odd.set_zero();
    const auto invert = [&]<class Term>(const Term& term, double factor) {
      store_stencil<GpuBounds<128, 2>>("tessera::dirac::invert_site_term", x.even,
                                       AtSite<Term>{term, b.even.view(), factor / dirac().diagonal()}, Region::all);
    };
    if (const auto& clover = dirac().clover()) {
      invert(inverse_of<double>(*clover, dirac().twist()), 1);
    } else {
      invert(twist_of<double>(-dirac().twist()), 1 / (1 + dirac().twist() * dirac().twist()));
    }
  }

  void residual(Half& r, const Whole& x, const Whole& b) const override {
    dirac().hop_and_add_site_term(r, 0.5, x[opposite(r.parity())], -1, x[r.parity()]);
    solvers::combine(r, 1, r, 1, b[r.parity()]);
  }

  void correct(Whole& x, Half& y) const override {
    solvers::combine(x.odd, 1, x.odd, 1 / dirac().diagonal(), y);
    dirac().hop_and_invert(x.even, dirac().kappa(), y, 1, x.even);
  }

  std::size_t rounded_bytes(int number_bytes) const override {
    // The numbers of a pair of sites, with room for the scales of 16-bit elements.
    const int numbers = 8 * 12 + (dirac().clover() ? 2 * clover_reals + clover_inverse_reals + 6 : 0);
    return std::size_t{lattice().stored_sites()} * lane_count * numbers * number_bytes;
  }
};

}  // namespace

void check_wilson(const lattice::GaugeField& links, const WilsonOptions& options) {
  check_links(links, "Wilson");
  if (!(options.mass > -4 && options.mass <= 1e9))
    throw InputError("the mass is {}; it must be above -4 and at most 1e9", options.mass);
  if (!(std::abs(options.csw) <= 100)) throw InputError("csw is {}; it must be from -100 to 100", options.csw);
  if (!(std::abs(options.twisted_mass) <= 100))
    throw InputError("the twisted mass is {}; it must be from -100 to 100", options.twisted_mass);
}

double trace_log(const WilsonOperator<double>& dirac, Parity parity) {
  const double eigenvalues = 12.0 * static_cast<double>(dirac.lattice().volume()) / (parity == Parity::both ? 1 : 2);
  const auto& clover = dirac.clover();
  return eigenvalues * std::log(dirac.diagonal()) +
         (clover ? trace_log(*clover, dirac.twist(), parity) : eigenvalues * std::log(std::hypot(1, dirac.twist())));
}

std::shared_ptr<const EvenOddSystem<spins>> wilson_system(const lattice::GaugeField& links,
                                                          const WilsonOptions& options) {
  return std::make_shared<WilsonSystem>(WilsonOperator<double>(links, options));
}

}  // namespace tessera::dirac
