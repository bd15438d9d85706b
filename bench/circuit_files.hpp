#pragma once

#include <string>
#include <vector>

namespace tessera::bench {

/// A circuit, and what another code gets for it from the zero state.
struct CircuitFile {
  std::string path, family, qubits;
  double z0, p_all_zero;
};

/// The files FAMILY_nQUBITS.qasm that the folder's expected.json lists; none if there is no such file.
std::vector<CircuitFile> circuit_files(const std::string& folder);

}  // namespace tessera::bench
