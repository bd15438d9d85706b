#include "config_file.hpp"

#include <tessera/core/error.hpp>

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace tessera::apps {
namespace {

constexpr std::size_t most_bytes = 1 << 18;
/// toml++ limits the nesting of values, but recurses once for each part of a dotted key.
constexpr std::ptrdiff_t most_dots = 1 << 13;

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (!file.is_open() || file.bad()) throw InputError("--config: cannot read {}: {}", path, std::strerror(errno));
  if (text.size() > most_bytes || std::ranges::count(text, '.') > most_dots)
    throw InputError("--config: {} is over the limit of {} KiB or {} dots", path, most_bytes / 1024, most_dots);
  if (text.find('\0') != std::string::npos) throw InputError("--config: {} is not UTF-8 text; save it as such", path);
  return text;
}

std::string scalar_text(const toml::node& node, const std::string& origin) {
  if (const auto* value = node.as_string()) return value->get();
  if (const auto* value = node.as_integer()) return fmt::format("{}", value->get());
  if (const auto* value = node.as_floating_point()) return fmt::format("{}", value->get());
  if (const auto* value = node.as_boolean()) return fmt::format("{}", value->get());
  throw InputError("{}: a value must be a number, a string, true, false or a list of them, with no [sections]", origin);
}

Setting setting_of(const toml::node& node, const std::string& origin) {
  if (!node.is_array()) return {scalar_text(node, origin), origin, {scalar_text(node, origin)}};
  std::vector<std::string> entries;
  for (const toml::node& entry : *node.as_array()) entries.push_back(scalar_text(entry, origin));
  return {fmt::format("{}", fmt::join(entries, ",")), origin, entries};
}

}  // namespace

std::map<std::string, Setting> read_config_file(const Communicator& world, const std::string& path) {
  std::string text;
  world.on_root([&] { text = read_text(path); });
  world.broadcast(text);
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: not valid TOML, whose lines are like beta = 2.25 or group = \"su2\": {}", path,
                     error.source().begin.line, error.description());
  }

  std::map<std::string, Setting> settings;
  for (const auto& [key, node] : table) {
    const std::string origin = fmt::format("{}:{}: {}", path, key.source().begin.line, key.str());
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    if (!settings.try_emplace(name, setting_of(node, origin)).second)
      throw InputError("{}: the same key as {}; keep one", origin, settings[name].origin);
  }
  return settings;
}

}  // namespace tessera::apps
