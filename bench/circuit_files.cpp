#include "circuit_files.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace tessera::bench {

std::vector<CircuitFile> circuit_files(const std::string& folder) {
  std::vector<CircuitFile> files;
  std::ifstream list(folder + "/expected.json");
  if (!list) return files;
  const auto expected = nlohmann::json::parse(list);
  for (const auto& [name, values] : expected.items()) {
    const std::size_t size = name.rfind("_n") + 2;
    files.push_back({std::string(folder).append("/").append(name), name.substr(0, size - 2),
                     name.substr(size, name.rfind('.') - size), values.at("z0"), values.at("p_all_zero")});
  }
  return files;
}

}  // namespace tessera::bench
