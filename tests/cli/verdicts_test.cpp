// Every row of the verdict table, through the real program and a scripted worker.

#include <algorithm>

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

struct Refreshed : ScriptedSandbox {
  explicit Refreshed(const Scripted& scripted = {}, const std::string& flags = "") {
    script({{"a", scripted}});
    must("driftgate baseline refresh " + flags);
  }

  Ran gate_with(const Scripted& scripted, const std::string& before = "") const {
    script({{"a", scripted}});
    return gate("a", before);
  }
};

void expect(const Ran& ran, const std::string& verdict, int exit, const std::string& text = "") {
  INFO(ran.output);
  CHECK_THAT(ran.output, has("a: " + verdict + "\n") && has(text));
  CHECK(ran.exit == exit);
}

Scripted on_gpu() { return Scripted().where("device", "cuda").where("gpu_model", "NVIDIA T1"); }

}  // namespace

TEST_CASE("a clear pass takes one process for times and one for counts") {
  const Refreshed project;
  const Ran ran = project.gate_with(Scripted().with("time", {1010}));
  expect(ran, "pass", 0, R"(<CTestMeasurement type="numeric/double" name="time">1010<)");
  CHECK_THAT(ran.output,
             has("  metric                   baseline      now  change  limit  verdict\n") &&
                 has("  time                      1.00 us  1.01 us   +1.0%     5%  pass"));
  CHECK(project.passes("time") == 1);
  CHECK(project.passes("count") == 1);
}

TEST_CASE("each verdict that a refresh would settle stores a baseline's worth, and ends with it") {
  struct Row {
    const char* metric;
    double value;
    const char* verdict;
    int exit;
  };
  for (const Row& row :
       {Row{"instructions", 10'200, "regressed", 1}, Row{"allocations", 21, "regressed", 1},
        Row{"time", 1100, "regressed", 1}, Row{"instructions", 8000, "stale", 1},
        Row{"time", 700, "stale", 1}, Row{"instructions", 9500, "improved", 0},
        Row{"time", 900, "improved", 0}}) {
    const Refreshed project;
    const Ran ran = project.gate_with(Scripted().with(row.metric, {row.value}));
    expect(ran, row.verdict, row.exit);
    // Two processes show a rise, and a fall takes six.
    const char* instructions = row.value == 8000 ? "6" : "3";
    CHECK(project.query("SELECT json_array_length(record, '$.samples') FROM results "
                        "WHERE purpose = 'gate' ORDER BY metric") ==
          std::vector<std::string>{"3", "3", "3", instructions, "3", "8"});
    project.must("cd / && " + ran.last_line());
    expect(project.gate("a"), "pass", 0);
  }
}

TEST_CASE("one disturbed process is no regression") {
  const Refreshed project;
  expect(project.gate_with(Scripted().with("time", {3000, 1000, 1001, 999})), "pass", 0);
}

TEST_CASE("a time too noisy to tell is skipped, also in CI, after a bounded effort") {
  const Refreshed project;
  expect(project.gate_with(Scripted().with("time", {1500, 1400, 900, 2500, 1000}), "CI=true"),
         "inconclusive", 77, "too noisy");
  CHECK(project.passes("time") == 24);
  expect(project.gate_with(Scripted().with("time", {1420}).where("probe", "130")), "inconclusive",
         77, "the machine itself");
}

TEST_CASE("no baseline is a skip, and a failure in CI") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  expect(project.gate("a"), "no-baseline", 77);
  CHECK(project.passes("time") == 8);
  CHECK(project.passes("count") == 3);
  expect(project.gate("a", "CI=false"), "no-baseline", 77);
  expect(project.gate("a", "DRIFTGATE_REQUIRE=instructions"), "no-baseline", 1);
  const Ran ran = project.gate("a", "CI=true");
  expect(ran, "no-baseline", 1);
  CHECK(project.baselines().empty());
  project.must(ran.last_line());
  expect(project.gate("a", "CI=true"), "pass", 0);
}

