// Starts itself again with the shim preloaded, and then runs the tests.

#include <fcntl.h>
#include <unistd.h>

#include <catch2/catch_session.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "oracle/preloaded.h"
#include "support/knob.h"

int main(int count, char** arguments) {
  if (driftgate::test::text_knob("HAS_SHIM").empty()) {
    // LD_PRELOAD cannot hold a path with a space.
    const std::string shim = "/proc/self/fd/" + std::to_string(::open(SHIM, O_RDONLY));
    ::setenv("LD_PRELOAD", shim.c_str(), 1);
    ::setenv("HAS_SHIM", "1", 1);
    ::execv("/proc/self/exe", arguments);
    std::perror("cannot start again");
    return EXIT_FAILURE;
  }
  driftgate::test::real_shim().use_case_heap(true);
  return Catch::Session().run(count, arguments);
}
