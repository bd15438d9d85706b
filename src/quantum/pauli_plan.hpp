#pragma once

#include <tessera/kernels/quantum/pauli_tiles.hpp>
#include <tessera/quantum/words.hpp>

namespace tessera::quantum::detail {

/// The groups of the passes follow each other. The passes still lack their pointers and first address.
struct PauliPlan {
  std::vector<PauliPass> passes;
  std::vector<TermGroup> groups;
  std::vector<SignedTerm> terms;
};

/// For words in address bits that flip only local ones. `symmetric` says that bra and ket are one state.
PauliPlan plan_passes(Words words, int local_qubits, bool symmetric);

}  // namespace tessera::quantum::detail
