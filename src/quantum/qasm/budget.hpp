#pragma once

#include <tessera/quantum/qasm/limits.hpp>
#include <tessera/quantum/qasm/value.hpp>

namespace tessera::quantum::qasm {

/// Counts a shot's work, so that every program ends.
class Budget {
 public:
  explicit Budget(std::int64_t steps) : limit_(steps), left_(steps) {}

  void spend(std::int64_t steps) {
    if (steps > left_)
      throw Fault("the program is still running after {} steps; if it does end, raise max-steps", limit_);
    left_ -= steps;
  }

 private:
  std::int64_t limit_, left_;
};

inline void check_expansion(double gates) {
  if (gates > limits::gates_of_call)
    throw Fault("this call expands to over {} gates, the limit for one call", limits::gates_of_call);
}

}  // namespace tessera::quantum::qasm
