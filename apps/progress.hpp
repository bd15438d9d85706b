#pragma once

#include <tessera/core/communicator.hpp>

#include <chrono>
#include <cstdint>
#include <string>

namespace tessera::apps {

/// Shows on rank 0's standard error how far a job is: a bar on a terminal, otherwise ever rarer lines.
class Progress {
 public:
  /// `unit` is what is counted, such as "updates".
  Progress(const Communicator& world, std::string unit);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// The first call starts the clock, so make it before the first piece of work.
  void show(std::int64_t done, std::int64_t total);

 private:
  using Clock = std::chrono::steady_clock;

  bool silent_, terminal_;
  std::string unit_;
  Clock::time_point start_;
  std::int64_t done_at_start_ = -1;
  double last_shown_ = 0;  ///< In seconds since the start.
};

}  // namespace tessera::apps
