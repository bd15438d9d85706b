#pragma once

namespace tessera::apps {

/// From now on SIGTERM, SIGINT and SIGUSR1 only ask the program to stop. mpirun passes on the last of them, but kills
/// the ranks soon after a SIGTERM.
void catch_stop_signals();
/// On this rank.
bool stop_requested();

}  // namespace tessera::apps
