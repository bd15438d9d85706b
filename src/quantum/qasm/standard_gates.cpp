#include <tessera/quantum/gates.hpp>
#include <tessera/quantum/qasm/standard_gates.hpp>

#include <numbers>

namespace tessera::quantum::qasm {
namespace {

using Call = const StandardCall&;
using std::numbers::pi;

/// A gate has one parameter at most, but rotations about one axis add up.
template <class Make>
void add_rotation(Call call, const LinearAngle& angle, const Make& make) {
  if (angle.terms.empty()) call.gates.push_back(make(angle.offset));
  for (std::size_t k = 0; k < angle.terms.size(); ++k)
    call.gates.push_back(
        make(angle.terms[k].slope * parameter(angle.terms[k].parameter) + (k == 0 ? angle.offset : 0)));
}

template <Gate (&make)(int, Angle)>
void add_rotation(Call call, const LinearAngle& angle, double factor = 1) {
  add_rotation(call, angle, [&](Angle part) { return make(call.targets[0], factor * part); });
}

void add_u(Call call, const LinearAngle& theta, const LinearAngle& phi, const LinearAngle& lambda) {
  if (theta.terms.empty() && phi.terms.empty() && lambda.terms.empty())
    return call.gates.push_back(gates::u(call.targets[0], theta.offset, phi.offset, lambda.offset));
  add_rotation<gates::phase>(call, lambda);
  add_rotation<gates::ry>(call, theta);
  add_rotation<gates::phase>(call, phi);
}

template <Gate (&make)(int)>
void fixed(Call call) {
  call.gates.push_back(make(call.targets[0]));
}

template <Gate (&make)(int)>
void adjoint(Call call) {
  call.gates.push_back(make(call.targets[0]).adjoint());
}

template <Gate (&make)(int, Angle)>
void rotation(Call call) {
  add_rotation<make>(call, call.angles[0]);
}

template <Gate (&make)(int, int, Angle), int angle = 0>
void pair_rotation(Call call) {
  add_rotation(call, call.angles[angle], [&](Angle part) { return make(call.targets[0], call.targets[1], part); });
}

void identity(Call /*call*/) {}
void gphase(Call call) { add_rotation(call, call.angles.back(), gates::global_phase); }
void swap(Call call) { call.gates.push_back(gates::swap(call.targets[0], call.targets[1])); }
void u2(Call call) { add_u(call, {pi / 2}, call.angles[0], call.angles[1]); }
void u3(Call call) { add_u(call, call.angles[0], call.angles[1], call.angles[2]); }
void zz(Call call) { call.gates.push_back(gates::rzz(call.targets[0], call.targets[1], pi / 2)); }

void u3_and_phase(Call call) {
  u3(call);
  gphase(call);
}

/// A rotation about an axis in the xy-plane.
void u1q(Call call) {
  add_rotation<gates::rz>(call, call.angles[1], -1);
  add_rotation<gates::rx>(call, call.angles[0]);
  add_rotation<gates::rz>(call, call.angles[1]);
}

void rxxyyzz(Call call) {
  pair_rotation<gates::rxx, 0>(call);
  pair_rotation<gates::ryy, 1>(call);
  pair_rotation<gates::rzz, 2>(call);
}

// The Toffoli gates with relative phases act in one way for each value of their last control.
void add_either(Call call, const Gate& if_zero, const Gate& if_one) {
  call.gates.push_back(if_zero.controlled(call.targets[0], false));
  call.gates.push_back(if_one.controlled(call.targets[0], true));
}
void rccx(Call call) { add_either(call, gates::z(call.targets[1]), gates::y(call.targets[1])); }
void rc3x(Call call) { add_either(call, gates::rz(call.targets[1], -pi), gates::ry(call.targets[1], -pi)); }

constexpr StandardGate table[] = {
    {"gphase", 1, 0, 0, gphase},
    {"id", 0, 0, 1, identity},
    {"u0", 1, 0, 1, identity},
    {"x", 0, 0, 1, fixed<gates::x>},
    {"cx", 0, 1, 1, fixed<gates::x>},
    {"CX", 0, 1, 1, fixed<gates::x>},
    {"ccx", 0, 2, 1, fixed<gates::x>},
    {"c3x", 0, 3, 1, fixed<gates::x>},
    {"c4x", 0, 4, 1, fixed<gates::x>},
    {"rccx", 0, 1, 2, rccx},
    {"rc3x", 0, 2, 2, rc3x},
    {"y", 0, 0, 1, fixed<gates::y>},
    {"cy", 0, 1, 1, fixed<gates::y>},
    {"z", 0, 0, 1, fixed<gates::z>},
    {"cz", 0, 1, 1, fixed<gates::z>},
    {"h", 0, 0, 1, fixed<gates::h>},
    {"ch", 0, 1, 1, fixed<gates::h>},
    {"s", 0, 0, 1, fixed<gates::s>},
    {"cs", 0, 1, 1, fixed<gates::s>},
    {"sdg", 0, 0, 1, adjoint<gates::s>},
    {"csdg", 0, 1, 1, adjoint<gates::s>},
    {"t", 0, 0, 1, fixed<gates::t>},
    {"tdg", 0, 0, 1, adjoint<gates::t>},
    {"sx", 0, 0, 1, fixed<gates::sx>},
    {"csx", 0, 1, 1, fixed<gates::sx>},
    {"c3sqrtx", 0, 3, 1, fixed<gates::sx>},
    {"sxdg", 0, 0, 1, adjoint<gates::sx>},
    {"swap", 0, 0, 2, swap},
    {"cswap", 0, 1, 2, swap},
    {"p", 1, 0, 1, rotation<gates::phase>},
    {"cp", 1, 1, 1, rotation<gates::phase>},
    {"phase", 1, 0, 1, rotation<gates::phase>},
    {"cphase", 1, 1, 1, rotation<gates::phase>},
    {"u1", 1, 0, 1, rotation<gates::phase>},
    {"cu1", 1, 1, 1, rotation<gates::phase>},
    {"rx", 1, 0, 1, rotation<gates::rx>},
    {"crx", 1, 1, 1, rotation<gates::rx>},
    {"ry", 1, 0, 1, rotation<gates::ry>},
    {"cry", 1, 1, 1, rotation<gates::ry>},
    {"rz", 1, 0, 1, rotation<gates::rz>},
    {"Rz", 1, 0, 1, rotation<gates::rz>},
    {"crz", 1, 1, 1, rotation<gates::rz>},
    {"u2", 2, 0, 1, u2},
    {"U", 3, 0, 1, u3},
    {"u", 3, 0, 1, u3},
    {"u3", 3, 0, 1, u3},
    {"cu3", 3, 1, 1, u3},
    {"cu", 4, 1, 1, u3_and_phase},
    {"U1q", 2, 0, 1, u1q},
    {"rxx", 1, 0, 2, pair_rotation<gates::rxx>},
    {"rzz", 1, 0, 2, pair_rotation<gates::rzz>},
    {"RZZ", 1, 0, 2, pair_rotation<gates::rzz>},
    {"ZZ", 0, 0, 2, zz},
    {"Rxxyyzz", 3, 0, 2, rxxyyzz},
};

}  // namespace

std::span<const StandardGate> standard_gates() { return table; }

}  // namespace tessera::quantum::qasm
