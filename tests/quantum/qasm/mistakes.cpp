#include "io/scratch.hpp"

#include <tessera/quantum/qasm/read_circuit.hpp>

#include <random>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace tessera::quantum::qasm {
namespace {

void read(const std::string& text) {
  to_circuit(parse_text("qubit[3] q; bit[3] c;\n" + text), {.max_steps = 1'000'000});
}

void check_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, cause] : cases) {
    INFO(text.substr(0, 200));
    CHECK_REFUSED(read(text), cause);
  }
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST_CASE("a message shows the place") {
  CHECK_THROWS_WITH(read("rx(π / θ) q[0]; // x\n"),
                    "text:2:8: 'θ' is not declared\n  rx(π / θ) q[0]; // x\n         ^");
  CHECK_THROWS_WITH(read(repeated("x q;", 1000) + "?" + repeated("x q;", 1000)),
                    Catch::Matchers::EndsWith("\n  ..." + repeated("x q;", 15) + "?" + repeated("x q;", 14) +
                                              "x q...\n" + std::string(65, ' ') + '^'));
}

TEST_CASE("mistakes are named") {
  check_refusals({{"x q[0]\nx q[1];", "2:7: expected ';', but found 'x'"},
                  {"foo q;", "2:1: 'foo' is not a gate"},
                  {"x q[3];", "2:5: the index 3 is out of range for a size of 3"},
                  {"for int k in [0:3] x q[k];", "2:24: the index 3 is out of range"},
                  {"x q[0.5];", "0.5 is not a whole number"},
                  {"x c[0];", "'c' is not a qubit"},
                  {"cx q[1], q[1];", "has q[1] twice"},
                  {"gate g a, b { cx a, a; } g q[0], q[1];", "2:15: this gate has q[0] twice"},
                  {"cx q, q[0:1];", "has 2 qubits, but an earlier register of the gate has 3"},
                  {"rx q[0];", "'rx' takes 1 angle, not 0"},
                  {"ctrl @ x q[0];", "takes 2 qubits here, not 1"},
                  {"rx(1 / 0) q[0];", "2:6: division by zero"},
                  {"rx(sqrt(-1)) q[0];", "2:1: a gate has the angle"},
                  {"rx(1e999) q[0];", "out of the range"},
                  {"rx(pi ^ 2) q[0];", "a power is written **"},
                  {"rx(\u2212"
                   "1) q[0];",
                   "typographic"},
                  {"c[0:1] = measure q;", "cannot measure 3 qubits into 2 bits"},
                  {"c = \"01\";", "the size is 2 where it must be 3"},
                  {"int c;", "'c' is declared twice"},
                  {"gate g a {} gate g a {}", "'g' is defined twice"},
                  {"gate g a { x q; }", "only on its own qubits"},
                  {"gate g a { reset a; }", "a gate cannot contain 'reset'"},
                  {"const int n = 1; n = 2;", "cannot assign to a constant"},
                  {"int n; qubit[n] r;", "a size must be a constant"},
                  {"def f(qubit[2] r) {} f(q);", "the size is 3 where it must be 2"},
                  {"def f() -> int {} int n = f();", "without returning a value"},
                  {"if (true) { qubit r; }", "only outside all blocks"},
                  {"break;", "not in a loop"},
                  {"for int k in [0:0:1] {}", "step of a loop cannot be 0"},
                  {"x $0;", "cannot use physical"},
                  {"/* x q;", "never closed"},
                  {"if (true) { x q;", "expected '}', but found the end of the file"},
                  {"include \"other.inc\";", "only the standard libraries"},
                  {"h q; c = measure q; x q[0];", "2:21: this is a reset or follows a measurement"}});
  CHECK_REFUSED(parse_text("OPENQASM 4.0;"), "Tessera reads 2 and 3");
  CHECK_REFUSED(parse_text("// nothing"), "expected an OpenQASM program");
  CHECK_REFUSED(parse_text({"x\0 \0q\0", 6}), "UTF-16");
}

TEST_CASE("missing features are named") {
  check_refusals({{"extern f(int) -> int;", "extern functions are not supported"},
                  {"defcal x $0 {}", "pulse calibrations (defcal)"},
                  {"complex z;", "complex numbers"},
                  {"rx(2im) q;", "complex numbers"},
                  {"array[int, 2, 2] a;", "several dimensions"},
                  {"def f(readonly array[int, 2] a) {}", "arrays as arguments"},
                  {"delay[durationof({x q;})] q;", "durationof"},
                  {"int[128] n;", "1 to 64 bits"},
                  {"opaque magic a; magic q;", "'magic' is opaque"}});
  CHECK(parse_text("#pragma noise 0.1\n@reversible\nqubit q;").notes.size() == 1);
}

TEST_CASE("programs that would not end or fit are refused") {
  std::string doubling = "gate g0 a { x a; }", chain = doubling;
  for (int k = 1; k < 100; ++k) doubling += fmt::format("gate g{0} a {{ g{1} a; g{1} a; }}", k, k - 1);
  for (int k = 1; k < 600; ++k) chain += fmt::format("gate g{} a {{ g{} a; }}", k, k - 1);
  check_refusals({{"gate g a { g a; }", "'g' calls itself"},
                  {"def f() { f(); }", "'f' calls itself"},
                  {"while (true) {}", "still running after 1000000 steps"},
                  {"gate g a { while (true) {} } g q;", "still running"},
                  {doubling + "g99 q;", "expands to over"},
                  {chain, "nested deeper"},
                  {"input float t; gate g a { rx(t) a; h a; } pow(1e12) @ g q;", "expands to over"},
                  {repeated("{", 100'000), "nested deeper"},
                  {"rx(" + repeated("(-", 100'000), "nested deeper"},
                  {"int n; n = n" + repeated(" + n", 100'000), "more operators in a row"},
                  {"qubit[2000000] r;", "over the limit"},
                  {"bit[4000000] a; bit[4000000] b;", "more bits and variables"}});
  CHECK_REFUSED(to_circuit(parse_text("qubit[57] q; h q;"), {.drop_idle_qubits = true}), "more than 56 qubits");
}

TEST_CASE("damaged programs are refused or run") {
  const std::string text =
      "input float t; qubit[4] q; h q; bit[4] c; const int n = 2; array[int, 2] a = {0, 1}; gate g(x) u, v { crx(x / "
      "2) u, "
      "v; }"
      "def f(qubit[2] r, int k) -> bit { let s = r[{1, 0}] ++ q[3]; pow(0.5) @ g(k) s[0], s[2]; return measure r[k]; }"
      "for int k in a { c[k] = f(q[0:1], k); } while (c[0] && c != 7) { reset q[-1]; c <<= 1; negctrl @ rx(t * n) "
      "q[0], q[1:2]; }"
      "switch (int[4](c)) { case 1, 2 { h q; } default { measure q -> c; } }";
  CHECK(survey(parse_text(text), {.keep_parameters = true}).qubits.size() == 4);
  std::mt19937 random(1);
  for (int attempt = 0; attempt < 5000; ++attempt) {
    std::string damaged = text;
    damaged.replace(random() % text.size(), random() % 4, text, random() % text.size(), random() % 4);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(damaged.data()), damaged.size());
  }
}

}  // namespace
}  // namespace tessera::quantum::qasm
