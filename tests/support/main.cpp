#include "support/world.hpp"

#include <tessera/core/runtime.hpp>

#include <catch2/catch_session.hpp>

tessera::Communicator tessera::test::world() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0 ? Communicator(MPI_COMM_WORLD) : Communicator();
}

int main(int argc, char** argv) {
  const tessera::Runtime runtime;
  Catch::Session catch_session;
  // Cases communicate, so all ranks must take them in the same order.
  catch_session.configData().runOrder = Catch::TestRunOrder::Declared;
  return catch_session.run(argc, argv);
}
