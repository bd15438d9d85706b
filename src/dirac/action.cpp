#include <tessera/core/error.hpp>
#include <tessera/dirac/action.hpp>

#include <array>
#include <map>

namespace tessera::dirac {
namespace {

/// The parameters of a kind, with their defaults if they have any.
std::map<std::string, std::optional<double>> parameters_of(ActionKind kind) {
  const DomainWallOptions shamir{};
  switch (kind) {
    case ActionKind::clover:
      return {{"csw", std::nullopt}};
    case ActionKind::twisted:
      return {{"twisted-mass", std::nullopt}, {"csw", 0}};
    case ActionKind::asqtad:
      return {{"tadpole", 1}};
    case ActionKind::hisq:
      return {{"naik-epsilon", 0}};
    case ActionKind::shamir:
      return {{"ls", shamir.slices}, {"m5", shamir.m5}};
    case ActionKind::mobius:
      return {{"ls", shamir.slices}, {"m5", shamir.m5}, {"b5", 1.5}, {"c5", 0.5}};
    default:
      return {};
  }
}

}  // namespace

std::string to_string(ActionKind kind) {
  constexpr std::array names = {"wilson", "clover", "twisted", "staggered", "asqtad", "hisq", "shamir", "mobius"};
  return names.at(static_cast<int>(kind));
}

std::string to_string(TimeBoundary boundary) {
  return boundary == TimeBoundary::periodic ? "periodic" : "antiperiodic";
}

bool has_parameter(ActionKind kind, const std::string& name) { return parameters_of(kind).contains(name); }

Action with_defaults(Action action) {
  const auto own = parameters_of(action.kind);
  Action::for_each_parameter(action, [&]<class T>(const std::string& name, std::optional<T>& value) {
    const auto found = own.find(name);
    if (found == own.end()) {
      if (value) throw InputError("{} is {}, but the action {} has no {}", name, *value, to_string(action.kind), name);
    } else if (!value) {
      const std::optional<double> usual = found->second;
      if (!usual) throw InputError("the action {} needs a value for {}", to_string(action.kind), name);
      value = static_cast<T>(*usual);
    }
  });
  return action;
}

WilsonOptions wilson_options(const Action& action) {
  const Action full = with_defaults(action);
  return {.mass = full.mass,
          .time_boundary = full.time_boundary,
          .csw = full.csw.value_or(0),
          .twisted_mass = full.twisted_mass.value_or(0)};
}

StaggeredOptions staggered_options(const Action& action) {
  const Action full = with_defaults(action);
  const Improvement improved = full.kind == ActionKind::hisq ? Improvement::hisq : Improvement::asqtad;
  return {.mass = full.mass,
          .time_boundary = full.time_boundary,
          .improvement = full.kind == ActionKind::staggered ? Improvement::none : improved,
          .naik_epsilon = full.naik_epsilon.value_or(0),
          .tadpole = full.tadpole.value_or(1)};
}

DomainWallOptions domain_wall_options(const Action& action) {
  const Action full = with_defaults(action);
  return {.mass = full.mass,
          .time_boundary = full.time_boundary,
          .slices = full.ls.value_or(0),
          .m5 = full.m5.value_or(0),
          .b5 = full.b5.value_or(1),
          .c5 = full.c5.value_or(0)};
}

void check_action(const lattice::GaugeField& links, const Action& action) {
  if (action.is_staggered()) return check_staggered(links, staggered_options(action));
  if (action.is_domain_wall()) return check_domain_wall(links, domain_wall_options(action));
  check_wilson(links, wilson_options(action));
}

template <int Spins>
std::shared_ptr<const EvenOddSystem<Spins>> make_system(const lattice::GaugeField& links, const Action& action) {
  if (action.is_staggered() != (Spins == 1))
    throw InputError("the fermions of the action {} do not have {} spins", to_string(action.kind), Spins);
  if constexpr (Spins == 1) {
    return staggered_system(links, staggered_options(action));
  } else {
    return action.is_domain_wall() ? domain_wall_system(links, domain_wall_options(action))
                                   : wilson_system(links, wilson_options(action));
  }
}

template std::shared_ptr<const EvenOddSystem<1>> make_system(const lattice::GaugeField&, const Action&);
template std::shared_ptr<const EvenOddSystem<spins>> make_system(const lattice::GaugeField&, const Action&);

}  // namespace tessera::dirac
