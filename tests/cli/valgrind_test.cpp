// How the tests of one ctest run share a Valgrind. A shell stands in for ctest: both are the parent
// of their tests.

#include <filesystem>

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

/// With a copy of the sample worker, and a `valgrind` that notes its process ids in `starts`.
struct Shared : Sandbox {
  Shared() : Sandbox("./worker") {
    environment["DRIFTGATE_METRICS"] = "instructions";
    environment["SIZE"] = "200000";
    write_file(path("bin/valgrind"), fmt::format("#!/bin/sh\necho $$ >>starts\nexec {} \"$@\"\n",
                                                 trim(must("command -v valgrind"))));
    environment["PATH"] = path("bin").string() + ":" + environment["PATH"];
    must(fmt::format("chmod +x bin/valgrind && cp {} worker", shell_quote(SAMPLE_WORKER)));
    must("driftgate baseline refresh -R 'work/(spin|new_thread)'");
  }

  std::vector<std::string> starts() const { return split(read_file(path("starts")), '\n'); }

  bool any_left() const {
    return std::ranges::any_of(starts(), [](const std::string& pid) {
      return std::filesystem::exists("/proc/" + pid + "/exe");
    });
  }
};

constexpr const char* kGate =
    "gate() { driftgate run --ctest --build build --worker ./worker --case work/$1; }; ";

TEST_CASE("a refresh, and a ctest run, each start Valgrind once and leave nothing behind") {
  const Shared project;
  CHECK(project.starts().size() == 1);
  project.must(std::string(kGate) +
               "gate spin && gate new_thread && gate spin && driftgate finish; "
               "exit $?");
  CHECK(project.starts().size() == 2);
  CHECK_FALSE(project.any_left());
}

TEST_CASE("Valgrind ends when ctest dies") {
  const Shared project;
  project.run(std::string(kGate) + "gate spin; kill -9 $$");
  REQUIRE(project.starts().size() == 2);
  project.must(fmt::format("while [ -e /proc/{}/exe ]; do sleep 0.05; done", project.starts()[1]));
}

TEST_CASE("an executable that is rebuilt during a ctest run gets a new Valgrind") {
  const Shared project;
  project.must(std::string(kGate) +
               "gate spin && cp worker new && mv new worker && gate spin && driftgate finish; "
               "exit $?");
  CHECK(project.starts().size() == 3);
  CHECK_FALSE(project.any_left());
}

}  // namespace
}  // namespace driftgate::test
