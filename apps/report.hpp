#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tessera::apps {

/// The result of a subcommand, in the order that it is printed.
struct Report {
  /// An object whose keys are any text, and distinct.
  template <class Number>
  using Named = std::vector<std::pair<std::string, Number>>;
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<int>, std::vector<double>,
                             Named<double>, Named<std::int64_t>>;

  /// Slashes in a key nest it, as in "observables/plaquette/mean".
  void add(const std::string& key, const Value& value);

  std::vector<std::pair<std::string, Value>> entries;
  /// Follows the table for people.
  std::string figures;
  /// For standard error.
  std::vector<std::string> notes;
};

/// Thrown by a subcommand that failed after some of its results, which are still printed.
struct Unfinished {
  Report report;
  std::exception_ptr cause;
};

/// Numbers keep every digit; one that is not finite becomes null.
std::string as_json(const Report& report);
/// For people. Records that share their keys, and lists of reals such as correlators, are set in columns.
std::string as_table(const Report& report);
/// A row with a bar for each entry, after an empty line and the two headings. It is empty without entries.
std::string bar_chart(const std::string& names, const std::string& values, const Report::Named<double>& entries);

}  // namespace tessera::apps
