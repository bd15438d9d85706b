#include "commands.hpp"

#include <tessera/config.hpp>
#include <tessera/core/runtime.hpp>
#include <tessera/io/hdf5.hpp>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

namespace tessera::apps {
namespace {

void say(const std::string& message) { std::fputs(("tessera: " + message + '\n').c_str(), stderr); }

std::string usage() {
  std::string text = "Usage: tessera COMMAND [FLAGS]\n\n";
  for (const Command& command : commands) text += fmt::format("  {:12}{}\n", command.name, command.description);
  return text + "\ntessera COMMAND --help lists a command's flags.";
}

/// Returns the text for standard output.
std::string run(const Communicator& world, const std::vector<std::string>& words) {
  if (words.empty()) throw InputError("name a command\n{}", usage());
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") return usage() + '\n';
  if (words[0] == "--version") return fmt::format("tessera {}\n", version);
  const Command* command = std::ranges::find(commands, words[0], &Command::name);
  if (command == std::end(commands)) throw InputError("'{}' is not a command\n{}", words[0], usage());

  CommandLine line(world, command->name, command->description, {words.begin() + 1, words.end()});
  const auto text_of = [&](const Report& report) {
    if (world.is_root()) std::ranges::for_each(report.notes, say);
    return line.json() ? as_json(report) : as_table(report);
  };
  try {
    return text_of(command->run(line, world));
  } catch (const Unfinished& unfinished) {
    if (world.is_root()) std::fputs(text_of(unfinished.report).c_str(), stdout);
    std::fflush(stdout);
    std::rethrow_exception(unfinished.cause);
  } catch (const Help& help) {
    return help.text;
  }
}

/// Whether all other ranks fail too within a few seconds. If not, they are waiting for this one.
bool all_failed(MPI_Comm failures) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &request);
  int done = 0;
  for (int attempt = 0; attempt < 500 && done == 0; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return done != 0;
}

int run_and_print(const Communicator& world, const std::vector<std::string>& words) {
  MPI_Comm failures = MPI_COMM_NULL;
  if (world.size() > 1) MPI_Comm_dup(world.handle(), &failures);
  try {
    const std::string text = run(world, words);
    world.on_root([&] {
      if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
        throw Error("cannot write the result: {}", std::strerror(errno));
    });
    return 0;
  } catch (const std::exception& error) {
    const int code = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    if (world.size() > 1 && !all_failed(failures)) {
      say(fmt::format("rank {}: {}", world.rank(), error.what()));
      MPI_Abort(world.handle(), code);
    }
    if (world.is_root()) say(error.what());
    return code;
  }
}

}  // namespace
}  // namespace tessera::apps

int main(int argc, char** argv) {
  // A closed pipe or a limit on the size of files should fail the write, not kill the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  tessera::io::skip_hdf5_cleanup_at_exit();
  const tessera::Runtime runtime;
  return tessera::apps::run_and_print(runtime.world(), {argv + 1, argv + argc});
}
