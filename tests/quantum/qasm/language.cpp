#include "io/scratch.hpp"
#include "quantum/plain.hpp"

#include <tessera/quantum/qasm/read_circuit.hpp>

#include <catch2/catch_approx.hpp>

#include <numbers>

namespace tessera::quantum::qasm {
namespace {

using Catch::Approx;
using namespace gates;
using std::numbers::pi;

constexpr int qubits = 5;
const std::string version2 = "OPENQASM 2.0; include \"qelib1.inc\"; qreg q[5];\n";
const std::string version3 = "OPENQASM 3.0; include \"stdgates.inc\"; qubit[5] q;\n";

Circuit gates_of(const std::string& text, const std::string& head = version3) {
  return to_circuit(parse_text(head + text)).gates;
}

/// Phases included.
void check_equal(const Circuit& got, const Circuit& wanted) {
  plain::Generator random(1);
  const plain::State start = plain::random_state(qubits, random);
  CHECK(plain::distance(plain::after(got, start), plain::after(wanted, start)) < 1e-12);
}

void check_gates(const std::string& text, const Circuit& wanted, const std::string& head = version3) {
  INFO(text);
  check_equal(gates_of(text, head), wanted);
}

void check_same(const std::string& text, const std::string& other) { check_gates(text, gates_of(other)); }

/// What `expression` is after the statements.
void check_value(const std::string& statements, const std::string& expression, double wanted,
                 const std::string& head = version3) {
  INFO(statements << expression);
  const Circuit circuit = gates_of(statements + "rz(" + expression + ") q[0];", head);
  CHECK(std::get<Gate::Rotation>(circuit.back().action).angle.offset == Approx(wanted).epsilon(1e-14));
}

TEST_CASE("standard gates have their matrices") {
  const Amplitude i(0, 1);
  check_gates("h q[0]; x q[1]; y q[2]; z q[3]; s q[4]; t q[0]; sx q[1]; id q[2]; u0(3) q[1];",
              {h(0), x(1), y(2), z(3), s(4), t(0), sx(1)});
  check_gates("sdg q[0]; tdg q[1]; sxdg q[2];", {phase(0, -pi / 2), phase(1, -pi / 4), x(2), sx(2)});
  check_gates("rx(1) q[0]; ry(2) q[1]; rz(3) q[2]; Rz(4) q[3]; rxx(5) q[0], q[1]; rzz(6) q[1], q[2]; gphase(7);",
              {rx(0, 1), ry(1, 2), rz(2, 3), rz(3, 4), rxx(0, 1, 5), rzz(1, 2, 6), global_phase(7)});
  for (const std::string name : {"p", "phase", "u1"}) check_gates(name + "(1) q[2];", {phase(2, 1)});
  for (const std::string name : {"U", "u", "u3"}) check_gates(name + "(1, 2, 3) q[2];", {u(2, 1, 2, 3)});
  check_gates("u2(1, 2) q[0]; swap q[0], q[3]; CX q[1], q[0];", {u(0, pi / 2, 1, 2), gates::swap(0, 3), cx(1, 0)});
  for (const std::string call : {"x", "y", "z", "h", "s", "sdg", "sx", "p(1)", "phase(1)", "u1(1)", "rx(1)", "ry(1)",
                                 "rz(1)", "u3(1, 2, 3)", "swap q[4],", "cx q[4],"})
    check_same('c' + call + " q[1], q[2];", "ctrl @ " + call + " q[1], q[2];");
  check_gates("ccx q[3], q[1], q[2];", {x(2).controlled(3).controlled(1)});
  check_same("c3x q[3], q[0], q[1], q[2]; c4x q[0], q[1], q[2], q[4], q[3]; c3sqrtx q[0], q[1], q[2], q[4];",
             "ctrl(3) @ x q[3], q[0], q[1], q[2]; ctrl(4) @ x q[0], q[1], q[2], q[4], q[3];"
             "ctrl(3) @ sx q[0], q[1], q[2], q[4];");
  check_gates("cu(1, 2, 3, 4) q[1], q[0];", {u(0, 1, 2, 3).controlled(1), phase(1, 4)});
  check_gates("rccx q[0], q[1], q[2];", {cz(0, 2), x(2).controlled(0).controlled(1), diagonal({0, 1}, {1, 1, 1, i})});
  check_gates("rc3x q[0], q[1], q[2], q[3];",
              {matrix({2, 3}, {i, 0, 0, 0, 0, 0, 0, 1, 0, 0, -i, 0, 0, -1, 0, 0}).controlled(0).controlled(1)});
  check_gates(
      "U1q(1, 2) q[0]; ZZ q[0], q[1]; RZZ(1) q[1], q[2]; Rxxyyzz(1, 2, 3) q[3], q[4];",
      {u(0, 1, 2 - pi / 2, pi / 2 - 2), rzz(0, 1, pi / 2), rzz(1, 2, 1), rxx(3, 4, 1), ryy(3, 4, 2), rzz(3, 4, 3)});
}

TEST_CASE("standard gates reach the engine whole") {
  CHECK(gates_of("ccx q[0], q[1], q[2]; rzz(1) q[0], q[1]; ctrl(3) @ pow(0.5) @ h q[0], q[1], q[2], q[3];").size() ==
        3);
}

TEST_CASE("a file's own gates win") {
  check_gates("x q[0]; gate x a { z a; } x q[1]; cx q[0], q[2];", {x(0), z(1), cx(0, 2)});
  check_gates("gate g(t, p) a, b { rx(t) b; cp(p / 2) a, b; } gate f(t) a, b { g(t, 2 * t) b, a; } f(1) q[3], q[4];",
              {rx(3, 1), phase(3, 1).controlled(4)});
  check_gates("gate g(t) { gphase(t); } g(1) ;", {global_phase(1)});
  check_gates("gate g a { for int k in [1:3] { rx(k) a; } } g q[0];", {rx(0, 6)});
}

TEST_CASE("modifiers") {
  const std::string g =
      "gate g a, b { u3(1, 2, 3) a; cx a, b; ry(1) b; swap a, b; rxx(1) a, b; ctrl @ y b, a; gphase(1); }";
  check_gates("negctrl @ ctrl(2) @ h q[0], q[3], q[4], q[1];", {h(1).controlled(0, false).controlled(3).controlled(4)});
  check_gates("ctrl @ gphase(1) q[2]; gphase(2) q[0];", {phase(2, 1), global_phase(2)});
  check_gates(g + "g q[0], q[1]; inv @ g q[0], q[1]; pow(0) @ g q[2], q[3];", {});
  check_gates("pow(0.5) @ x q[0]; pow(0.5) @ z q[1]; pow(-0.25) @ z q[2]; pow(0.5) @ swap q[3], q[4];",
              {sx(0), s(1), t(2).adjoint(), sqrt_swap(3, 4)});
  // The inverse of z is z, so the order of modifiers matters.
  check_gates("pow(0.5) @ inv @ z q[0]; inv @ pow(0.5) @ z q[1];", {s(0), s(1).adjoint()});
  check_gates("pow(0.5) @ p(5) q[0]; pow(0.5) @ rx(7) q[1];", {phase(0, 2.5 - pi), rx(1, 3.5 - 2 * pi)});
  check_same(g + "pow(0.3) @ g q[2], q[0]; pow(1.7) @ g q[2], q[0];", g + "g q[2], q[0]; g q[2], q[0];");
  check_same(g + "pow(2) @ pow(0.5) @ pow(0.5) @ negctrl @ g q[1], q[2], q[0];",
             g + "negctrl @ pow(0.5) @ g q[1], q[2], q[0];");
  check_same(g + "pow(-100) @ g q[0], q[1];", g + "for int k in [1:100] inv @ g q[0], q[1];");
  CHECK(gates_of(g + "pow(2 ** 40) @ g q[0], q[1];").size() == 1);
}

TEST_CASE("registers, slices and aliases") {
  check_gates("h q;", {h(0), h(1), h(2), h(3), h(4)});
  check_gates("cx q[0], q[3:4]; cz q[0:1], q[{4, 2}];", {cx(0, 3), cx(0, 4), cz(0, 4), cz(1, 2)});
  check_gates("cx q[:1], q[-2:]; cx q[4:-2:2], q[0:1]; h q[3:2];", {cx(0, 3), cx(1, 4), cx(4, 0), cx(2, 1)});
  check_gates("let a = q[3:4] ++ q[0]; let b = a[{2, 0}]; cx b[0], b[-1]; let c = {q[2], a[1]}; h c[0:1][1];",
              {cx(0, 3), h(4)});
  check_gates("for int k in [0:1] { let pair = q[k:k + 1]; cx pair[1], pair[0]; }", {cx(1, 0), cx(2, 1)});
  check_gates("cx b[1], a; x b[0];", {cx(2, 0), x(1)}, "qubit a; qreg b[4];");
  check_gates("cx $4, $1;", {cx(4, 1)}, "");
}

TEST_CASE("idle qubits can be dropped") {
  const Program program = parse_text("qubit[127] q; bit[127] c; reset q; cx q[100], q[7]; barrier q; c = measure q;");
  const FileCircuit circuit = to_circuit(program, {.drop_idle_qubits = true});
  CHECK(circuit.declared_qubits == std::vector{7, 100});
  check_equal(circuit.gates, {cx(1, 0)});
  CHECK_REFUSED(to_circuit(program), "declares 127 qubits");
}

TEST_CASE("control flow") {
  check_value("int n; for int k in [10:-3:1] n += k;", "n", 22);
  check_value("float x; for float k in {0.5, 2} x += k; for int k in [1:0] x = 0;", "x", 2.5);
  check_value("array[int, 3] a = {1, 2, 3}; a[-1] = 7; int n; for int k in a n = 10 * n + k;", "n + sizeof(a)", 130);
  check_value("int n; while (true) { n += 1; if (n < 5) continue; else break; }", "n", 5);
  check_value("int n; for i in [0:3] { int fresh; fresh += 1; for int j in [0:9] { if (j > i) break; n += fresh; } }",
              "n", 10);
  check_value(
      "int n; for int k in [0:3] switch (k) { case 0, 2 { n += 1; } case 1 { n += 10; } default { n += 100; } }", "n",
      112);
  check_value("int n = 2; if (n == 0) n = 5; else if (n == 2) n = 6; else n = 7; { int n = 9; }", "n", 6);
  check_gates("x q[0]; box { delay[20ns] q; barrier; } stretch s; delay[s] q[0]; end; x q[1];", {x(0)});
}

TEST_CASE("subroutines") {
  check_value("def f(int n) -> int { if (n > 2) return 100; return n + 1; }", "f(f(0)) + 10 * f(2) + f(3)", 132);
  check_gates("def f(qubit[2] r, qubit t, float a) { cx r[1], t; rx(a) r; } f(q[3:4], q[0], 2);",
              {cx(4, 0), rx(3, 2), rx(4, 2)});
  check_gates("def f(qubit t) -> bool { x t; return true; } bool no; if (no && f(q[0]) || f(q[1]) || f(q[2])) h q[3];",
              {x(1), h(3)});
}

TEST_CASE("arithmetic") {
  check_value("", "-2 ** 2 + 2 ** 3 ** 2 - 7 % 4 * 2 + 2 ** -1", 502.5);
  check_value("", "0x1F + 0b1_01 + 0o17 + 1_000 + .5 + 1. + 25e-1", 1055);
  check_value("", "sin(π / 6) + arccos(0) / τ + log(ℇ) + sqrt(4) + floor(2.5) + pow(2, 3) + mod(7, 4)", 16.75);
  check_value("", "pi / 2 ** 70 * 1180591620717411303424", pi);
  check_value("int a = 7;", "a / 2 + 7.0 / 2", 6.5);
  check_value("uint[4] a = 15; a += 2; int[4] b = 9;", "100 * a + b", 93);
  check_value("bit[4] c = \"0110\"; c[0] = 1; c = rotl(c, 2) ^ ~c << 3 >> 3;", "int(c) + 100 * popcount(c)", 313);
  check_value("uint[8] a = 5; a[7] = true; a[0:1] = \"10\";", "a + 1000 * int(a[{7, 0, 2}])", 5134);
  check_value("angle[4] a = -pi / 2; a += pi / 8; a <<= 1;", "a", 5 * pi / 4);
  check_value("bit[2] c = \"11\";", "int[2](c) + 10 * int(int[2](c) == 3) + 100 * int(c == 3 && c > 2 && !(c < 3))",
              109);
  check_value("bit[70] c; c[0] = 1; bool was = c == 1; c[69] = 1;", "int(was) + 2 * int(c == 1) + 4 * int(c > 5)", 5);
  check_value("duration d = 2us;", "d / 500ns", 4);
}

TEST_CASE("OpenQASM 2 has its own arithmetic and fewer reserved words") {
  check_value("", "1 / 2 + 2 ^ 3 * 2 - ln(1)", 16.5, version2);
  check_gates(
      "creg a[2]; creg b[3]; a = 3; b = a + 2; b[1] = a[0] ^ b[1]; if (b == 7) x q[0]; a = b; if (a >= 3) x q[1];",
      {x(0), x(1)}, version2);
  check_gates("gate pow(angle) bit { rx(angle) bit; } opaque delay(t) a; pow(1) input[1]; delay(5) x[0]; x x;",
              {rx(1, 1), x(2), x(3), x(4)}, "OPENQASM 2.0; qreg input[2]; qreg x[3];");
  CHECK_THAT(parse_text(version3 + "rx(1 / 2) q[0];").notes.at(0),
             Catch::Matchers::StartsWith("text:2:6: OpenQASM 3 rounds"));
}

TEST_CASE("inputs are values, or stay parameters") {
  const Program program =
      parse_text(version3 +
                 "input float a; input int n; input angle b; input bit[2] c; gate g(t) r { ry(-t / 2) r; }"
                 "rx(n * a - b + 1) q[0]; ctrl @ inv @ g(a + a) q[0], q[1]; cu(a, b, 1, a) q[2], q[3];"
                 "pow(3) @ p(b) q[4]; if (c[1]) x q[4];");
  const Circuit wanted = {
      rx(0, 1.5), ry(1, 0.25).controlled(0), u(3, 0.25, 0.5, 1).controlled(2), phase(2, 0.25), phase(4, 1.5), x(4)};
  check_equal(to_circuit(program, {{{"a", "1.0 / 4"}, {"b", "0.5"}, {"n", "4"}, {"c", "10"}}}).gates, wanted);
  FileCircuit open = to_circuit(program, {{{"n", "4"}, {"c", "10"}}});
  CHECK(open.parameters == std::vector<std::string>{"a", "b"});
  for (Gate& gate : open.gates) gate = gate.bound(std::vector{0.25, 0.5});
  check_equal(open.gates, wanted);

  CHECK_REFUSED(to_circuit(program), "the input n has no value");
  CHECK_REFUSED(to_circuit(program, {{{"m", "4"}}}), "no input 'm'; it has a, n, b, c");
  CHECK_REFUSED(to_circuit(program, {{{"n", "4.5"}}}), "the input n cannot be '4.5'");
  CHECK_REFUSED(to_circuit(program, {{{"n", "4"}, {"c", "2"}}}), "the input c cannot be '2'");
  CHECK_REFUSED(gates_of("input float a; rx(a * a) q[0];"), "text:2:21: this needs the value of an input");
}

TEST_CASE("includes are relative to the file that has them") {
  const test::Folder folder;
  std::filesystem::create_directory(folder / "lib");
  test::put(folder / "lib/inner.inc", "gate inner a { h a; }");
  test::put(folder / "lib/outer.inc", "include 'inner.inc';\ngate outer a { inner a; t a; }");
  test::put(folder / "main.qasm", "\xef\xbb\xbfinclude \"lib/outer.inc\"; // a\rqubit[5] q; /* b\r\n */ outer q[1];");
  check_equal(read_circuit(folder / "main.qasm").gates, {h(1), t(1)});

  test::put(folder / "lib/inner.inc", "\n gate inner a { h b; }");
  CHECK_REFUSED(read_circuit(folder / "main.qasm"), "lib/inner.inc:2:19: 'b' is not declared");
  test::put(folder / "lib/inner.inc", "include 'inner.inc';");
  CHECK_REFUSED(read_circuit(folder / "main.qasm"), "does a file include itself?");
  std::filesystem::remove(folder / "lib/inner.inc");
  CHECK_REFUSED(read_circuit(folder / "main.qasm"), "outer.inc:1:9: cannot read");
  std::filesystem::resize_file(folder / "main.qasm", limits::text_bytes + 1);
  CHECK_REFUSED(read_circuit(folder / "main.qasm"), "over the limit");
}

}  // namespace
}  // namespace tessera::quantum::qasm
