#include "program.hpp"

#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

namespace tessera::test {
namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) throw Error("set {} as tests/program/program.hpp describes, or use ctest", name);
  return value;
}

}  // namespace

std::string program(const std::string& arguments) { return variable("TESSERA_PROGRAM") + ' ' + arguments; }

std::string launched(int ranks, const std::string& command) {
  return fmt::format("{} {} {}", variable("TESSERA_LAUNCHER"), ranks, command);
}

std::string Outcome::at(const std::string& pointer) const {
  INFO(err);
  REQUIRE(code == 0);
  return nlohmann::json::parse(out).at(nlohmann::json::json_pointer(pointer)).dump();
}

Process::Process(const Folder& folder, const std::string& command, const std::string& setup) {
  std::string shell = "sh", flag = "-c";
  std::string script = fmt::format("exec </dev/null >'{}' 2>'{}'; cd '{}' && export OMP_NUM_THREADS=1 && {} && exec {}",
                                   streams_ / "out", streams_ / "err", folder / "", setup, command);
  char* const words[] = {shell.data(), flag.data(), script.data(), nullptr};
  REQUIRE(posix_spawnp(&id_, "sh", nullptr, nullptr, words, environ) == 0);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  wait_until([&] { return waitpid(id_, &status, WNOHANG) == id_; });
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents(streams_ / "out"),
          contents(streams_ / "err")};
}

void check_failure(const Outcome& outcome, int code, const std::string& cause) {
  CHECK(outcome.code == code);
  CHECK_THAT(outcome.err, Catch::Matchers::ContainsSubstring(cause));
  CHECK(outcome.err.find("tessera: ") == outcome.err.rfind("tessera: "));
  CHECK(outcome.out.empty());
}

void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) FAIL("timed out");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace tessera::test
