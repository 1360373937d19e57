#include "core/json.h"
#include "core/text.h"
#include "db/sqlite.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

struct Counting : ScriptedSandbox {
  Counting() {
    environment["DRIFTGATE_METRICS"] = "instructions";
    script({{"mm/n=1", {}}, {"other", {}}});
  }
};

}  // namespace

TEST_CASE("the results view has every run, with its commit") {
  const Counting project;
  project.must("git init -qb trunk && git add script.json && git commit -qm first");
  const std::string commit(trim(project.must("git rev-parse HEAD")));
  project.must("driftgate baseline refresh --case other");
  project.gate("other");
  project.script({{"other", Scripted().where("fail", "it broke")}});
  project.must("git checkout -q --detach");
  project.gate("other");
  CHECK(project.query("SELECT case_name, metric, value, unit, verdict, commit_hash, branch, dirty, "
                      "reason FROM results ORDER BY recorded_at") ==
        Rows{"other|instructions|10000.0|instructions|recorded|" + commit + "|trunk|0|",
             "other|instructions|10000.0|instructions|pass|" + commit + "|trunk|0|",
             "other|instructions|NULL|instructions|error|" + commit + "|NULL|1|it broke"});
  CHECK(project.query("SELECT count(*) FROM results WHERE machine LIKE '%-release-notorch' AND "
                      "recorded_at GLOB '20[0-9][0-9]-*T*:*:*Z'") == Rows{"3"});
  CHECK_THAT(project.must("git status --porcelain"), !has(".driftgate"));
}

TEST_CASE("the gate needs neither git nor the history") {
  const Counting project;
  project.must("driftgate baseline refresh");
  CHECK(project.query("SELECT DISTINCT commit_hash, branch FROM results") == Rows{"NULL|NULL"});
  write_file(project.path(".driftgate/history.db"), std::string(4096, 'x'));
  const Ran ran = project.gate("other");
  CHECK(ran.exit == 0);
  CHECK_THAT(ran.output, has("not in the history") && has("not a database"));
}

TEST_CASE("a shallow, detached clone of squashed commits gates as the original does") {
  const Counting project;
  project.must(
      "git init -q && driftgate baseline refresh && git add baselines && git commit -qm one && "
      "git commit -qm two --allow-empty && git commit -q --amend -m squashed --allow-empty && "
      "git clone -q --depth 1 \"file://$PWD\" clone && rm -rf .git .driftgate baselines && "
      "mv clone/.git clone/baselines . && git checkout -q --detach");
  REQUIRE(project.must("git rev-parse --is-shallow-repository") == "true\n");
  CHECK_THAT(project.gate("other").output, has("other: pass") && !has("warning"));
  CHECK(project.query("SELECT DISTINCT commit_hash, branch FROM results") ==
        Rows{std::string(trim(project.must("git rev-parse HEAD"))) + "|NULL"});
}

TEST_CASE("a newer or a foreign database is refused untouched") {
  const Counting project;
  project.gate("other");
  const auto file = project.path(".driftgate/history.db");
  for (const auto& [sql, message] : {std::pair{"PRAGMA user_version = 99", "upgrade"},
                                     {"PRAGMA application_id = 1", "some other program"}}) {
    db::Connection(file, false).execute(sql);
    const std::string before = read_file(file);
    CHECK_THAT(project.gate("other").output, has(message));
    CHECK(project.run("driftgate trend other").exit == 2);
    CHECK(read_file(file) == before);
  }
}

TEST_CASE("many tests can create one history at once, and the file alone is all of it") {
  const Counting project;
  CHECK(project.must("for i in $(seq 24); do driftgate run --case other >/dev/null & done; wait")
            .empty());
  project.must("cp .driftgate/history.db uploaded.db");
  CHECK(project.query("SELECT count(DISTINCT run) FROM results", "uploaded.db") == Rows{"24"});
  CHECK(project.query("PRAGMA integrity_check", "uploaded.db") == Rows{"ok"});
}

TEST_CASE("gates that all passed still show each step of a count, and their creep") {
  const Counting project;
  project.must("git init -qb main && git add script.json");
  for (const double count : {10'000, 10'060, 10'120, 10'180}) {
    project.script({{"other", Scripted().with("instructions", {count})}});
    project.must("git commit -qam next");
    CHECK(project.gate("other").exit == (count == 10'000 ? 77 : 0));
    project.must("driftgate baseline refresh");
  }
  CHECK(Json::parse(project.must("driftgate changes --json")).size() == 3);
  CHECK_THAT(project.must("driftgate trend other"),
             has("Slow creep: +1.8%") && has("across 2 refreshes"));
}

TEST_CASE("trend shows a case's runs in order, from any folder of the project") {
  const Counting project;
  CHECK_THAT(project.run("driftgate trend mm").output, has("there is no history"));
  project.must("driftgate baseline refresh");
  project.script({{"mm/n=1", Scripted().with("instructions", {12'000})}});
  project.gate("mm/n=1");

  CHECK_THAT(project.must("mkdir -p src/deep && cd src/deep && driftgate trend mm"),
             has("mm/n=1: instructions on ") && has("12,000 ┤   ●\n") &&
                 has("12,000  +20.0%    10,000  regressed") && !has("other"));
  const Json points = Json::parse(project.must("driftgate trend '*' --last 1 --json"));
  REQUIRE(points.size() == 2);
  CHECK(points[0]["value"] == 12'000);
  CHECK(points[0]["baseline"] == 10'000);
  CHECK(points[1]["case_name"] == "other");
  CHECK(project.run("driftgate trend mm --metric time").exit == 2);
  CHECK(project.run("driftgate trend \"'; DROP TABLE runs; --\"").exit == 2);
}

}  // namespace driftgate::test
