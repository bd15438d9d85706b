// Grover's search for 1011 among 16 strings:
//   tessera circuit examples/grover.qasm --top 4
OPENQASM 3.0;
include "stdgates.inc";

qubit[4] q;
bit[4] found;

h q;
for int round in [1:3] {
  negctrl @ ctrl(2) @ z q[2], q[0], q[1], q[3];
  h q;
  negctrl(4) @ gphase(pi) q[0], q[1], q[2], q[3];
  h q;
}
found = measure q;