TEST_CASE("on a CPU model without time baselines, the counts decide") {
  const Refreshed project(
      {}, "--metrics instructions,allocations,allocated_bytes,syscalls,first_call_instructions");
  expect(project.gate("a", "CI=true"), "pass", 0, "not gated");
  CHECK(project.query("SELECT value, verdict FROM results WHERE metric = 'time'") ==
        std::vector<std::string>{"1000.0|not-gated"});
  expect(project.gate("a", "DRIFTGATE_REQUIRE=time"), "no-baseline", 1);
  expect(project.gate("a", "DRIFTGATE_METRICS=time CI=true"), "no-baseline", 1,
         "nothing was compared");

  // Accepting a count must not start to gate the time of every other case.
  project.must(project.gate_with(Scripted().with("allocations", {30})).last_line());
  expect(project.gate("a"), "pass", 0, "not gated");
}

TEST_CASE("once a CPU model has any time baseline, every case needs one") {
  const Refreshed project(
      {}, "--metrics instructions,allocations,allocated_bytes,syscalls,first_call_instructions");
  project.script({{"a", {}}, {"b", {}}});
  CHECK_THAT(project.must("driftgate baseline refresh --case b"), has("Time is now gated"));
  expect(project.gate("a", "CI=true"), "no-baseline", 1, "time: no baseline");
}

TEST_CASE("GPU metrics get no leniency, and another GPU is another machine") {
  const Refreshed project(on_gpu(), "--metrics gpu.time");
  const std::string only = "DRIFTGATE_METRICS=time,gpu.time";
  expect(project.gate_with(on_gpu(), only), "pass", 0, "not gated");
  expect(project.gate_with(on_gpu().with("gpu.time", {600}), only), "regressed", 1);
  expect(project.gate_with(on_gpu().where("gpu_model", "NVIDIA T2"), only), "no-baseline", 77);
}

TEST_CASE("an absent device is a skip, and a failure when it is required") {
  const ScriptedSandbox project;
  project.script({{"a", Scripted().where("device", "cuda")}});
  expect(project.gate("a", "CI=true"), "skipped", 77, "needs a GPU");
  expect(project.gate("a", "DRIFTGATE_REQUIRE=cuda"), "skipped", 1);
  expect(project.gate("a", "DRIFTGATE_REQUIRE=gpu.time"), "skipped", 1);
  CHECK(project.log().empty());
  CHECK(project.run("driftgate baseline refresh --require cuda").exit == 1);
}

TEST_CASE("a metric that has a baseline is never dropped") {
  const Refreshed project;
  expect(project.gate_with(Scripted().where("omit", "allocations")), "error", 2, "did not report");
  expect(project.gate_with(Scripted().where("unavailable", "allocations")), "error", 2, "says so");
  expect(project.gate("a", "DRIFTGATE_METRICS=instructions"), "pass", 0);
}

TEST_CASE("a metric that a machine never could measure is shown, and fails only if required") {
  const Refreshed project(Scripted().where("unavailable", "allocations"));
  expect(project.gate("a"), "pass", 0, "allocations: the script says so");
  expect(project.gate("a", "DRIFTGATE_REQUIRE=allocations"), "error", 2);
}

TEST_CASE("an unreadable baseline is an error") {
  const Refreshed project;
  write_file(project.count_file("a"), "<<<<<<< HEAD\n");
  expect(project.gate("a"), "error", 2, "a.json:1: unresolved merge conflict");
}

TEST_CASE("a build that cannot be measured runs the body once and stores nothing") {
  const ScriptedSandbox project;
  project.script({{"a", Scripted().where("unmeasurable", "a sanitizer build")}});
  expect(project.gate("a", "CI=true"), "skipped", 77, "a sanitizer build");
  CHECK(project.log() == std::vector<std::string>{"begin once", "end once"});
  expect(project.gate("a", "DRIFTGATE_REQUIRE=time"), "skipped", 1);
  expect(project.run("driftgate baseline refresh"), "error", 2, "Release");
  project.script({{"a", Scripted().where("unmeasurable", "a debug build").where("fail", "oops")}});
  expect(project.gate("a"), "error", 2, "oops");
  CHECK_FALSE(exists(project.path(".driftgate")));
}

