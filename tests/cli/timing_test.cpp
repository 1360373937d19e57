// What surrounds a time's verdict, with a scripted worker.

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

TEST_CASE("a refresh takes a disturbed process again, and never stores it") {
  const ScriptedSandbox project;
  project.script({{"a", Scripted().with("time", {1000, 5000}).with("load", {0, 0.5})}});
  project.must("driftgate baseline refresh --metrics time");
  CHECK(project.query("SELECT json_extract(record, '$.samples') FROM results") ==
        std::vector<std::string>{"[1000,1000,1000,1000,1000,1000,1000,1000]"});
}

TEST_CASE("a refresh on a machine that stays busy is refused, after a bounded effort") {
  const ScriptedSandbox project;
  project.script({{"a", Scripted().with("load", {0.5})}});
  const Ran ran = project.run("driftgate baseline refresh");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("50% busy") && has("--allow-busy"));
  CHECK(project.baselines().empty());
  CHECK(project.passes("time") == 12);
  project.must("driftgate baseline refresh --allow-busy");
  CHECK(project.gate("a").exit == 0);
}

TEST_CASE("a refresh that is noisy for no visible cause is taken again, or refused") {
  const ScriptedSandbox project;
  std::vector<double> times{1000, 3000, 1000, 2500, 1000, 2000, 3000, 1000};
  project.script({{"a", Scripted().with("time", times)}});
  const Ran ran = project.run("driftgate baseline refresh --metrics time");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("its processes differ so much"));
  CHECK(project.baselines().empty());

  times.resize(16, 1000);
  project.script({{"a", Scripted().with("time", times)}});
  project.must("driftgate baseline refresh --metrics time");
  CHECK(project.query("SELECT value FROM results WHERE verdict = 'recorded'") ==
        std::vector<std::string>{"1000.0"});
}

TEST_CASE("on a busy machine, a suspect process is taken again and a passing one is not") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("driftgate baseline refresh --metrics time");
  const auto gate = [&](const Scripted& scripted) {
    project.script({{"a", scripted}});
    return project.gate("a", "DRIFTGATE_METRICS=time");
  };
  CHECK(gate(Scripted().with("load", {0.3})).exit == 0);
  CHECK(project.passes("time") == 1);
  CHECK(gate(Scripted().with("load", {0.3, 0}).with("time", {9000, 1000})).exit == 0);
  CHECK(project.passes("time") == 2);
  CHECK(gate(Scripted().with("load", {0.3}).with("time", {2000})).exit == 1);
  CHECK_THAT(gate(Scripted().with("load", {1}).with("time", {2000})).output,
             has("a: inconclusive") && has("100% busy"));
}

TEST_CASE("repeating a test cannot wash out a regression, and every attempt is stored") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("driftgate baseline refresh --metrics time");
  std::vector<double> times(8, 2000);
  times.resize(16, 1000);
  project.script({{"a", Scripted().with("time", times)}});
  const std::string attempt = fmt::format(
      "driftgate run --ctest --metrics time --worker {} --case a; ", shell_quote(SCRIPTED_WORKER));
  const Ran ran = project.run(attempt + attempt + "status=$?; driftgate finish; exit $status");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("this attempt gave 'pass', but an earlier one"));
  CHECK(project.query("SELECT verdict, test_verdict FROM results WHERE purpose = 'gate'") ==
        std::vector<std::string>{"regressed|regressed", "pass|regressed"});
  CHECK(project.gate("a", "DRIFTGATE_METRICS=time").exit == 0);
  CHECK(project.must("find build -name 'regressed*'").empty());
}

TEST_CASE("without time baselines, accepting a count lets the time against an older build go") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must(
      "driftgate baseline refresh --metrics instructions && cp -r build base && "
      "cp script.json log base && sed -i 's|^working_folder=.*|&/base|' base/*/manifests/* && "
      "sed -i \"s|^executable=.*|executable=$PWD/base/worker|\" base/*/manifests/* && cp " +
      shell_quote(SCRIPTED_WORKER) + " base/worker");
  const std::string against = "CI=true DRIFTGATE_AGAINST=base DRIFTGATE_METRICS=time,instructions";
  project.script({{"a", Scripted().with("time", {1300})}});
  CHECK(project.gate("a", against).exit == 1);

  project.script({{"a", Scripted().with("time", {1300}).with("instructions", {12'000})}});
  project.must("driftgate baseline refresh --metrics instructions");
  const Ran ran = project.gate("a", against);
  CHECK(ran.exit == 0);
  CHECK_THAT(ran.output, has("not gated") && has("+30.0% when paired") &&
                             has("a rise in instructions has been accepted"));
  CHECK(project.gate("a", against + " DRIFTGATE_REQUIRE=time").exit == 1);
  project.script({{"a", Scripted().with("time", {800})}});
  CHECK_THAT(project.gate("a", against + " DRIFTGATE_METRICS=time").output, has("a: improved"));
}

TEST_CASE("calibrate gives the false failures and the smallest visible slowdown of each case") {
  const ScriptedSandbox project;
  project.script({{"steady", {}},
                  {"wild", Scripted().with("time", {1000, 1210, 900, 1100, 1330, 950, 1050})}});
  const Json rows = Json::parse(project.must("driftgate calibrate --json 2>/dev/null"));
  REQUIRE(rows.size() == 4);
  for (const Json& row : rows) {
    CHECK(row["trials"] == 40);
    CHECK(row["false_failures"] == 0);
  }
  CHECK(rows[0]["visible_slowdown"] <= 0.06);
  CHECK(rows[1]["planted_verdict"] == "regressed");
  CHECK(rows[2]["visible_slowdown"] > 0.2);
  CHECK_THAT(project.must("driftgate calibrate --case steady"),
             has("0 of 40") && has("%: regressed"));
  CHECK(project.baselines().empty());
}

}  // namespace
}  // namespace driftgate::test
