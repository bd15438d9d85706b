#include "program.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <csignal>
#include <thread>

using namespace tessera::test;

namespace {

const std::string higgs =
    "generate --json --lattice 4x4x4x4 --beta 2.3 --kappa 0.2,0.3 --eta 0.5,0.4 --mu -0.1 --thermalize 4 ";
const std::string hmc = "generate --json --lattice 4x4x4x4 --beta 5.7 --algorithm hmc --start hot --thermalize 8 ";
const std::string endless = "--updates 100000000 ";

std::string length(int updates) { return fmt::format("--updates {} ", updates); }

/// Finishes run.h5 a little beyond where it is, and compares it with an unbroken run, byte for byte.
void check_resumes(const Folder& folder, const std::string& job) {
  const int reached = static_cast<int>(run(folder, job + "--output run.h5 --resume --updates 0").number("/updates"));
  const Outcome resumed = run(folder, job + length(reached + 3) + "--output run.h5 --resume");
  const Outcome unbroken = run(folder, job + length(reached + 3) + "--output unbroken.h5");
  CHECK(resumed.at("/state_checksum") == unbroken.at("/state_checksum"));
  CHECK(resumed.at("/observables") == unbroken.at("/observables"));
  CHECK((contents(folder / "run.h5") == contents(folder / "unbroken.h5")));
}

void wait_for_checkpoint(const Folder& folder) {
  const std::string before = contents(folder / "run.h5");
  wait_until([&] { return contents(folder / "run.h5") != before; });
}

}  // namespace

TEST_CASE("a chain has the same bits for any threads, ranks and restarts") {
  const std::string job = GENERATE(higgs, hmc);
  const Folder folder;
  const std::string expected = run(folder, job + "--updates 6 --output one.h5").at("/state_checksum");
  const auto check_same = [&](const Outcome& outcome) {
    CHECK(outcome.at("/state_checksum") == expected);
    CHECK((contents(folder / "run.h5") == contents(folder / "one.h5")));
    std::filesystem::remove(folder / "run.h5");
  };
  const std::string whole = program(job + "--updates 6 --output run.h5 --resume");
  check_same(Process(folder, whole, "export OMP_NUM_THREADS=2").wait());
  for (const int ranks : {2, 4}) check_same(Process(folder, launched(ranks, whole)).wait());

  CHECK(Process(folder, launched(4, program(job + "--updates 2 --output run.h5"))).wait().at("/state_checksum") !=
        expected);
  check_same(Process(folder, launched(2, whole + " --grid 2x1x1x1")).wait());
}

TEST_CASE("a signal writes a checkpoint and stops") {
  const int number = GENERATE(SIGTERM, SIGINT);
  const Folder folder;
  Process process(folder, program(higgs + endless + "--output run.h5 --checkpoint-every 100000000"));
  wait_for_checkpoint(folder);
  kill(process.id(), number);
  const Outcome outcome = process.wait();
  check_failure(outcome, 1, "stopped by a signal");
  CHECK(folder.names() == std::set<std::string>{"run.h5"});

  const int done = std::stoi(outcome.err.substr(outcome.err.find("after ") + 6));
  CHECK(run(folder, higgs + "--output run.h5 --resume --updates 0").number("/updates") == std::max(0, done - 4));
  check_resumes(folder, higgs);
}

TEST_CASE("a signal to one rank stops all at the same update") {
  const Folder folder;
  put(folder / "rank.sh", "echo $$ >> ids; exec " + program(higgs + endless + "--output run.h5 --checkpoint-every 20"));
  Process process(folder, launched(2, "sh rank.sh"));
  wait_for_checkpoint(folder);
  const std::string ids = contents(folder / "ids");
  kill(std::stoi(ids.substr(ids.find('\n'))), SIGTERM);
  check_failure(process.wait(), 1, "stopped by a signal");
  check_resumes(folder, higgs);
}

TEST_CASE("a run survives being killed at any instant") {
  const Folder folder;
  const std::string job = hmc + "--save-every 2 ";
  for (int attempt = 0; attempt < 8; ++attempt) {
    Process process(folder, program(job + endless + "--output run.h5 --resume --checkpoint-seconds 1e-9"));
    wait_for_checkpoint(folder);
    std::this_thread::sleep_for(std::chrono::microseconds(2300 * attempt));
    kill(process.id(), SIGKILL);
    REQUIRE(process.wait().code == -SIGKILL);
  }
  check_resumes(folder, job);
  for (const std::string& name : folder.names()) {
    CHECK(name.ends_with(".h5"));
    if (name.starts_with("unbroken")) CHECK((contents(folder / name) == contents(folder / ("run" + name.substr(8)))));
  }
}

