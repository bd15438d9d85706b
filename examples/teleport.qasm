// Teleports a qubit, then undoes its preparation, so that the leftmost bit is always 0:
//   tessera circuit examples/teleport.qasm --input theta=pi/3 --shots 10000
OPENQASM 3.0;
include "stdgates.inc";

input float theta;
qubit message;
qubit[2] pair;
bit[2] sent;
bit wrong;

gate prepare(t) q { ry(t) q; s q; }

prepare(theta) message;
h pair[0];
cx pair[0], pair[1];

cx message, pair[0];
h message;
sent[0] = measure message;
sent[1] = measure pair[0];
if (sent[1]) x pair[1];
if (sent[0]) z pair[1];

inv @ prepare(theta) pair[1];
wrong = measure pair[1];
