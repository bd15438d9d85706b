// Any text is either refused with an InputError, or gives valid gates. To fuzz, from a configured source folder:
//
//   clang++ -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
//     -Ibuild/cpu/include -isystem /usr/include/eigen3 tests/quantum/qasm/fuzz.cpp src/quantum/qasm/*.cpp
//     src/quantum/{checks,gate,gates}.cpp src/io/file.cpp -lfmt -ldeflate -o build/fuzz
//   mkdir -p build/corpus && cp examples/*.qasm build/corpus && build/fuzz -max_len=2000 -timeout=5 build/corpus
#include <tessera/quantum/qasm/read_circuit.hpp>

#include <cstdlib>

namespace tessera::quantum::qasm {
namespace {

constexpr std::int64_t steps = 20'000;

void require(bool condition) {
  if (!condition) std::abort();
}

void run_one_shot(const Program& program, std::size_t outcomes) {
  Machine machine(program, {.keep_parameters = true, .max_steps = steps});
  for (Operation next = machine.next(); next.kind != Operation::Kind::end; next = machine.next()) {
    require((next.qubits & ~first_qubits(std::ssize(machine.qubits()))) == 0);
    if (next.kind == Operation::Kind::await) {
      machine.resolve(next.qubits, outcomes);
      outcomes = std::rotr(outcomes, 1);
    }
    if (next.kind != Operation::Kind::gates) continue;
    for (const Gate& gate : machine.gates())
      require((gate.qubits() & ~next.qubits) == 0 && (gate.controls & gate.targets()) == 0 &&
              (gate.control_values & ~gate.controls) == 0);
  }
  for (const ResultBit& result : machine.result()) require(result.qubit < std::ssize(machine.qubits()));
}

}  // namespace
}  // namespace tessera::quantum::qasm

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tessera::quantum::qasm;
  const std::string text(data, data + size);
  try {
    const Program program = parse_text(text);
    run_one_shot(program, std::hash<std::string>()(text));
    to_circuit(program, {.drop_idle_qubits = true, .max_steps = steps});
  } catch (const tessera::InputError& error) {
    require(std::string_view(error.what()).starts_with("text"));
  }
  return 0;
}
