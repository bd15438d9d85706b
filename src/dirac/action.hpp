// Any fermion action, as command lines, files and other codes name it.
#pragma once

#include <tessera/dirac/domain_wall.hpp>
#include <tessera/dirac/staggered.hpp>
#include <tessera/dirac/wilson.hpp>

#include <optional>
#include <string>

namespace tessera::dirac {

enum class ActionKind { wilson, clover, twisted, staggered, asqtad, hisq, shamir, mobius };

/// The names of the enumerators.
std::string to_string(ActionKind kind);
std::string to_string(TimeBoundary boundary);

/// A parameter that the kind does not have must stay empty. docs/propagators.md lists the defaults.
struct Action {
  ActionKind kind;
  double mass;
  TimeBoundary time_boundary = TimeBoundary::antiperiodic;
  std::optional<double> csw = {}, twisted_mass = {};
  std::optional<double> naik_epsilon = {}, tadpole = {};
  std::optional<int> ls = {};
  std::optional<double> m5 = {}, b5 = {}, c5 = {};

  bool is_staggered() const { return kind >= ActionKind::staggered && kind <= ActionKind::hisq; }
  bool is_domain_wall() const { return kind >= ActionKind::shamir; }
  friend bool operator==(const Action&, const Action&) = default;

  /// Calls `visit(name, parameter)` for each of the optional parameters, with the name of its flag.
  template <class Self, class Visit>
  static void for_each_parameter(Self& action, const Visit& visit) {
    visit("csw", action.csw);
    visit("twisted-mass", action.twisted_mass);
    visit("naik-epsilon", action.naik_epsilon);
    visit("tadpole", action.tadpole);
    visit("ls", action.ls);
    visit("m5", action.m5);
    visit("b5", action.b5);
    visit("c5", action.c5);
  }
};

bool has_parameter(ActionKind kind, const std::string& name);
/// Gives every parameter of the kind a value. Throws InputError if one without a default is missing, or one is set that
/// the kind does not have.
Action with_defaults(Action action);

/// For an action of that family.
WilsonOptions wilson_options(const Action& action);
StaggeredOptions staggered_options(const Action& action);
DomainWallOptions domain_wall_options(const Action& action);

/// Throws InputError, naming the cause, unless the operator can be made.
void check_action(const lattice::GaugeField& links, const Action& action);

/// Spins must be 1 for a staggered action, and 4 for any other.
template <int Spins>
std::shared_ptr<const EvenOddSystem<Spins>> make_system(const lattice::GaugeField& links, const Action& action);

}  // namespace tessera::dirac
