#pragma once

#include <tessera/quantum/qasm/evaluator.hpp>

#include <map>

namespace tessera::quantum::qasm {

/// By name, each written as in a program: 0.25, pi / 2, true, or for bits 0110.
using Inputs = std::map<std::string, std::string, std::less<>>;

struct MachineOptions {
  Inputs inputs = {};
  /// Whether floats and angles that `inputs` leaves out become parameters of the gates. If not, they are an error.
  bool keep_parameters = false;
  /// The program's qubits that are simulated as qubits 0, 1, ... Others follow as gates reach them.
  std::vector<int> qubits = {};
  /// Whether all qubits are known to start as 0.
  bool starts_at_zero = true;
  std::int64_t max_steps = limits::steps;
};

/// What a program asks of the state next.
struct Operation {
  enum class Kind {
    gates,    ///< One instruction, however many gates it takes.
    measure,  ///< The outcomes may be left open until an `await`, or until anything else acts on the qubits.
    reset,
    await,  ///< The program goes on once `resolve` has the outcomes of these qubits.
    end
  };

  Kind kind;
  QubitSet qubits = 0;
};

/// A bit of a result: the outcome of a simulated qubit, or if that is -1 a known value.
struct ResultBit {
  int qubit;
  bool value;
};

/// Runs the classical part of a program, which must outlive it. A copy goes on from the same point, so a shot can
/// branch. Mistakes that show only now throw InputError, with their place in the text.
class Machine : Evaluator {
 public:
  Machine(const Program& program, const MachineOptions& options);

  Operation next();
  /// Gives the outcomes of measured qubits to the bits that wait for them.
  void resolve(QubitSet qubits, QubitSet ones);
  /// Those of the last operation.
  const Circuit& gates() const { return gates_; }
  /// The error for a feature of the last operation.
  InputError error(const std::string& message) const { return program_->sources.error(position_, message); }

  /// The program's number of each simulated qubit.
  const std::vector<int>& qubits() const { return qubits_; }
  /// The names of the inputs that are parameters 0, 1, ...
  std::vector<std::string> parameters() const { return {parameters_.begin(), parameters_.end()}; }
  /// The bits of all global registers, or in a program without measurements the qubits; bit 0 first.
  std::vector<ResultBit> result() const;

 private:
  void set_inputs(const MachineOptions& options);
  void set_input(const Declaration& input, const std::string& text);
  /// Runs a statement that needs no qubits, and returns the number of the next.
  int classical(int number);
  int iterate(const Statement& statement, int next);
  Operation instruction(const Statement& statement);
  Operation measure(const Statement& statement);
  Operation reset(const Statement& statement);
  /// Appends the gates of a call to `gates_`. Its qubits are those of `operands_` from `first` on.
  void expand(const Statement& call, std::size_t first);
  void expand_body(const GateDefinition& gate, std::span<const int> angles, std::size_t first);
  void add_control(std::size_t first_gate, int qubit, bool value);
  QubitSet check_distinct(std::size_t first) const;
  /// The simulated qubit that stands for one of the program's, or -1 if it is known to be 0.
  int find_qubit(int qubit) const;
  int use_qubit(int qubit);

  int next_statement_ = 0;
  /// Which members of its registers a gate acts on next.
  int broadcast_index_ = 0;
  std::vector<int> returns_;
  std::vector<int> qubits_;
  QubitSet known_zero_;
  std::vector<std::string_view> parameters_;
  Circuit gates_;
  std::vector<int> operands_;
};

/// For a machine that keeps the numbers of the program. Throws InputError if no state has so many.
std::vector<int> all_qubits(const Program& program);

/// What running the classical part tells of a program.
struct Survey {
  std::vector<int> qubits;  ///< Those that gates reach, and those of the options, ascending.
  std::size_t gates = 0;
};

/// Where the program depends on outcomes, a few sequences of them are tried, so it may yet reach other qubits. Errors
/// that depend on no outcome are thrown.
Survey survey(const Program& program, const MachineOptions& options);

}  // namespace tessera::quantum::qasm
