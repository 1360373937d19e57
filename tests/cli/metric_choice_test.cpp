#include <fmt/ranges.h>

#include <set>

#include "core/json.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

Scripted choosing(const std::string& metrics) { return Scripted().where("metrics", metrics); }

void set_entries(const Sandbox& project, const std::string& entries) {
  write_file(project.path("baselines/driftgate.json"), "{\"cases\": {\n" + entries + "\n}}");
}

/// The names of the metrics in a command's outcome for one test.
std::string metrics_in(const Ran& ran) {
  std::vector<std::string> names;
  const Json outcomes = Json::parse(ran.output);
  for (const Json& metric : outcomes.at(0)["metrics"]) {
    names.push_back(metric["metric"]);
  }
  return fmt::to_string(fmt::join(names, " "));
}

std::string metrics_of(const Sandbox& project, const std::string& words) {
  return metrics_in(project.run("driftgate run --json --case " + words));
}

/// The metrics that have a baseline, in any class.
std::string stored_metrics(const Sandbox& project) {
  std::set<std::string> names;
  for (const auto& [path, text] : project.baselines()) {
    const Json metrics = Json::parse(text).value("metrics", Json::object());
    for (const auto& entry : metrics.items()) {
      names.insert(entry.key());
    }
  }
  return fmt::to_string(fmt::join(names, " "));
}

}  // namespace

