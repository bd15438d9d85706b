#include <tessera/core/error.hpp>
#include <tessera/dirac/fattening.hpp>
#include <tessera/dirac/hopping.hpp>
#include <tessera/kernels/lattice/polar.hpp>
#include <tessera/lattice/launch.hpp>

namespace tessera::dirac {
namespace {

using lattice::GeneralView, lattice::Geometry, lattice::Site;

constexpr int matrix_bytes = 18 * sizeof(double);

struct AddThirdRows {
  lattice::MatrixView<lattice::SU3<Doubles>> from;
  GeneralView to;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) to.store(x, mu, {from(x, mu)});
  }
};

struct ProjectLinks {
  GeneralView links;

  TESSERA_INLINE void operator()(const Geometry& /*geometry*/, const Site& x) const {
    TESSERA_NO_UNROLL
    for (int mu = 0; mu < 4; ++mu) links.store(x, mu, {unitary_factor(links(x, mu))});
  }
};

const lattice::Lattice& checked_lattice(const lattice::GaugeField& links) {
  check_staggered_links(links);
  return links.lattice();
}

void check_one_on_each_link(const LinkMatrices& links) {
  if (links.shape().components != 4)
    throw InputError("links need a matrix for each of 4 directions, not {}", links.shape().components);
}

ImprovedLinks improved_links(const LinkMatrices& unitary, const PathWeights& weights, double naik_weight) {
  return {fat_links(unitary, weights), long_links(unitary, naik_weight), naik_weight};
}

}  // namespace

void check_staggered_links(const lattice::GaugeField& links) { check_links(links, "staggered"); }

void check_tadpole(double tadpole) {
  if (!(tadpole >= 0.1 && tadpole <= 1))
    throw InputError("the tadpole factor is {}; it must be from 0.1 to 1", tadpole);
}

void check_naik_epsilon(double naik_epsilon) {
  if (!(naik_epsilon > -1 && naik_epsilon <= 1))
    throw InputError("the Naik epsilon is {}; it must be above -1 and at most 1", naik_epsilon);
}

LinkMatrices::LinkMatrices(const lattice::Lattice& lattice, const std::string& label, int components)
    : Field(lattice, {.reals = 18, .components = components}, label) {
  if (lattice.dimensions() != 4)
    throw InputError("smeared links need a lattice of 4 dimensions, not {}", lattice.dimensions());
}

LinkMatrices::LinkMatrices(const lattice::GaugeField& links)
    : LinkMatrices(checked_lattice(links), "tessera::dirac::thin_links") {
  update_sites("tessera::dirac::add_third_rows", lattice(), {},
               AddThirdRows{links.view<lattice::SU3<Doubles>>(), matrices()}, {}, *this);
}

LinkMatrices fat_links(const LinkMatrices& unitary, const PathWeights& weights) {
  check_one_on_each_link(unitary);
  const lattice::Lattice& lattice = unitary.lattice();
  LinkMatrices fat(lattice, "tessera::dirac::fat_links");
  const LinkMatrices a(lattice, "tessera::dirac::inner_staples", 3), b(lattice, "tessera::dirac::middle_staples", 3);
  const lattice::Visit visit{.shared_bytes = 10 * matrix_bytes, .tiled = true};
  using Bounds = GpuBounds<128, 2>;
  for (int mu = 0; mu < 4; ++mu) {
    const Staples staples{unitary.matrices(), mu, weights};
    update_sites<Bounds>("tessera::dirac::inner_staples", lattice, visit, InnerStaples{staples, a.matrices()}, {}, a);
    update_sites<Bounds>("tessera::dirac::middle_staples", lattice, visit,
                         MiddleStaples{staples, a.matrices(), b.matrices()}, {}, b);
    for_each_site<Bounds>("tessera::dirac::outer_staples", lattice, visit,
                          OuterStaples{staples, b.matrices(), fat.matrices()});
  }
  fat.exchange();
  return fat;
}

LinkMatrices long_links(const LinkMatrices& links, double weight) {
  check_one_on_each_link(links);
  const auto extended = [&](const LinkMatrices& line, double factor) {
    LinkMatrices longer(links.lattice(), "tessera::dirac::long_links");
    update_sites("tessera::dirac::extend_lines", links.lattice(), {.shared_bytes = 8 * matrix_bytes},
                 ExtendLines{links.matrices(), line.matrices(), longer.matrices(), factor}, {}, longer);
    return longer;
  };
  return extended(extended(links, 1), weight);
}

void project_to_u3(LinkMatrices& links) {
  check_one_on_each_link(links);
  update_sites<GpuBounds<128, 3>>("tessera::dirac::project_to_u3", links.lattice(), {}, ProjectLinks{links.matrices()},
                                  {}, links);
}

ImprovedLinks asqtad_links(const lattice::GaugeField& links, double tadpole) {
  check_tadpole(tadpole);
  // A path of n links is divided by u0^(n - 1).
  const double two = 1 / (tadpole * tadpole), four = two * two;
  return improved_links(LinkMatrices(links), {5.0 / 8, two / 16, four / 64, two * four / 384, -four / 16}, -two / 24);
}

ImprovedLinks hisq_links(const lattice::GaugeField& links, double naik_epsilon) {
  check_naik_epsilon(naik_epsilon);
  LinkMatrices w = fat_links(LinkMatrices(links), {1.0 / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384, 0});
  project_to_u3(w);
  return improved_links(w, {1 + naik_epsilon / 8, 1.0 / 16, 1.0 / 64, 1.0 / 384, -1.0 / 8}, -(1 + naik_epsilon) / 24);
}

}  // namespace tessera::dirac
