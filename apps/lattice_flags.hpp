// Flags that the lattice commands share.
#pragma once

#include "command_line.hpp"

#include <tessera/lattice/files/options.hpp>

namespace tessera::apps {

/// Takes 8x8x8x16, or a list.
inline Flag& extents_option(CommandLine& line, const std::string& name, lattice::Extents& target,
                            const std::string& help) {
  const auto set = [&target](const std::string& text) {
    target = lattice::parse_extents(fmt::format("{}", fmt::join(split_list(text), "x")));
  };
  return line.add({name, "XxYxZxT", help, set});
}

inline void group_option(CommandLine& line, std::optional<lattice::Group>& target, const std::string& help) {
  using lattice::Group;
  line.choice("group", target, named({Group::u1, Group::su2, Group::su3}), help);
}

inline void grid_option(CommandLine& line, lattice::Extents& target) {
  extents_option(line, "grid", target, "Ranks in each direction (default: the least work and surface for each)");
}

/// For a command that calls `lattice::load_configuration`.
inline void load_options(CommandLine& line, lattice::LoadOptions& target) {
  group_option(line, target.group, "The gauge group of a file with no header");
  extents_option(line, "lattice", target.extents, "The extents of a file with no header");
  grid_option(line, target.grid);
}

}  // namespace tessera::apps
