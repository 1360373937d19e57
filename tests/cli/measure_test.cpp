// `driftgate measure`, and bodies that go over a dataset.

#include <numeric>

#include "core/json.h"
#include "core/text.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {

TEST_CASE("every sample of a dataset counts equally, with the engine and with Callgrind") {
  Sandbox project(SAMPLE_WORKER);
  project.environment["DRIFTGATE_METRICS"] = "instructions,allocations,allocated_bytes";
  auto small = project.measure("work/dataset", "SAMPLES=5 SIZE=1000");
  CHECK(small["instructions"]["method"] == "translation");
  CHECK(small["instructions"]["breakdowns"]["function"]["spin"] == 2001.0 / 5);
  CHECK(small["allocations"]["value"] == 0.2);
  CHECK(small["allocated_bytes"]["value"] == 20);

  auto large =
      project.measure("work/dataset", "SAMPLES=50 SIZE=1000000 DRIFTGATE_COUNTER=callgrind");
  CHECK(large["instructions"]["method"] == "valgrind");
  CHECK(large["instructions"]["breakdowns"]["function"]["spin"] == 2'000'001.0 / 50);
  CHECK(large["allocated_bytes"]["value"] == 2);

  CHECK_THAT(project.gate("work/dataset", "SAMPLES=0").output, has("error") && has("no samples"));
}

TEST_CASE("a regression in one sample of a dataset fails, however large") {
  Sandbox project(SAMPLE_WORKER);
  project.environment["DRIFTGATE_METRICS"] = "instructions";
  project.must("driftgate baseline refresh --case work/dataset");
  CHECK(project.gate("work/dataset").exit == 0);
  CHECK_THAT(project.gate("work/dataset", "SIZE=1100").output, has("regressed") && has("spin"));
  CHECK_THAT(project.gate("work/dataset", "SIZE=1000000").output,
             has("regressed") && has("+399,600"));
}

TEST_CASE("measure judges nothing, stores nothing, and fails only on an error") {
  const ScriptedSandbox project;
  project.script({{"sort/by=heap", Scripted().with("time", {3000, 3002})},
                  {"sort/by=quick", Scripted().with("time", {1230, 1232})},
                  {"other", Scripted().where("fail", "no such file")}});
  const std::string table = project.must("CI=1 driftgate measure -R sort");
  const auto lines = split(table, '\n');
  CHECK_THAT(lines.at(1), has("sort/by=heap") && has("3.00 us") && has("10,000") && has("2.4x"));
  CHECK_THAT(lines.at(2), has("sort/by=quick") && has("1.23 us") && has("*"));
  CHECK(project.passes("time") == 4);
  CHECK(project.passes("count") == 2);
  CHECK(project.baselines().empty());
  CHECK_FALSE(std::filesystem::exists(project.path(".driftgate")));

  const Ran failed = project.run("driftgate measure");
  CHECK(failed.exit == 2);
  CHECK_THAT(failed.output, has("sort/by=quick") && has("other: error") && has("no such file"));
}

TEST_CASE("a schedule gives one figure for each iteration, and FAI-PEP a line for each") {
  Sandbox project(SAMPLE_WORKER);
  const std::string command = "driftgate measure --case work/dataset --metrics time ";
  const Json outcome = Json::parse(project.must(command + "--iter 7 --warmup=2 --json"))[0];
  const auto iterations = outcome["details"]["iterations_ns"].get<std::vector<double>>();
  REQUIRE(iterations.size() == 7);
  const double mean = std::accumulate(iterations.begin(), iterations.end(), 0.0) / 7;
  CHECK_THAT(outcome["metrics"][0]["value"].get<double>(), near(mean, mean / 1000));

  for (const char* flag : {"--report_pep", "--report_pep true", "--report_pep=1"}) {
    const auto lines = split(project.must(command + flag + " | grep 'PyTorchObserver '"), '\n');
    REQUIRE(lines.size() == 10);
    Json line = Json::parse(lines[0].substr(lines[0].find('{')));
    CHECK(std::stod(line["value"].get<std::string>()) > 0);
    line.erase("value");
    CHECK(line == Json{{"type", "NET"}, {"unit", "us"}, {"metric", "latency"}});
  }
  CHECK_THAT(project.must(command + "--report_pep false"), !has("Observer"));
  for (const char* flag :
       {"--iter 0", "--iter -1", "--iter 1.5", "--warmup=-1", "--report_pep maybe"}) {
    CHECK(project.run(command + flag).exit == 2);
  }
  CHECK_THAT(project.run(command + "--operators").output, has("built without it"));
}

}  // namespace driftgate::test
