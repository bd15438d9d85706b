#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tessera::apps {

/// The result of a subcommand, in the order that it is printed.
struct Report {
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<int>, std::vector<double>>;

  /// Slashes in a key nest it, as in "observables/plaquette/mean".
  void add(const std::string& key, const Value& value);

  std::vector<std::pair<std::string, Value>> entries;
  /// For standard error.
  std::vector<std::string> notes;
};

/// Numbers keep every digit; one that is not finite becomes null.
std::string as_json(const Report& report);
/// For people. Records that share their keys, and lists of reals such as correlators, are set in columns.
std::string as_table(const Report& report);

}  // namespace tessera::apps
