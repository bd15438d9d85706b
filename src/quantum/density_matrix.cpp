#include <tessera/quantum/checks.hpp>
#include <tessera/quantum/density_matrix.hpp>
#include <tessera/quantum/elements.hpp>
#include <tessera/quantum/outcomes.hpp>
#include <tessera/quantum/pauli_passes.hpp>

namespace tessera::quantum {
namespace {

void require_same_qubits(const DensityMatrix& rho, const StateVector& psi) {
  if (rho.qubits() != psi.qubits())
    throw InputError("the density matrix has {} qubits and the statevector {}; they must have as many", rho.qubits(),
                     psi.qubits());
}

/// The density matrix of a few qubits is the sum of <P> P / 2^k over their Pauli strings, which one pass gives.
std::vector<Amplitude> tomography(const State& state, QubitSet kept) {
  std::vector<QubitSet> subsets{0};
  while (subsets.back() != kept) subsets.push_back((subsets.back() - kept) & kept);
  std::vector<PauliString> strings;
  for (const QubitSet x : subsets)
    for (const QubitSet z : subsets) strings.push_back({x, z});
  const std::vector<double> values = state.expectations(strings);

  const std::size_t size = subsets.size();
  std::vector<Amplitude> elements(size * size), diagonal(size);
  for (std::size_t x = 0; x < size; ++x) {
    for (std::size_t z = 0; z < size; ++z) diagonal[z] = detail::word({x, z}, values[x * size + z] / size).coefficient;
    detail::walsh_transform(diagonal);
    for (std::size_t row = 0; row < size; ++row) elements[row + size * (row ^ x)] = diagonal[row];
  }
  return elements;
}

}  // namespace

DensityMatrix::DensityMatrix(const Execution& space, const Communicator& world, int qubits, const StateOptions& options)
    : State(space, world, qubits, 2, options) {}

void DensityMatrix::set_pure_state(const StateVector& psi) {
  require_same_qubits(*this, psi);
  detail::trace_out(psi.workspace(), psi.storage(), true, first_qubits(qubits()), storage());
}

void DensityMatrix::set_random_state(std::uint64_t seed) {
  StateVector psi(unnormalised_storage().space(), unnormalised_storage().world(), qubits(), options());
  psi.set_random_state(seed);
  set_pure_state(psi);
}

void DensityMatrix::mix(const DensityMatrix& other, double weight) {
  require_like(other);
  detail::require_probability(weight, "the weight of the other state");
  if (&other == this) return;
  storage().push(detail::scaling(1 - weight));
  detail::multiply(workspace(), storage(), detail::Update::add, {{0, 0, weight}}, other.storage());
}

Amplitude DensityMatrix::element(std::uint64_t row, std::uint64_t column) const {
  if ((row | column) >> qubits() != 0)
    throw InputError("there is no element ({}, {}); rows and columns are 0 to {}", row, column, first_qubits(qubits()));
  return elements(row | column << qubits(), 1)[0];
}

std::vector<Amplitude> DensityMatrix::elements(std::uint64_t first, std::uint64_t count) const {
  return detail::read_range(workspace(), storage(), first, count);
}

void DensityMatrix::set_elements(std::uint64_t first, std::span<const Amplitude> values) {
  detail::write_range(workspace(), storage(), first, values);
}

void DensityMatrix::apply(const Channel& channel) {
  detail::require_within(detail::checked_set(channel.targets()), qubits());
  for (const Gate& map : channel.superoperator(qubits())) storage().push(map);
}

void DensityMatrix::reset(int qubit) { apply(channels::damping(qubit, 1)); }

double DensityMatrix::purity() const { return detail::marginal(workspace(), storage(), {})[0]; }

Amplitude inner_product(const DensityMatrix& a, const DensityMatrix& b) {
  a.require_like(b);
  return detail::bracket(b.workspace(), a.storage(), b.storage());
}

double fidelity(const DensityMatrix& rho, const StateVector& psi) {
  require_same_qubits(rho, psi);
  return detail::sandwich(psi.workspace(), rho.storage(), psi.storage());
}

DensityMatrix partial_trace(const State& state, const QubitList& traced) {
  const QubitSet gone = detail::checked_set(traced), kept = first_qubits(state.qubits()) & ~gone;
  detail::require_within(gone, state.qubits());
  if (kept == 0) throw InputError("a partial trace must leave a qubit, but all {} are traced", state.qubits());
  Register& source = state.storage();
  DensityMatrix rho(source.space(), source.world(), count(kept), state.options());
  if (const bool pure = !state.is_density_matrix(); pure && count(kept) <= 3) {
    rho.set_elements(0, tomography(state, kept));
  } else {
    detail::trace_out(state.workspace(), source, pure, kept, rho.storage());
  }
  return rho;
}

}  // namespace tessera::quantum
