#pragma once

#include <tessera/core/communicator.hpp>
#include <tessera/core/error.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tessera::apps {

/// The types that a flag can have. Each throws InputError, saying what the text should be.
void parse_value(const std::string& text, bool& value);
void parse_value(const std::string& text, int& value);
void parse_value(const std::string& text, std::int64_t& value);
void parse_value(const std::string& text, std::uint64_t& value);
void parse_value(const std::string& text, double& value);
void parse_value(const std::string& text, std::string& value);

/// Cuts at commas, and drops the spaces next to them.
std::vector<std::string> split_list(const std::string& text);

template <class T>
void parse_value(const std::string& text, std::vector<T>& values) {
  values.clear();
  for (const std::string& entry : split_list(text)) parse_value(entry, values.emplace_back());
}
template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}

/// Which of the names the text is, in any case.
std::size_t find_choice(const std::string& text, const std::vector<std::string>& names);

struct Flag {
  enum class Kind { option, required_option, repeatable_option, toggle, argument, arguments };

  std::string name;
  std::string placeholder;  ///< Stands for the value in the help.
  std::string help;
  std::function<void(const std::string&)> set;
  std::string default_value = {};
  Kind kind = Kind::option;

  bool is_word() const { return kind == Kind::argument || kind == Kind::arguments; }
  void required() {
    kind = Kind::required_option;
    default_value.clear();
  }
  /// For a list: giving the flag again adds to it.
  void repeatable() { kind = Kind::repeatable_option; }
};

/// Ends the program successfully, with this text on standard output.
struct Help {
  std::string text;
};

/// The flags of one subcommand: declare them, then `parse`. What a variable holds beforehand is its flag's default.
class CommandLine {
 public:
  CommandLine(const Communicator& world, std::string command, std::string description, std::vector<std::string> words);

  /// A required word without a flag, such as a file's name.
  void argument(const std::string& name, std::string& target, const std::string& help);
  /// One or more such words.
  void arguments(const std::string& name, std::vector<std::string>& target, const std::string& help);
  /// A flag that needs no value. `--name=false` turns it off.
  void toggle(const std::string& name, bool& target, const std::string& help);

  /// A number, a string, or a vector or optional of them.
  template <class T>
  Flag& option(const std::string& name, T& target, const std::string& help) {
    Flag flag{name, "VALUE", help, [&target](const std::string& text) { parse_value(text, target); }};
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      flag.default_value = fmt::format("{}", target);
    } else if constexpr (requires { target.begin(); }) {
      flag.placeholder = "LIST";
      flag.default_value = fmt::format("{}", fmt::join(target, ","));
    }
    return add(flag);
  }

  /// One of the named values. The target may be an optional.
  template <class T, class Value = T>
  Flag& choice(const std::string& name, T& target, const std::vector<std::pair<std::string, Value>>& choices,
               const std::string& help) {
    std::vector<std::string> names;
    std::string default_name;
    for (const auto& [choice_name, value] : choices) {
      names.push_back(choice_name);
      if (target == value) default_name = choice_name;
    }
    const auto set = [&target, choices, names](const std::string& text) {
      target = choices[find_choice(text, names)].second;
    };
    return add({name, fmt::format("{}", fmt::join(names, "|")), help, set, default_name});
  }

  Flag& add(Flag flag) { return flags_.emplace_back(std::move(flag)); }

  /// Sets the variables from the words, and those that the words leave out from the --config file. Throws InputError,
  /// or Help.
  void parse();
  bool json() const { return json_; }

 private:
  Communicator world_;
  std::string command_, description_;
  std::vector<std::string> words_;
  std::deque<Flag> flags_;
  bool json_ = false;
};

/// Choices for values that have a `to_string`.
template <class Value>
std::vector<std::pair<std::string, Value>> named(std::initializer_list<Value> values) {
  std::vector<std::pair<std::string, Value>> choices;
  for (const Value value : values) choices.emplace_back(to_string(value), value);
  return choices;
}

}  // namespace tessera::apps
