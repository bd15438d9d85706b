#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace tessera::apps {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGTERM, SIGINT, SIGUSR1}) std::signal(number, [](int) { requested = true; });
}

bool stop_requested() { return requested; }

}  // namespace tessera::apps
