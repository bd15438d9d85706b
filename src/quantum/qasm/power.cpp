#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/qasm/power.hpp>

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <numbers>

namespace tessera::quantum::qasm {
namespace {

using Matrix = Eigen::Matrix<Amplitude, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using std::numbers::pi;

/// Rounding must not move the eigenvalue -1 across the branch cut.
constexpr double cut_tolerance = 1e-10;

double principal(double phase) {
  phase = std::remainder(phase, 2 * pi);
  return phase < cut_tolerance - pi ? phase + 2 * pi : phase;
}

/// Bit k is the value in `state` of the k-th of the qubits.
Eigen::Index row_of(QubitSet state, const std::vector<int>& qubits) {
  Eigen::Index row = 0;
  for (std::size_t k = 0; k < qubits.size(); ++k) row |= (state >> qubits[k] & 1) << k;
  return row;
}

QubitSet state_of(Eigen::Index row, const std::vector<int>& qubits) {
  QubitSet state = 0;
  for (std::size_t k = 0; k < qubits.size(); ++k) state |= static_cast<QubitSet>(row >> k & 1) << qubits[k];
  return state;
}

/// Calls `add(state, amplitude)` for the parts of what a gate makes of a basis state.
template <class Add>
void act(const Gate& gate, QubitSet state, const Add& add) {
  const QubitSet others = state & ~gate.targets();
  if ((state & gate.controls) != gate.control_values) {
    add(state, 1);
  } else if (const auto* single = std::get_if<Gate::Single>(&gate.action)) {
    add(others, single->matrix[0][state >> single->qubit & 1]);
    add(others | gate.targets(), single->matrix[1][state >> single->qubit & 1]);
  } else if (std::holds_alternative<Gate::Swap>(gate.action)) {
    add(count(state & gate.targets()) == 1 ? state ^ gate.targets() : state, 1);
  } else if (const auto* rotation = std::get_if<Gate::Rotation>(&gate.action)) {
    constexpr Amplitude powers_of_i[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const auto [x, z] = rotation->axis;
    add(state, std::cos(rotation->angle.offset / 2));
    add(state ^ x, std::sin(rotation->angle.offset / 2) * powers_of_i[(3 + count(x & z) + 2 * count(state & z)) % 4]);
  } else {
    // Only a power makes a table, and it is dense.
    const Gate::Table& table = *std::get<Gate::SharedTable>(gate.action);
    const Eigen::Index size = Eigen::Index{1} << table.targets.size(), column = row_of(state, table.targets);
    for (Eigen::Index row = 0; row < size; ++row)
      add(others | state_of(row, table.targets), table.entries[row * size + column]);
  }
}

/// The qubits of some gates.
struct Support {
  QubitSet controls, control_values;  ///< What all the gates share.
  std::vector<int> targets;           ///< The other qubits.

  explicit Support(std::span<const Gate> gates) : controls(gates[0].controls), control_values(gates[0].control_values) {
    QubitSet all = 0;
    for (const Gate& gate : gates) {
      all |= gate.qubits();
      controls &= gate.controls & ~(gate.control_values ^ control_values);
    }
    control_values &= controls;
    for (const int qubit : Members(all & ~controls)) targets.push_back(qubit);
  }
};

Matrix product(std::span<const Gate> gates, const Support& support, Budget& budget) {
  const Eigen::Index size = Eigen::Index{1} << support.targets.size();
  Matrix total = Matrix::Identity(size, size), next(size, size);
  for (const Gate& gate : gates) {
    next.setZero();
    for (Eigen::Index row = 0; row < size; ++row) {
      act(gate, state_of(row, support.targets) | support.control_values, [&](QubitSet state, Amplitude amplitude) {
        budget.spend(1 + size / 4);
        next.row(row_of(state, support.targets)) += amplitude * total.row(row);
      });
    }
    total.swap(next);
  }
  return total;
}

Gate power(const Matrix& unitary, double exponent, const Support& support, Budget& budget) {
  if (support.targets.empty()) return gates::global_phase(exponent * principal(std::arg(unitary(0, 0))));
  budget.spend(100 + 2 * unitary.size() * unitary.rows());
  // The Schur form of a unitary matrix is diagonal, and its basis is orthonormal even where eigenvalues repeat.
  const Eigen::ComplexSchur<Matrix> schur(unitary);
  if (schur.info() != Eigen::Success) throw Fault("the eigenvalues of this gate were not found");
  Matrix scaled = schur.matrixU();
  for (Eigen::Index k = 0; k < unitary.rows(); ++k)
    scaled.col(k) *= std::polar(1.0, exponent * principal(std::arg(schur.matrixT()(k, k))));
  const Matrix result = scaled.lazyProduct(schur.matrixU().adjoint());
  return gates::matrix(support.targets, {result.data(), result.data() + result.size()});
}

void repeat(Circuit& gates, std::size_t first, double exponent, Budget& budget) {
  const std::size_t size = gates.size() - first;
  check_expansion(first + size * std::abs(exponent));
  const auto total = static_cast<std::size_t>(size * std::abs(exponent));
  budget.spend(limits::steps_of_gate * total);
  if (exponent < 0) {
    std::reverse(gates.begin() + first, gates.end());
    for (Gate& gate : std::span(gates).subspan(first)) gate = gate.adjoint();
  }
  gates.resize(first + total);
  for (std::size_t k = first + size; k < gates.size(); ++k) gates[k] = gates[k - size];
}

}  // namespace

void raise(Circuit& gates, std::size_t first, double exponent, Budget& budget) {
  if (!(std::abs(exponent) <= 0x1p64)) throw Fault("the exponent {} is not from -2^64 to 2^64", exponent);
  const std::span<Gate> base = std::span(gates).subspan(first);
  if (base.empty()) return;
  budget.spend(std::ssize(base));
  const bool whole = exponent == std::trunc(exponent), known = std::ranges::none_of(base, &Gate::is_parametric);
  if (auto* rotation = std::get_if<Gate::Rotation>(&base[0].action);
      rotation != nullptr && base.size() == 1 && (whole || (known && std::abs(rotation->angle.offset) < 6))) {
    base[0].action = gates::rotation(rotation->axis, exponent * rotation->angle).action;
    return;
  }

  const Support support(base);
  const bool small = support.targets.size() <= limits::power_qubits;
  // A matrix on n qubits costs the engine about as much as 4^n gates.
  if (whole && (!known || !small || std::abs(exponent) <= 1 ||
                std::abs(exponent) * base.size() <= std::ldexp(16, 2 * std::ssize(support.targets))))
    return repeat(gates, first, exponent, budget);
  if (!known) throw Fault("a power that is not whole needs the values of the inputs");
  if (!small)
    throw Fault("a power that is not whole is limited to gates on {} qubits, and this one has {}", limits::power_qubits,
                support.targets.size());
  Gate result = power(product(base, support, budget), exponent, support, budget);
  result.controls = support.controls;
  result.control_values = support.control_values;
  gates.resize(first);
  gates.push_back(std::move(result));
}

}  // namespace tessera::quantum::qasm
