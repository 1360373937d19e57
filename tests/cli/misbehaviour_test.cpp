#include <unistd.h>

#include <csignal>

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {

TEST_CASE("a case that misbehaves is an error that names the cause") {
  const Sandbox project(SAMPLE_WORKER);
  const std::map<std::string, std::string> causes{
      {"bad/setup_throws", "the setup threw: no such model"},
      {"bad/body_throws", "the body threw: out of range"},
      {"bad/swallows", "the case caught it"},
      {"bad/crashes", "crashed in its body: it was killed by signal 11"},
      {"bad/exits", "quit in its body"},
      {"bad/hangs", "hung"},
      {"bad/never_runs", "never called bench.run"},
      {"bad/runs_twice", "twice"},
      {"bad/axis", "no such axis"},
      {"bad/work", "needs a finite amount"},
      {"bad/threshold", "unknown metric 'instrucions'"},
      {"bad/unknown", "no case of this name"}};
  for (const auto& [name, cause] : causes) {
    for (const std::string metric : {"time", "instructions"}) {
      const Ran ran = project.gate(name, "DRIFTGATE_METRICS=" + metric);
      CHECK(ran.exit == 2);
      CHECK_THAT(ran.output, has(name + ": error") && has(cause));
    }
  }
  CHECK_THAT(project.gate("bad/crashes").output, has("| last words"));
}

TEST_CASE("a hung worker is killed") {
  const Sandbox project(SAMPLE_WORKER);
  while (!exists(project.path("pid"))) {
    project.gate("bad/hangs");
  }
  CHECK(::kill(std::stoi(read_file(project.path("pid"))), 0) != 0);
}

TEST_CASE("the tests after a failed one still run") {
  const Sandbox project(SAMPLE_WORKER);
  const Ran ran = project.run("driftgate run --metrics allocations -R 'crashes|prints'");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("bad/crashes: error") && has("noisy/prints: no-baseline"));
}

TEST_CASE("a case may print what it likes") {
  const Sandbox project(SAMPLE_WORKER);
  const Ran ran = project.gate("noisy/prints", "DRIFTGATE_METRICS=instructions");
  CHECK(ran.exit == 77);
  CHECK_THAT(ran.output, has("the end"));
  CHECK(ran.output.size() < 10'000);
}

TEST_CASE("a program that is no worker is an error") {
  const Sandbox project("/bin/true");
  CHECK_THAT(project.gate("a").output, has("quit in its start-up"));
  CHECK(project.run("driftgate baseline refresh").exit == 2);
  CHECK_THAT(project.run("driftgate baseline refresh --build nowhere").output, has("--build"));
}

}  // namespace driftgate::test
