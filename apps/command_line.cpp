#include "command_line.hpp"

#include "config_file.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <strings.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <map>

namespace tessera::apps {
namespace {

// CLI11's own conversions would read 010 as 8.
template <class T>
bool parse_number(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
}

template <class T>
void parse_whole(const std::string& text, T& value) {
  using Limits = std::numeric_limits<T>;
  if (!parse_number(text, value))
    throw InputError("'{}' is not a whole number from {} to {}", text, Limits::min(), Limits::max());
}

const CLI::Option* declare(CLI::App& app, const Flag& flag) {
  const std::string help = flag.help + (flag.kind == Flag::Kind::required_option ? " (required)" : "") +
                           (flag.default_value.empty() ? "" : " (default: " + flag.default_value + ")");
  if (flag.kind == Flag::Kind::toggle) return app.add_flag("--" + flag.name, help);
  const std::string dashes = flag.is_word() ? "" : "--";
  CLI::Option* option = app.add_option(dashes + flag.name)->description(help)->type_name(flag.placeholder);
  if (flag.kind == Flag::Kind::arguments) return option->expected(1, -1)->allow_extra_args();
  return flag.kind == Flag::Kind::repeatable_option ? option->take_all() : option;
}

}  // namespace

void parse_value(const std::string& text, bool& value) { value = find_choice(text, {"false", "true"}) == 1; }
void parse_value(const std::string& text, int& value) { parse_whole(text, value); }
void parse_value(const std::string& text, std::int64_t& value) { parse_whole(text, value); }
void parse_value(const std::string& text, std::uint64_t& value) { parse_whole(text, value); }
void parse_value(const std::string& text, std::string& value) { value = text; }
void parse_value(const std::string& text, double& value) {
  if (!parse_number(text, value) || !std::isfinite(value))
    throw InputError("'{}' is not a finite number such as 2.25 or 1e-3", text);
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> entries;
  if (text.empty()) return entries;
  std::istringstream stream(text + ',');
  for (std::string entry; std::getline(stream >> std::ws, entry, ',');)
    entries.push_back(entry.substr(0, entry.find_last_not_of(' ') + 1));
  return entries;
}

std::size_t find_choice(const std::string& text, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i)
    if (strcasecmp(names[i].c_str(), text.c_str()) == 0) return i;
  throw InputError("'{}' is not one of {}", text, fmt::join(names, ", "));
}

CommandLine::CommandLine(const Communicator& world, std::string command, std::string description,
                         std::vector<std::string> words)
    : world_(world), command_(std::move(command)), description_(std::move(description)), words_(std::move(words)) {}

void CommandLine::argument(const std::string& name, std::string& target, const std::string& help) {
  Flag& flag = option(name, target, help);
  flag.kind = Flag::Kind::argument;
  flag.placeholder.clear();
}

void CommandLine::arguments(const std::string& name, std::vector<std::string>& target, const std::string& help) {
  add({name, "", help, [&target](const std::string& word) { target.push_back(word); }, "", Flag::Kind::arguments});
}

void CommandLine::toggle(const std::string& name, bool& target, const std::string& help) {
  Flag& flag = option(name, target, help);
  flag.kind = Flag::Kind::toggle;
  flag.default_value.clear();
}

void CommandLine::parse() {
  toggle("json", json_, "Print one JSON object, in full precision");
  CLI::App app(description_, "tessera " + command_);
  app.get_formatter()->column_width(34);
  std::map<std::string, const CLI::Option*> options;
  for (const Flag& flag : flags_) options[flag.name] = declare(app, flag);
  const CLI::Option* config = declare(app, {"config", "FILE.toml", "Read flags from a file; those given here win", {}});
  try {
    app.parse(std::vector<std::string>(words_.rbegin(), words_.rend()));
  } catch (const CLI::CallForHelp&) {
    throw Help{app.help()};
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see tessera {} --help", error.what(), command_);
  }

  std::map<std::string, Setting> settings;
  if (!config->empty()) settings = read_config_file(world_, config->results().back());
  for (const auto& [name, setting] : settings) {
    if (options.contains(name)) continue;
    std::vector<std::string> names(flags_.size());
    std::ranges::transform(flags_, names.begin(), &Flag::name);
    throw InputError("{}: unknown key; {} takes {}", setting.origin, command_, fmt::join(names, ", "));
  }

  for (const Flag& flag : flags_) {
    const CLI::Option& option = *options[flag.name];
    const std::vector<std::string>& given = option.results();
    const auto first = flag.kind == Flag::Kind::repeatable_option || given.empty() ? given.begin() : given.end() - 1;
    if (!given.empty())
      settings[flag.name] = {fmt::format("{}", fmt::join(first, given.end(), ",")), option.get_name(), given};
    if (const auto found = settings.find(flag.name); found != settings.end()) {
      try {
        // CLI11 takes the next word for a value, even if it is a flag.
        if (found->second.text.starts_with("--")) throw InputError("a value is missing before {}", found->second.text);
        if (flag.kind != Flag::Kind::arguments) flag.set(found->second.text);
        if (flag.kind == Flag::Kind::arguments) std::ranges::for_each(found->second.entries, flag.set);
      } catch (const InputError& error) {
        throw InputError("{}: {}", found->second.origin, error.what());
      }
    }
  }
  for (const Flag& flag : flags_)
    if ((flag.kind == Flag::Kind::required_option || flag.is_word()) && !settings.contains(flag.name))
      throw InputError("{} is required ({}); see tessera {} --help", options[flag.name]->get_name(), flag.help,
                       command_);
}

}  // namespace tessera::apps
