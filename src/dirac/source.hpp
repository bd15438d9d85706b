// The sources of propagators, which docs/propagators.md defines.
#pragma once

#include <tessera/dirac/spinor_field.hpp>
#include <tessera/lattice/configuration.hpp>

#include <array>
#include <optional>

namespace tessera::dirac {

enum class SourceType { point, wall, z2, gaussian };

/// The name of the enumerator.
std::string to_string(SourceType type);

/// A parameter that the type does not have must stay empty.
struct Source {
  SourceType type = SourceType::point;
  std::array<int, 4> site = {};            ///< x, y, z, t
  std::optional<std::uint64_t> seed = {};  ///< Of Z2 noise. The default is 1.
  std::optional<double> width = {};        ///< Of a Gaussian, which on unit links approaches exp(-r^2 / width^2).
  std::optional<int> steps = {};           ///< Of its smearing. The default is 3 width^2.

  lattice::Coordinates centre() const { return {site[0], site[1], site[2], site[3]}; }
  friend bool operator==(const Source&, const Source&) = default;

  /// Calls `visit(name, parameter)` for each of the optional parameters, with the name of its flag.
  template <class Self, class Visit>
  static void for_each_parameter(Self& source, const Visit& visit) {
    visit("seed", source.seed);
    visit("source-width", source.width);
    visit("source-steps", source.steps);
  }
};

/// Gives every parameter of the type a value. Throws InputError, naming the cause, if there is no such source.
Source with_defaults(Source source, const lattice::Extents& extents);

/// The source for each of the three colours, which is the same for all spins. That of staggered fermions lies on every
/// other site in each direction of space, so that it keeps their tastes apart.
StaggeredFermion<double> colour_sources(const lattice::GaugeField& links, const Source& source, bool staggered);

}  // namespace tessera::dirac
