// The subcommands. Each runs on all ranks: it declares its flags, parses them, calls the library and returns a report.
#pragma once

#include "command_line.hpp"
#include "report.hpp"

namespace tessera::apps {

Report generate(CommandLine& line, const Communicator& world);
Report measure(CommandLine& line, const Communicator& world);
Report propagator(CommandLine& line, const Communicator& world);
Report convert(CommandLine& line, const Communicator& world);
Report circuit(CommandLine& line, const Communicator& world);
Report info(CommandLine& line, const Communicator& world);

struct Command {
  const char* name;
  Report (*run)(CommandLine&, const Communicator&);
  const char* description;
};

inline constexpr Command commands[] = {
    {"generate", generate, "Run a Markov chain of gauge and Higgs fields"},
    {"measure", measure, "Verify a gauge file, and measure its plaquette and other observables"},
    {"propagator", propagator, "Solve for quark propagators on gauge files, and give their hadron correlators"},
    {"convert", convert, "Write a gauge file in another format"},
    {"circuit", circuit, "Simulate a quantum circuit in OpenQASM 2 or 3"},
    {"info", info, "Show the back end, the device and the versions of libraries"},
};

}  // namespace tessera::apps
