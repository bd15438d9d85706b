// The lattices and theories that tests run on.
#pragma once

#include "support/world.hpp"

#include <tessera/lattice/action.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace tessera::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

inline lattice::Lattice world_lattice(const lattice::Extents& extents, const lattice::LatticeOptions& options = {}) {
  return {Execution(), world(), extents, options};
}

/// Extents whose boxes fill all SIMD lanes, leave some idle, or overhang; and uneven blocks on 2 and 4 ranks.
inline std::vector<lattice::Extents> awkward_extents() {
  return {{8, 12},      {6, 10},       {22, 22},      {4, 6, 8},    {22, 2, 26},
          {4, 4, 4, 8}, {6, 2, 6, 10}, {12, 4, 2, 2}, {6, 6, 6, 6}, {2, 2, 2, 22}};
}

struct Theory {
  lattice::Group group;
  lattice::Couplings couplings;

  int doublets() const { return static_cast<int>(couplings.doublets.size()); }
};

inline Theory two_doublets() {
  return {lattice::Group::su2, {2.3, {{0.2, 0.5}, {0.32, 0.4}}, lattice::Mixing{-0.1, {0.2, 0.13, 0.05, 0.04, -0.03}}}};
}

inline std::vector<Theory> theories() {
  using enum lattice::Group;
  return {{u1, {1.1}}, {su2, {2.2}}, {su3, {5.7}}, two_doublets(), {su2, {2.0, {{0.2, 0.5}, {0.05, 0}, {-0.3, 4}}}}};
}

}  // namespace tessera::test
