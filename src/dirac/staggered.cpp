#include <tessera/core/error.hpp>
#include <tessera/dirac/staggered.hpp>
#include <tessera/dirac/staggered_links.hpp>
#include <tessera/lattice/deep_halo.hpp>

namespace tessera::dirac {
namespace {

using PreciseLinks = std::shared_ptr<const StaggeredLinks<double>>;

double checked_mass(double mass) {
  if (!(mass >= 1e-9 && mass <= 1e6)) throw InputError("the staggered mass is {}; it must be from 1e-9 to 1e6", mass);
  return mass;
}

template <class Links>
PreciseLinks paired(const Links& links, TimeBoundary time_boundary) {
  return std::make_shared<StaggeredLinks<double>>(links, time_boundary);
}

PreciseLinks links_for(const lattice::GaugeField& links, const StaggeredOptions& options) {
  check_staggered(links, options);
  if (options.improvement == Improvement::none) return paired(LinkMatrices(links), options.time_boundary);
  return paired(options.improvement == Improvement::asqtad ? asqtad_links(links, options.tadpole)
                                                           : hisq_links(links, options.naik_epsilon),
                options.time_boundary);
}

template <class Storage>
std::shared_ptr<const StaggeredLinks<Storage>> in_precision(const PreciseLinks& precise) {
  if constexpr (std::is_same_v<Storage, double>) {
    return precise;
  } else {
    return std::make_shared<StaggeredLinks<Storage>>(*precise);
  }
}

/// D maps (-H y / 2, mass y) on the even and odd sites to (0, M y).
class StaggeredSystem : public SystemOf<StaggeredOperator, 1> {
 public:
  using SystemOf::SystemOf;

  Spectrum spectrum() const override { return Spectrum::positive; }
  double diagonal() const override { return 2 * dirac().mass(); }
  std::size_t rounded_bytes(int number_bytes) const override { return dirac().links().size() * number_bytes; }

  void start(Whole& x, const Whole& b) const override {
    x.odd.set_zero();
    solvers::combine(x.even, 1 / dirac().mass(), b.even, 0, b.even);
  }
  void residual(Half& r, const Whole& x, const Whole& b) const override {
    dirac().hop_and_add(r, -0.5, x[opposite(r.parity())], 1, b[r.parity()]);
    solvers::combine(r, 1, r, -dirac().mass(), x[r.parity()]);
  }
  /// Solving the even sites anew would divide the rounding errors of H x by the mass, every time.
  void correct(Whole& x, Half& y) const override {
    dirac().hop_and_add(x.even, -0.5, y, 1, x.even);
    solvers::combine(x.odd, 1, x.odd, dirac().mass(), y);
  }
};

}  // namespace

void check_staggered(const lattice::GaugeField& links, const StaggeredOptions& options) {
  check_staggered_links(links);
  checked_mass(options.mass);
  check_naik_epsilon(options.naik_epsilon);
  check_tadpole(options.tadpole);
  if (options.naik_epsilon != 0 && options.improvement != Improvement::hisq)
    throw InputError("the Naik epsilon is {}, but only HISQ has one", options.naik_epsilon);
  if (options.tadpole != 1 && options.improvement != Improvement::asqtad)
    throw InputError("the tadpole factor is {}, but only asqtad has one", options.tadpole);
}

template <class Storage>
StaggeredOperator<Storage>::StaggeredOperator(const PreciseLinks& precise, double mass)
    : mass_(checked_mass(mass)),
      links_(in_precision<Storage>(precise)),
      halo_(std::make_shared<lattice::DeepHalo<RealOf<Storage>>>(lattice())) {}

template <class Storage>
StaggeredOperator<Storage>::StaggeredOperator(const lattice::GaugeField& links, const StaggeredOptions& options)
    : StaggeredOperator(links_for(links, options), options.mass) {}

template <class Storage>
StaggeredOperator<Storage>::StaggeredOperator(const ImprovedLinks& links, double mass, TimeBoundary time_boundary)
    : StaggeredOperator(paired(links, time_boundary), mass) {}

template <class Storage>
StaggeredOperator<Storage> StaggeredOperator<Storage>::with_mass(double mass) const {
  StaggeredOperator other = *this;
  other.mass_ = checked_mass(mass);
  return other;
}

template <class Storage>
const lattice::Lattice& StaggeredOperator<Storage>::lattice() const {
  return links_->lattice();
}

template <class Storage>
void StaggeredOperator<Storage>::apply(Whole& out, const Whole& in, Dagger dagger) const {
  if (&out == &in) throw InputError("the staggered operator cannot write to the field that it reads");
  const double half = dagger == Dagger::yes ? -0.5 : 0.5;
  hop_and_add(out.even, half, in.odd, mass_, in.even);
  hop_and_add(out.odd, half, in.even, mass_, in.odd);
}

template <class Storage>
void StaggeredOperator<Storage>::apply_schur(const Destination<Half>& out, const Half& in, Half& scratch,
                                             Dagger /*dagger*/) const {
  hop(scratch, in);
  hop_and_add(out, -0.25, scratch, mass_ * mass_, in);
}

// All but `hop_and_add`, whose kernels are compiled apart.
template class StaggeredOperator<Fixed16>;
template class StaggeredOperator<float>;
template class StaggeredOperator<double>;

std::shared_ptr<const EvenOddSystem<1>> staggered_system(const lattice::GaugeField& links,
                                                         const StaggeredOptions& options) {
  return staggered_system(StaggeredOperator<double>(links, options));
}

std::shared_ptr<const EvenOddSystem<1>> staggered_system(const StaggeredOperator<double>& dirac) {
  return std::make_shared<StaggeredSystem>(dirac);
}

}  // namespace tessera::dirac
