#include <array>
#include <random>

#include "core/error.h"
#include "db/renames.h"
#include "db/runs.h"
#include "support/check.h"
#include "support/stored.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

constexpr const char* kEverything = "SELECT * FROM results ORDER BY run, metric";

}  // namespace

TEST_CASE("merging is idempotent, and independent of order") {
  const Archive project;
  std::mt19937 random(3);
  std::array<std::vector<db::StoredRun>, 3> shards;
  for (std::size_t i = 0; i < 60; ++i) {
    const auto value = static_cast<double>(random() % 100);
    const auto run = stored_run(i % 2 == 0 ? "a" : "b", count_of(value), random() % 20,
                                made_up_commit(random() % 10));
    shards.at(i % 3).push_back(run);
    if (i % 5 == 0) {
      shards.at((i + 1) % 3).push_back(run);
    }
  }
  for (std::size_t i = 0; i < shards.size(); ++i) {
    project.add(shards.at(i), fmt::format("{}.db", i));
  }
  const std::string source = read_file(project.path("0.db"));
  CHECK_THAT(project.must("driftgate merge 0.db 1.db 2.db --db x.db"),
             has("Added 60 results") && has("12 there already"));
  project.must("driftgate merge 2.db 1.db --db y.db && driftgate merge 0.db 2.db y.db --db y.db");
  CHECK(Json::parse(project.must("driftgate merge y.db --db x.db --json"))["added"] == 0);
  CHECK(project.query(kEverything, "x.db").size() == 60);
  CHECK(project.query(kEverything, "x.db") == project.query(kEverything, "y.db"));
  CHECK(project.column("trend --db x.db", "value") == project.column("trend --db y.db", "value"));
  CHECK(read_file(project.path("0.db")) == source);
}

TEST_CASE("a merge with one bad file adds nothing, and names it") {
  const Archive project;
  auto runs = counts("a", {1});
  project.add(runs);
  project.add(counts("b", {1, 2}), "good.db");
  runs[0].metrics[0].value = 2;
  project.add(runs, "conflicting.db");
  project.must("touch empty.db; seq 999 >text.db; head -c 9000 good.db >cut.db; mkdir folder.db");
  const Rows before = project.query(kEverything);
  for (const auto& [file, message] : {std::pair{"absent.db", "does not exist"},
                                      {"empty.db", "is empty"},
                                      {"text.db", "not a database"},
                                      {"cut.db", "malformed"},
                                      {"folder.db", "no *.db file"},
                                      {"conflicting.db", "another figure"}}) {
    const Ran ran = project.run(std::string("driftgate merge good.db ") + file);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(file) && has(message));
    CHECK(project.query(kEverything) == before);
  }
}

TEST_CASE("renames hold for old runs that are merged later, and free the old name") {
  const Archive project;
  project.add(counts("a", {1}), "renamed.db");
  project.add(counts("b", {2}), "renamed.db");
  project.add(counts("a", {3}), "late.db");
  auto reused = counts("a", {4});
  reused[0].recorded_at = "2999-01-01";
  project.add(reused, "late.db");
  const auto store = db::Store::open_existing(project.path("renamed.db"));
  CHECK(db::rename_cases(store, {{"a", "spare"}, {"b", "a"}}) == 2);
  CHECK(db::rename_cases(store, {{"spare", "b"}}) == 1);
  project.must("driftgate merge late.db renamed.db --db x.db");
  project.must("driftgate merge renamed.db late.db x.db --db y.db");
  for (const char* file : {"x.db", "y.db"}) {
    CHECK(project.query("SELECT case_name, value FROM results ORDER BY value", file) ==
          Rows{"b|1.0", "a|2.0", "b|3.0", "a|4.0"});
    CHECK(project.query("SELECT count(*) FROM series", file) == Rows{"2"});
  }
}

TEST_CASE("a run comes back as it was stored, even a metric at a time or with none") {
  const Archive project;
  db::StoredRun first = stored_run("a'; --", time_of(5), 0);
  first.revision.code = "code";
  first.recorded_at = "2026-01-01 02:00+02:00";
  first.metrics[0].reference = 4;
  db::StoredRun second = first;
  second.metrics = stored_run("", count_of(6), 0).metrics;
  db::StoredRun broken = stored_run("broken", count_of(1), 1);
  broken.metrics.clear();
  project.add({broken, first, second, first});
  const auto store = db::Store::open_existing(project.path(".driftgate/history.db"));
  const auto read = [&](const db::RunFilter& filter) {
    std::vector<db::StoredRun> runs;
    db::for_each_run(store, filter, [&](const db::StoredRun& run) { runs.push_back(run); });
    return runs;
  };
  const auto runs = read({});
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].recorded_at == "2026-01-01T00:00:00.000Z");
  CHECK(runs[0].toolchain == first.toolchain);
  CHECK(runs[0].metrics.at(0).measurement() == count_of(6));
  CHECK(runs[0].metrics.at(1).paired());
  CHECK(runs[1].case_name == "broken");
  CHECK(read({.metric = "ti*"}).size() == 1);
  CHECK(read({.code = "code"}).at(0).case_name == "a'; --");
  CHECK(read({.commit = made_up_commit(1)}).at(0).uid == broken.uid);

  broken.recorded_at = "2026-02-30";
  CHECK_THROWS_AS(project.add({stored_run("lost", count_of(1), 0), broken}), Error);
  CHECK(read({}).size() == 2);
}

TEST_CASE("each example query gives its answer") {
  const Archive project;
  Measurement record = count_of(120);
  record.breakdowns[kByFunction] = {{"f", 70}, {"g", 30}, {"h", 15}, {"i", 5}};
  std::vector runs{stored_run("a", count_of(100), 0, "c1"), stored_run("a", record, 1, "c1")};
  runs[0].seconds = 1;
  runs[1].seconds = 2;
  runs[1].metrics[0].verdict = "regressed";
  runs[1].metrics[0].baseline = 100;
  project.add(runs);
  const std::string second = "2026-01-01T01:00:00.000Z";
  const std::map<std::string, Rows> answers{
      {"costliest_functions", {"a|box|f|70", "a|box|g|30", "a|box|h|15"}},
      {"flaky", {"a|instructions|box|c1|1|1"}},
      {"latest", {"a|instructions|box|120.0|instructions|c1|" + second}},
      {"regressions", {second + "|c1|a|instructions|100.0|120.0|20.0"}},
      {"slowest_tests", {"a|2|1.5"}},
      {"toolchains", {"compiler|gcc 13|2026-01-01T00:00:00.000Z|" + second}}};
  std::map<std::string, Rows> given;
  for (const auto& file : std::filesystem::directory_iterator(SOURCE_DIR "/db/queries")) {
    given[file.path().stem()] = project.query(read_file(file.path()));
  }
  CHECK(given == answers);
}

}  // namespace driftgate::test
