#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

struct Counted : Sandbox {
  Counted() : Sandbox(COUNTED_WORKER) {
    environment["DRIFTGATE_METRICS"] = "counter.*";
    environment["PLUGIN"] = COUNTED_PLUGIN;
  }
};

TEST_CASE("each trigger of a library is a metric, and one that never fired is zero") {
  auto records = Counted().measure("counted", "HITS=7");
  CHECK(records.size() == 3);
  CHECK(records["counter.fallbacks"]["value"] == 0);
  CHECK(records["counter.cache_hits"]["value"] == 7);
  CHECK(records["counter.launches"]["value"] == 100);
}

TEST_CASE("any change of a counter fails, unless it goes the declared way") {
  const Counted project;
  project.must("FALLBACKS=100 driftgate baseline refresh --case counted");
  for (const auto& [change, verdict] :
       std::map<std::string, std::string>{{"", "pass"},
                                          {"LAUNCHES=99", "regressed"},
                                          {"LAUNCHES=101", "regressed"},
                                          {"HITS=99", "regressed"},
                                          {"HITS=101", "improved"},
                                          {"FALLBACKS=101", "regressed"},
                                          {"FALLBACKS=99", "improved"}}) {
    CHECK_THAT(project.gate("counted", "FALLBACKS=100 " + change).output,
               has("counted: " + verdict));
  }
}

TEST_CASE("an expected count cannot be refreshed away") {
  const Counted project;
  project.must("driftgate baseline refresh --case expects");
  const Ran ran = project.gate("expects", "FALLBACKS=1");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("the case expects 0") && !has("baseline refresh"));
  CHECK(project.run("FALLBACKS=1 driftgate baseline refresh --case expects").exit == 2);
}

TEST_CASE("an unknown counter is an error") {
  const Counted project;
  for (const Ran& ran :
       {project.gate("misspelt"), project.gate("counted", "DRIFTGATE_METRICS=counter.nope")}) {
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has("no trigger has this name"));
  }
}

TEST_CASE("a library that the setup loads brings its counters, and cannot take them away unseen") {
  const Counted project;
  CHECK(project.measure("plugin")["counter.plugin_calls"]["value"] == 1);
  project.must("driftgate baseline refresh --case plugin");
  CHECK(project.gate("plugin").exit == 0);
  const std::string unloaded = "LOAD=0 HITS=0 LAUNCHES=0 ";
  const Ran ran = project.gate("plugin", unloaded);
  CHECK(ran.exit == 2);
  project.must(unloaded + ran.last_line());
  CHECK(project.gate("plugin", unloaded).exit == 0);
}

}  // namespace
}  // namespace driftgate::test
