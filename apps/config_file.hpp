#pragma once

#include <tessera/core/communicator.hpp>

#include <map>
#include <string>

namespace tessera::apps {

struct Setting {
  std::string text;    ///< As it would be typed after its flag.
  std::string origin;  ///< For messages: the flag, or the file, line and key.
};

/// The settings of a TOML file, by the names of their flags.
std::map<std::string, Setting> read_config_file(const Communicator& world, const std::string& path);

}  // namespace tessera::apps
