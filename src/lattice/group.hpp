#pragma once

#include <string>

namespace tessera::lattice {

/// The value is the number of colours.
enum class Group : int { u1 = 1, su2 = 2, su3 = 3 };

constexpr int colours(Group group) { return static_cast<int>(group); }

/// "u1", "su2" or "su3".
inline std::string to_string(Group group) { return (group == Group::u1 ? "u" : "su") + std::to_string(colours(group)); }

}  // namespace tessera::lattice
