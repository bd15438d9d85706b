#pragma once

#include <tessera/core/communicator.hpp>

#include <map>
#include <string>
#include <vector>

namespace tessera::apps {

struct Setting {
  std::string text;                  ///< As it would be typed after its flag.
  std::string origin;                ///< For messages: the flag, or the file, line and key.
  std::vector<std::string> entries;  ///< Of a list, whose own commas are lost in the text.
};

/// The settings of a TOML file, by the names of their flags.
std::map<std::string, Setting> read_config_file(const Communicator& world, const std::string& path);

}  // namespace tessera::apps
