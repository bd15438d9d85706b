#include <tessera/core/error.hpp>
#include <tessera/dirac/hopping.hpp>
#include <tessera/lattice/rounding.hpp>

namespace tessera::dirac {

void check_links(const lattice::GaugeField& links, const std::string& fermions) {
  if (links.group() != lattice::Group::su3 || links.lattice().dimensions() != 4)
    throw InputError("{} fermions need su3 links in 4 dimensions, not {} links in {}", fermions,
                     to_string(links.group()), links.lattice().dimensions());
}

template <class Storage>
Hopping<Storage>::Hopping(const lattice::Field<double>& links, TimeBoundary boundary)
    : links_(lattice::rounded<LinkView<Storage>>(links, Parity::both, "tessera::dirac::links")), boundary_(boundary) {
  if constexpr (!std::is_same_v<Storage, double>) links_.exchange();
}

template <class Storage>
void Hopping<Storage>::check(const Half& out, const Half& in, const Half& addend) const {
  for (const Half* field : {&out, &in, &addend})
    if (field->lattice() != lattice() || field->shape() != out.shape())
      throw InputError("the spinor fields of a hop must have the operator's lattice, and batches of one size");
  if (in.parity() == out.parity() || addend.parity() != out.parity())
    throw InputError("a hop goes from one parity to the other");
}

template class Hopping<Fixed16>;
template class Hopping<float>;
template class Hopping<double>;

}  // namespace tessera::dirac
