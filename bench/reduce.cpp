#include "harness.hpp"
void tessera::bench::add_reduce(Suite&) {}
