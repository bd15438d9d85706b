#include "program.hpp"

#include <catch2/matchers/catch_matchers_floating_point.hpp>

using namespace tessera::test;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;
using Names = std::set<std::string>;

namespace {

/// a.h5, and b,c.h5 with a comma in its name.
void make_gauge_files(const Folder& folder) {
  const std::string job = "generate --lattice 4x2x2x4 --beta 5.7 --thermalize 0 --updates 3 ";
  REQUIRE(run(folder, job + "--output a.h5").code == 0);
  REQUIRE(run(folder, job + "--seed 2 --output b,c.h5").code == 0);
}

}  // namespace

TEST_CASE("propagator gives for several files and masses what it gives for each") {
  const Folder folder;
  make_gauge_files(folder);
  const std::string flags = " --action clover --csw 1 --source-type z2 --seed 3 --momenta 1:0:0 --json";
  const Outcome one = run(folder, "propagator b,c.h5 --mass 0.1" + flags);
  CHECK(one.at("/pion") == one.at("/correlators/pion/re/0"));
  CHECK(one.at("/momenta") == "[[0,0,0],[1,0,0]]");

  put(folder / "job.toml", "file = ['a.h5', 'b,c.h5']\nmass = [0.1, 0.5]\noutput = '{file}.{mass}'\n");
  const Outcome all = Process(folder, launched(2, program("propagator --config job.toml" + flags))).wait();
  CHECK(all.at("/results/3/output") == "\"b,c.h5.0.5\"");
  for (const std::string key : {"/pion/2", "/correlators/a1_y/im/1/1"})
    CHECK_THAT(all.number("/results/2" + key), WithinRel(one.number(key), 1e-6));
  CHECK(folder.names() == Names{"a.h5", "a.h5.0.1", "a.h5.0.5", "b,c.h5", "b,c.h5.0.1", "b,c.h5.0.5", "job.toml"});
  CHECK_THAT(run(folder, "propagator a.h5 b,c.h5 --action shamir --ls 2 --mass 0.5").out,
             ContainsSubstring("residual_mass") && ContainsSubstring("b,c.h5"));
}

TEST_CASE("propagator keeps what it has finished when a later solve or file fails") {
  const Folder folder;
  make_gauge_files(folder);
  const Outcome slow = run(folder, "propagator a.h5 --mass 50,-1 --max-iterations 12 --output {mass}.h5 --json");
  CHECK(slow.code == 1);
  CHECK_THAT(slow.err, ContainsSubstring("mass -1, after 1 of 2") && ContainsSubstring("converge"));
  CHECK(Outcome{0, slow.out, ""}.number("/results/0/mass") == 50);
  CHECK(folder.names() == Names{"50.h5", "a.h5", "b,c.h5"});

  REQUIRE(run(folder, "convert a.h5 a.milc").code == 0);
  std::string bytes = contents(folder / "a.milc");
  bytes.at(200) ^= 1;
  put(folder / "a.milc", bytes);
  const Outcome corrupt = run(folder, "propagator a.h5 a.milc --action hisq --mass 0.5");
  CHECK(corrupt.code == 2);
  CHECK_THAT(corrupt.err, ContainsSubstring("a.milc: corrupt"));
  CHECK_THAT(corrupt.out, ContainsSubstring("pion"));
}

TEST_CASE("propagator refuses bad flags before it solves anything") {
  const Folder folder;
  make_gauge_files(folder);
  REQUIRE(run(folder, "generate --lattice 2x2x2x4 --beta 5 --thermalize 0 --updates 1 --output small.h5").code == 0);
  put(folder / "taken-2", "");
  const Names before = folder.names();
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--mass 1 --csw 1", "the action wilson has no csw"},
           {"--mass 1 --action clover", "needs a value for csw"},
           {"--mass 1 --action shamir --b5 2", "the action shamir has no b5"},
           {"--mass 1,2,3 --action hisq --naik-epsilon 0,0.1", "--naik-epsilon has 2 entries"},
           {"--mass 1 --action hisq --batch 2", "must divide the 3 columns"},
           {"--mass 1 --seed 2", "it is for a z2 source"},
           {"--mass 1 --restart 4", "--restart needs --solver gcr"},
           {"--mass 1 --momenta 1,0,0", "'1' is not a momentum"},
           {"--mass 1 --save-propagator", "need an --output"},
           {"--mass 1,-5 --output {mass}.h5", "the mass is -5"},
           {"--mass 1,2 --output out.h5", "two results would go to out.h5"},
           {"--mass 1,2 --output taken-{mass}", "taken-2 exists"},
           {"--mass 1 --output a.h5 --overwrite", "is one of the gauge files"},
           {"missing.h5 --mass 1 --output {file}.out", "cannot read missing.h5"},
           {"small.h5 --mass 1 --output {file}.out", "2x2x2x4"}}) {
    CAPTURE(arguments);
    check_failure(run(folder, "propagator a.h5 " + arguments), 2, cause);
  }
  CHECK(folder.names() == before);
}
