#include "report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tessera::apps {
namespace {

using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

Json json_of(const auto& value) { return value; }

template <class Number>
Json json_of(const Report::Named<Number>& entries) {
  // Inserting one by one would compare each key with all before it.
  return Json::object_t(entries.begin(), entries.end());
}

Json tree(const Report& report) {
  Json root = Json::object();
  for (const auto& [key, value] : report.entries)
    root[Json::json_pointer("/" + key)] = std::visit([](const auto& held) { return json_of(held); }, value);
  return root;
}

std::string cell(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{:.10g}", value.get<double>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  return value.dump();
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table)
    for (std::size_t i = 0; i < row.size(); ++i)
      text += i + 1 < row.size() ? fmt::format("{:{}}  ", row[i], widths[i]) : row[i] + '\n';
  return text;
}

Table records(const std::string& title, const Json& rows) {
  Table table{{title}};
  for (const auto& column : rows.front().items()) table[0].push_back(column.key());
  for (const auto& row : rows.items()) {
    table.push_back({row.key()});
    for (const Json& value : row.value()) table.back().push_back(cell(value));
  }
  return table;
}

}  // namespace

void Report::add(const std::string& key, const Value& value) { entries.emplace_back(key, value); }

std::string as_json(const Report& report) {
  // A file's name need not be UTF-8.
  return tree(report).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string as_table(const Report& report) {
  const Json root = tree(report);
  Table facts;
  Json series;
  std::string tables;
  for (const auto& [key, value] : root.items()) {
    const bool nested = value.is_structured() && !value.empty();
    if (nested && value.front().is_object()) {
      tables += '\n' + aligned(records(key, value));
    } else if (nested && value.is_object()) {
      for (const auto& member : value.items()) facts.push_back({member.key(), cell(member.value())});
    } else if (nested && value.front().is_number_float()) {
      for (std::size_t i = 0; i < value.size(); ++i) series[i][key] = value[i];
    } else {
      facts.push_back({key, cell(value)});
    }
  }
  if (!series.empty()) tables += '\n' + aligned(records("", series));
  return aligned(facts) + tables + report.figures;
}

std::string bar_chart(const std::string& names, const std::string& values, const Report::Named<double>& entries) {
  constexpr int width = 40;
  if (entries.empty()) return {};
  const double largest = std::ranges::max(entries, {}, &Report::Named<double>::value_type::second).second;
  Table table{{names, values}};
  for (const auto& [name, value] : entries) {
    table.push_back({name, cell(value)});
    if (const long length = std::lround(width * value / largest); length > 0) table.back().emplace_back(length, '#');
  }
  return '\n' + aligned(table);
}

}  // namespace tessera::apps
