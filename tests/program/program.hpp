// Runs the real program. Two variables of the environment give shell commands with absolute paths:
//   TESSERA_PROGRAM    starts it, such as /usr/bin/tessera
//   TESSERA_LAUNCHER   comes before the number of ranks, such as mpirun -np
#pragma once

#include "io/scratch.hpp"

#include <sys/types.h>

#include <functional>

namespace tessera::test {

/// Shell commands that run the program with these arguments.
std::string program(const std::string& arguments);
std::string launched(int ranks, const std::string& command);

struct Outcome {
  int code;  ///< Minus the signal, if one killed it.
  std::string out, err;

  /// The value at a JSON pointer into the output, as JSON. The run must have succeeded.
  std::string at(const std::string& pointer) const;
  double number(const std::string& pointer) const { return std::stod(at(pointer)); }
};

/// A command that runs in a folder, with one thread unless `setup`, which the shell runs first, says otherwise.
class Process {
 public:
  Process(const Folder& folder, const std::string& command, const std::string& setup = "true");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  Outcome wait();

 private:
  Folder streams_;
  pid_t id_ = 0;
};

inline Outcome run(const Folder& folder, const std::string& arguments) {
  return Process(folder, program(arguments)).wait();
}

/// Checks the exit code, that the message has the cause once, and that nothing else was printed.
void check_failure(const Outcome& outcome, int code, const std::string& cause);

/// Fails the test if the condition does not come true within a minute.
void wait_until(const std::function<bool()>& condition);

}  // namespace tessera::test