TEST_CASE("a full disk fails the run and keeps the last checkpoint") {
  const Folder folder;
  REQUIRE(run(folder, higgs + "--updates 2 --output run.h5").code == 0);
  const std::string checkpoint = contents(folder / "run.h5");
  // The disk fills within the header, the fields and the history.
  for (const std::size_t bytes : {std::size_t{512}, checkpoint.size() / 2, checkpoint.size() - 2000}) {
    Process process(folder, program(higgs + "--updates 4 --output run.h5 --resume"),
                    fmt::format("ulimit -f {}", bytes / 512));
    check_failure(process.wait(), 1, "File too large. run.h5 still has the checkpoint of update 6");
    CHECK((contents(folder / "run.h5") == checkpoint));
    CHECK(folder.names() == std::set<std::string>{"run.h5"});
  }
  check_resumes(folder, higgs);
}

TEST_CASE("an output is not replaced unasked, shared, or resumed with other parameters") {
  const Folder folder;
  const std::string job = "generate --json --lattice 4x4 --group u1 --output run.h5 ";
  const std::string first = run(folder, job + "--beta 1 --updates 3").at("");
  const std::string bytes = contents(folder / "run.h5");
  check_failure(run(folder, job + "--beta 1"), 2, "run.h5 exists");
  check_failure(run(folder, job + "--beta 1.5 --seed 2 --resume --overwrite"), 2,
                "beta is 1 there and 1.5 here; seed is 1 there and 2 here");
  CHECK(run(folder, job + "--beta 1 --updates 2 --resume").at("") == first);
  CHECK((contents(folder / "run.h5") == bytes));

  const Process writer(folder, program(job + endless + "--beta 2 --overwrite --checkpoint-seconds 0.1"));
  wait_until([&] { return contents(folder / "run.h5") != bytes; });
  check_failure(run(folder, job + "--beta 2 --resume"), 2, "being written by another run");
}

TEST_CASE("saved configurations can be measured, and can start another chain") {
  const Folder folder;
  const Outcome first = run(folder, higgs + "--updates 4 --save-every 2 --output run.h5");
  CHECK(folder.names() == std::set<std::string>{"run.h5", "run.000002.h5", "run.000004.h5"});
  const Outcome measured = run(folder, "measure run.000004.h5 --json");
  CHECK(measured.at("/state_checksum") == first.at("/state_checksum"));
  CHECK(measured.number("/L_phi_2") > 0);

  const std::string next =
      "generate --json --lattice 4x4x4x4 --beta 2 --thermalize 0 --updates 0 --start run.000004.h5 ";
  CHECK(run(folder, next + "--kappa 0.1,0.1 --eta 1,1").at("/state_checksum") == first.at("/state_checksum"));
  check_failure(run(folder, next + "--kappa 0.1 --eta 1"), 2, "holds 2 doublets, not 1");
  check_failure(run(folder, higgs + "--output run.000002.h5 --resume"), 2, "no chain");
  check_failure(run(folder, higgs + "--save-every 2 --output run.h5 --resume --seed 2"), 2, "seed");
  std::filesystem::remove(folder / "run.h5");
  check_failure(run(folder, higgs + "--save-every 2 --output run.h5 --resume --seed 2"), 2, "run.000002.h5 exists");
}

TEST_CASE("a new chain does not mix with the files of another") {
  const Folder folder;
  const std::string job = higgs + "--output run.h5 --save-every 2 ";
  CHECK(run(folder, job + length(6)).number("/updates") == 6);
  check_failure(run(folder, job + length(4) + "--overwrite"), 2, "run.000006.h5 exists");
  check_failure(run(folder, higgs + "--start run.h5 --output run.h5 --overwrite"), 2, "are both run.h5");

  // A clash that shows only on the way costs no updates.
  put(folder / "run.000008.h5", "other data");
  check_failure(run(folder, job + length(10) + "--resume"), 2, "run.000008.h5");
  CHECK(run(folder, job + length(0) + "--resume").number("/updates") == 8);
  std::filesystem::remove(folder / "run.000008.h5");
  CHECK(run(folder, job + length(10) + "--resume").number("/updates") == 10);
  CHECK(folder.names().contains("run.000008.h5"));
}

TEST_CASE("a chain from a start file resumes on the same bits") {
  const Folder folder;
  CHECK(run(folder, higgs + length(1) + "--output first.h5").number("/updates") == 1);
  CHECK(run(folder, higgs + length(2) + "--start first.h5 --output run.h5").number("/updates") == 2);
  check_resumes(folder, higgs + "--start first.h5 ");
}

TEST_CASE("HMC that cannot move, or was not asked for, is an error") {
  const Folder folder;
  check_failure(run(folder, hmc + length(30) + "--integrator leapfrog --steps 1"), 1, "accepted 0%");
  check_failure(run(folder, higgs + "--steps 10"), 2, "need --algorithm hmc");
}
