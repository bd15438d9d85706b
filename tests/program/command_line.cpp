#include "program.hpp"

using namespace tessera::test;
using Catch::Matchers::ContainsSubstring;
using Cases = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("info and help succeed quietly") {
  const Folder folder;
  const Outcome info = run(folder, "info --json");
  CHECK(info.number("/simd_width") >= 1);
  CHECK(info.err.empty());
  CHECK(Process(folder, launched(2, program("info --json"))).wait().at("/ranks") == "2");
  for (const auto& [arguments, text] : Cases{{"info", "backend"}, {"--help", "convert"}, {"generate -h", "--kappa"}}) {
    const Outcome outcome = run(folder, arguments);
    CHECK(outcome.code == 0);
    CHECK_THAT(outcome.out, ContainsSubstring(text));
  }
}

TEST_CASE("bad flags exit with 2, naming the flag and the value") {
  const Folder folder;
  const std::string job = "generate --lattice 4x4 --beta 2 --output run.h5 ";
  for (const auto& [arguments, cause] :
       Cases{{"", "name a command"},
             {"mesure", "'mesure' is not a command"},
             {"measure", "file is required"},
             {"measure missing.h5", "cannot read missing.h5: No such file"},
             {"generate --lattice 4x4", "--beta is required"},
             {"generate --beta 2 --lattice 4x5", "extents must be even"},
             {"generate --beta 2,3 --lattice 4x4", "--beta: '2,3' is not a finite number"},
             {"generate --beta 2 --lattice 4x4 --resume", "need an --output"},
             {job + "--colour 3", "--colour"},
             {job + "--group su4", "--group: 'su4' is not one of u1, su2, su3"},
             {job + "--seed -1", "--seed: '-1' is not a whole number from 0"},
             {job + "--updates -1", "updates is -1"},
             {job + "--kappa 0.1,0.2 --eta 0.5", "--kappa has 2 entries and --eta 1"},
             {job + "--kappa 0.1 --eta 0.5 --mu -0.1", "two doublets"},
             {job + "--start --json", "--start: a value is missing"},
             {job + "--grid 2x1", "rank grid 2x1"},
             {job + "--start warm", "cannot read warm"}}) {
    CAPTURE(arguments);
    check_failure(run(folder, arguments), 2, cause);
  }
  CHECK(folder.names().empty());
}

TEST_CASE("a config file stands for flags, which win over it") {
  const Folder folder;
  put(folder / "job.toml",
      "\xef\xbb\xbf# a remark\r\n\r\nlattice = [4, 6]\r\nbeta = 2  # another\r\ngroup = 'SU2'\r\nkappa = [\r\n "
      "0.1,\r\n "
      "0.2,\r\n]\r\neta = \"0.5, 0.4\"\r\nupdates = 1e1\r\nseed = 3\r\ncheckpoint_seconds = 0\r\njson = true\r\n");
  const std::string flags =
      "generate --lattice 4x6 --beta 2 --kappa 0.1,0.2 --eta 0.5,0.4 --updates 010 --json --seed ";
  const std::string as_configured = run(folder, "generate --config job.toml").at("");
  CHECK(as_configured == run(folder, flags + "3").at(""));
  const std::string overridden = run(folder, "generate --seed 4 --config job.toml").at("");
  CHECK(overridden == run(folder, flags + "4").at(""));
  CHECK(overridden != as_configured);
  CHECK(run(folder, "generate --config job.toml --json=false").out.starts_with("group"));
}

TEST_CASE("a bad config file is refused with its line") {
  const Folder folder;
  std::string deep_key = "a";
  for (int level = 0; level < 8000; ++level) deep_key += ".a";
  for (const auto& [text, cause] : Cases{{"beta = 2\nbetta = 3\n", "job.toml:2: betta: unknown key"},
                                         {"\n\nbeta = 'two'", "job.toml:3: beta: 'two' is not a finite number"},
                                         {"group = su2", "job.toml:1: not valid TOML"},
                                         {"[generate]\nbeta = 2", "job.toml:1: generate: a value must be"},
                                         {"save-every = 1\nsave_every = 2", "the same key"},
                                         {"beta = " + std::string(100'000, '['), "nested"},
                                         {deep_key + " = 1", "job.toml:1: a:"},
                                         {deep_key + deep_key + " = 1", "over the limit"},
                                         {std::string(300'000, '\n'), "over the limit"}}) {
    put(folder / "job.toml", text);
    check_failure(run(folder, "generate --config job.toml"), 2, cause);
  }
  check_failure(run(folder, "generate --config other.toml"), 2, "cannot read other.toml");
}

TEST_CASE("measure and convert agree with generate") {
  const Folder folder;
  const Outcome generated =
      run(folder, "generate --lattice 4x4x4x4 --beta 6 --thermalize 2 --updates 1 --output a.h5 --json");
  CHECK(generated.at("/observables/plaquette/error") == "null");
  CHECK_THAT(generated.err, ContainsSubstring("too short"));

  CHECK(run(folder, "convert a.h5 'b \"<&>\".nersc' --rows 2 --json").at("/output") == R"("b \"<&>\".nersc")");
  CHECK(Process(folder, launched(2, program("convert b* c --format openqcd"))).wait().code == 0);
  const Outcome measured = run(folder, "measure c --json");
  CHECK(measured.at("/format") == "\"openqcd\"");
  CHECK(measured.at("/lattice") == "[4,4,4,4]");
  CHECK(measured.at("/state_checksum") == generated.at("/state_checksum"));
  CHECK(measured.at("/plaquette") == generated.at("/observables/plaquette/mean"));
  CHECK(measured.at("/polyakov_im") == generated.at("/observables/polyakov_im/mean"));

  const std::string before = contents(folder / "c");
  check_failure(run(folder, "convert a.h5 c"), 2, "give --format");
  check_failure(run(folder, "convert a.h5 c --format milc"), 2, "c exists");
  check_failure(run(folder, "convert c ./c --format milc --overwrite"), 2, "the same file");
  check_failure(Process(folder, program("convert a.h5 c --format milc --overwrite"), "ulimit -f 40").wait(), 1,
                "cannot write c");
  CHECK((contents(folder / "c") == before));
  CHECK(folder.names().size() == 3);
}

TEST_CASE("an error on any rank ends all, with one message") {
  const Folder folder;
  REQUIRE(run(folder, "generate --lattice 4x4 --beta 6 --updates 0 --output a.h5").code == 0);
  const auto on_second_rank = [&](const std::string& arguments) {
    return Process(folder, launched(1, program("measure a.h5")) + " : -n 1 " + program(arguments)).wait();
  };
  check_failure(Process(folder, launched(2, program("measure --colour"))).wait(), 2, "--colour");
  check_failure(on_second_rank("measure missing.h5"), 2, "cannot read missing.h5");
  check_failure(on_second_rank("measure --colour"), 2, "rank 1: ");
}
