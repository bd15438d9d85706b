#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace tessera::apps {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

std::string duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(seconds));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(const Communicator& world, std::string unit)
    : silent_(!world.is_root()), terminal_(isatty(STDERR_FILENO) != 0), unit_(std::move(unit)) {}

Progress::~Progress() {
  if (terminal_ && last_shown_ > 0) std::fputs(clear_line, stderr);
}

void Progress::show(std::int64_t done, std::int64_t total) {
  if (done_at_start_ < 0) {
    done_at_start_ = done;
    start_ = Clock::now();
  }
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  const double pause = terminal_ ? 0.2 : std::clamp(last_shown_ / 2, 5.0, 600.0);
  if (silent_ || done == done_at_start_ || elapsed < last_shown_ + pause) return;
  last_shown_ = elapsed;

  const double left = elapsed * static_cast<double>(total - done) / static_cast<double>(done - done_at_start_);
  const std::string status = fmt::format("{} of {} {}, {} left", done, total, unit_, duration(left));
  constexpr int width = 30;
  const std::string bar = fmt::format("{}[{:{}}] ", clear_line, std::string(width * done / total, '#'), width);
  std::fputs((terminal_ ? bar + status : status + '\n').c_str(), stderr);
}

}  // namespace tessera::apps