TEST_CASE("a case is measured, recorded and gated on the metrics that it chooses, and no others") {
  const ScriptedSandbox project;
  project.script({{"a", choosing("time").where("threshold", "10%")}});
  project.must("driftgate baseline refresh");
  CHECK(stored_metrics(project) == "time");
  CHECK(project.passes("count") == 0);
  CHECK(project.must("driftgate baseline status --check") == "Baselines: 1 ok.\n");

  project.script({{"a", choosing("time").with("instructions", {99'000})}});
  CHECK(project.gate("a", "CI=1").exit == 0);
  project.script({{"a", choosing("time").with("time", {2000})}});
  CHECK_THAT(project.gate("a").output, has("a: regressed"));
}

TEST_CASE("the strongest entry of driftgate.json that has metrics replaces the case's choice") {
  const ScriptedSandbox project;
  project.script(
      {{"mm/n=1", choosing("time")}, {"mm/n=2", choosing("time")}, {"other", choosing("time")}});
  set_entries(project, R"("m*": {"metrics": ["instructions"]},
                          "mm/*": {"metrics": ["allocations", "allocated_bytes"]},
                          "mm/n=*": {"thresholds": {"time": "9%"}},
                          "mm/n=2": {"metrics": ["*"]})");
  CHECK(metrics_of(project, "other") == "time");
  CHECK(metrics_of(project, "mm/n=1") == "allocations allocated_bytes");
  CHECK_THAT(metrics_of(project, "mm/n=2"), has("time instructions"));
}

TEST_CASE("a run's selection narrows a choice, and that of measure replaces it") {
  const ScriptedSandbox project;
  project.script({{"a", choosing("time,allocations")}});
  CHECK(metrics_of(project, "a --metrics allocations,instructions") == "allocations");
  CHECK(metrics_in(project.run("driftgate measure --json")) == "time allocations");
  CHECK(metrics_in(project.run("driftgate measure --json --metrics instructions")) ==
        "instructions");
}

TEST_CASE("a test that its choice leaves nothing in a run is skipped, also in CI") {
  const ScriptedSandbox project;
  project.script({{"timed", choosing("time")}, {"whole", {}}});
  project.must("driftgate baseline refresh --metrics instructions");
  const std::string counts = "CI=1 DRIFTGATE_METRICS=instructions DRIFTGATE_REQUIRE=instructions";
  const Ran left_out = project.gate("timed", counts);
  CHECK(left_out.exit == 77);
  CHECK_THAT(
      left_out.output,
      has("timed: skipped") && has("the case chooses only time, which this run does not select"));
  const Ran all = project.gate_all({"timed", "whole"}, counts);
  CHECK(all.exit == 0);
  CHECK_THAT(all.output, has("1 pass, 1 skipped") && has("Not gated") && has("chooses only time"));

  // A selection that no choice has to do with still fails.
  CHECK(project.gate("timed", "CI=1 DRIFTGATE_METRICS=gpu.time").exit == 1);
}

TEST_CASE(
    "a case that chooses only time is skipped where time is not gated, unless it is required") {
  const ScriptedSandbox project;
  project.script({{"timed", choosing("time")}});
  const Ran lenient = project.gate("timed", "CI=1");
  CHECK(lenient.exit == 77);
  CHECK_THAT(lenient.output, has("which this run does not gate") && has("To record the baseline"));
  CHECK(project.gate("timed", "DRIFTGATE_REQUIRE=time").exit == 1);
  CHECK(project.gate("timed", "CI=1 DRIFTGATE_METRICS=time").exit == 1);
  project.must(lenient.last_line());
  CHECK(project.gate("timed", "CI=1").exit == 0);
}

TEST_CASE("a chosen metric without a baseline fails in CI") {
  const ScriptedSandbox project;
  project.script({{"a", choosing("allocations")}});
  const Ran ran = project.gate("a", "CI=1");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("a: no-baseline"));
}

TEST_CASE("a family stands for the members that apply to the test") {
  const ScriptedSandbox project;
  const std::string choice = "gpu.*,allocations";
  project.script({{"cpu", choosing(choice)},
                  {"gpu", choosing(choice).where("device", "cuda").where("gpu_model", "H100")}});
  CHECK(metrics_of(project, "cpu") == "allocations");
  CHECK_THAT(metrics_of(project, "gpu"),
             has("gpu.time") && has("gpu.kernels") && !has("allocations"));
}

TEST_CASE("a choice that is misspelt, or could never be gated, is an error") {
  const ScriptedSandbox project;
  for (const auto& [choice, complaint] : std::map<std::string, std::string>{
           {"time,instrucions",
            "script.json:1: unknown metric 'instrucions'; the metrics are time"},
           {"gp.*", "unknown metric 'gp.*'"},
           {"gpu.time",
            "the case chooses only gpu.time, which leaves this cpu test no gated metric"},
           {"hw.*", "no gated metric"},
           {"counter.*", "no gated metric"}}) {
    project.script({{"a", choosing(choice)}});
    const Ran ran = project.gate("a");
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(complaint));
  }
  project.script({{"a", choosing("tim")}});
  CHECK(project.gate("a", "DRIFTGATE_METRICS=instructions").exit == 2);
  CHECK(project.run("driftgate baseline status").exit == 2);
  CHECK(project.run("driftgate baseline prune").exit == 2);
}

TEST_CASE("a wrong list of metrics in driftgate.json is an error that gives the line") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  for (const auto& [list, complaint] : std::map<std::string, std::string>{
           {R"(["tiem"])", "unknown metric 'tiem'"},
           {R"(["time,instructions"])", "'time,instructions' is not one metric"},
           {R"([""])", "'' is not one metric"},
           {R"("time")", "must be a list"},
           {"[]", "one or more names"},
           {"[1]", "one or more names"}}) {
    set_entries(project, R"("a": {"metrics": )" + list + "}");
    const Ran ran = project.gate("a");
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has("driftgate.json:2") && has(complaint));
  }
}

TEST_CASE("the baselines of metrics that are no longer chosen are orphans, which a refresh drops") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("driftgate baseline refresh --metrics time,instructions,allocations");
  project.script({{"a", choosing("allocations").with("instructions", {99'000})}});
  CHECK_THAT(project.must("CI=1 driftgate run"), has("a: pass"));
  const Ran status = project.run("driftgate baseline status --check");
  CHECK(status.exit == 1);
  CHECK_THAT(status.output, has("1 ok, 2 orphaned") && has("the case chooses only allocations"));

  project.must("driftgate baseline refresh --metrics instructions");
  CHECK(stored_metrics(project) == "allocations time");
  CHECK_THAT(project.must("driftgate baseline refresh"), has("a, time: it is no longer chosen"));
  CHECK(stored_metrics(project) == "allocations");
  CHECK(project.run("driftgate baseline status --check").exit == 0);
}

TEST_CASE("accepting a refresh drops what that refresh has dropped") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must(
      "driftgate baseline refresh --metrics instructions,allocations && cp -r baselines runner");
  project.script({{"a", choosing("allocations")}});
  project.must("driftgate baseline refresh --baselines runner --db runner.db");
  project.must("driftgate baseline accept runner.db");
  CHECK(stored_metrics(project) == "allocations");
}

TEST_CASE("prune removes unchosen metrics from the classes of other machines too") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must(
      "driftgate baseline refresh --metrics time,instructions,allocations --profile other");
  set_entries(project, R"("a": {"metrics": ["allocations"], "optional": true})");
  CHECK_THAT(project.must("driftgate baseline prune --check"), has("No baseline is orphaned"));

  set_entries(project, R"("a": {"metrics": ["allocations"]})");
  CHECK(project.run("driftgate baseline prune --check").exit == 1);
  CHECK(stored_metrics(project) == "allocations instructions time");
  CHECK_THAT(project.must("driftgate baseline prune"), has("Removed 2 orphaned baselines"));
  CHECK(stored_metrics(project) == "allocations");
  CHECK(project.gate("a", "DRIFTGATE_PROFILE=other").exit == 0);
}

TEST_CASE("a case can choose counters, and keeps those that it expects") {
  const Sandbox project(COUNTED_WORKER);
  CHECK(metrics_of(project, "chooses") == "counter.fallbacks counter.launches");
  set_entries(project,
              R"("chooses": {"metrics": ["allocations"]}, "counted": {"metrics": ["counter.*"]})");
  CHECK_THAT(project.gate("chooses", "FALLBACKS=1").output, has("the case expects 0"));
  CHECK(metrics_of(project, "counted") == "counter.cache_hits counter.fallbacks counter.launches");
  set_entries(project, R"("counted": {"metrics": ["counter.lanches"]})");
  CHECK_THAT(project.gate("counted").output,
             has("counted: error") && has("no trigger has this name"));
}

TEST_CASE("a case that chooses the family of counters gets those that only its setup loads") {
  const ScriptedSandbox project;
  const auto loading = choosing("time,counter.*").where("late_counter", "counter.calls");
  project.script({{"a", Scripted(loading).with("counter.calls", {3})}});
  project.must("driftgate baseline refresh");
  CHECK(stored_metrics(project) == "counter.calls time");
  project.script({{"a", Scripted(loading).with("counter.calls", {4})}});
  CHECK_THAT(project.gate("a").output, has("a: regressed"));
}

}  // namespace driftgate::test