TEST_CASE("thresholds come from the case and from driftgate.json") {
  const Refreshed project;
  const auto slower = Scripted().with("instructions", {10'500});
  expect(project.gate_with(Scripted(slower).where("threshold", "6%")), "pass", 0);
  write_file(project.path("baselines/driftgate.json"), R"({"thresholds": {"instructions": 500}})");
  expect(project.gate_with(slower), "pass", 0);
  expect(project.gate_with(Scripted().with("instructions", {10'501})), "regressed", 1);
}

TEST_CASE("a quarantined case is measured and shown, and cannot fail") {
  const Refreshed project;
  write_file(project.path("baselines/driftgate.json"),
             R"({"cases": {"a": {"quarantine": "flaky since the allocator changed"}}})");
  const Ran ran = project.gate_with(Scripted().with("allocations", {21}), "CI=true");
  expect(ran, "skipped", 77, "quarantined: flaky since the allocator changed");
  CHECK_THAT(ran.output, has("would be 'regressed'") && has("+5.0%") && !has("accept"));
  CHECK(project.query("SELECT value, test_verdict FROM results WHERE verdict = 'regressed'") ==
        std::vector<std::string>{"21.0|skipped"});
  expect(project.gate_with(Scripted().where("fail", "it broke")), "skipped", 77, "it broke");
  CHECK_THAT(project.must("driftgate baseline status --check"), has("quarantined  a"));
  CHECK_THAT(project.must("driftgate baseline refresh"), has("quarantined: flaky"));

  write_file(project.path("baselines/driftgate.json"), R"({"cases": {"a": {"quarantine": true}}})");
  const Ran unexplained = project.gate("a");
  CHECK(unexplained.exit == 2);
  CHECK_THAT(unexplained.output, has("says why"));
}

TEST_CASE("a wrong setting is an error, never a gate that checks nothing") {
  const Refreshed project;
  for (const char* setting :
       {"DRIFTGATE_METRICS=instrucions", "DRIFTGATE_REQUIRE=gpu", "DRIFTGATE_PROFILE=../x",
        "DRIFTGATE_TIMEOUT=soon", "DRIFTGATE_REQUIRE=time DRIFTGATE_METRICS=allocations"}) {
    const Ran ran = project.gate("a", setting);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(std::string(setting).substr(0, 17)));
  }
}

TEST_CASE("the printed command carries the run's settings") {
  const std::string settings =
      "DRIFTGATE_BASELINES='my baselines' DRIFTGATE_DB=my.db DRIFTGATE_PROFILE=clang CI=true "
      "DRIFTGATE_METRICS=allocations";
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("cd / && " + project.gate("a", settings + " CI=").last_line());
  expect(project.gate("a", settings), "pass", 0);
  project.script({{"a", Scripted().with("allocations", {21})}});
  const std::string accept = project.gate("a", settings).last_line();
  CHECK(accept == "driftgate baseline accept my.db --baselines 'my baselines' --case a");
  project.must(accept);
  expect(project.gate("a", settings), "pass", 0);
  CHECK(project.query("SELECT DISTINCT metric, purpose FROM results ORDER BY 2", "my.db") ==
        std::vector<std::string>{"allocations|gate", "allocations|refresh"});
  CHECK(project.baselines().empty());
}

TEST_CASE("with many tests at once, a timed pass has the machine to itself") {
  const Refreshed project;
  project.script({{"a", Scripted().with("time", {2000})}});
  project.must("for i in 1 2 3 4 5 6; do driftgate run --case a >/dev/null & done; wait");
  CHECK(project.passes("time") == 6L * 8);
  int running = 0;
  std::string previous;
  for (const std::string& line : project.log()) {
    REQUIRE((line != "begin time" || running == 0));
    REQUIRE((previous != "begin time" || line == "end time"));
    running += line.starts_with("begin") ? 1 : -1;
    previous = line;
  }
}

}  // namespace driftgate::test
