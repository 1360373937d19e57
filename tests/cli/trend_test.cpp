#include <random>

#include "support/check.h"
#include "support/stored.h"

namespace driftgate::test {

TEST_CASE("trend follows git's order, whatever the dates, and a merge stores that order") {
  const Archive project;
  std::vector<db::StoredRun> runs;
  for (const char* date : {"2025-06-01", "2025-06-01", "2020-01-01", "2025-06-01", "2025-07-01"}) {
    project.commit();  // It has no run.
    const std::string hash = project.commit(date + std::string("T00:00:00Z"));
    runs.push_back(stored_run("a", count_of(100.0 + static_cast<double>(runs.size())),
                              10 - runs.size(), runs.size() == 1 ? hash.substr(0, 8) : hash));
  }
  project.add(runs);
  const std::string before = read_file(project.path(".driftgate/history.db"));
  CHECK(project.column("trend a", "value") == Json{100, 101, 102, 103, 104});
  CHECK_THAT(project.must("driftgate trend a"), !has("ancestry"));
  CHECK(read_file(project.path(".driftgate/history.db")) == before);

  project.must("driftgate merge .driftgate/history.db --db all.db && rm -rf .git");
  CHECK(project.column("trend a", "value") == Json{104, 103, 102, 101, 100});
  CHECK_THAT(project.must("driftgate trend a"), has("The ancestry of 5 points is unknown"));
  project.must("driftgate merge all.db");
  CHECK(project.column("trend a", "value") == Json{100, 101, 102, 103, 104});
}

TEST_CASE("git's order holds among hundreds of commits that git does not have") {
  const Archive project;
  project.add(counts("imported", std::vector<double>(600, 1)));
  const std::string parent = project.commit();
  project.add({stored_run("a", count_of(1), 9, parent),
               stored_run("a", count_of(2), 8, project.commit()),
               stored_run("a", count_of(3), 10, "--all")});
  CHECK(project.column("trend a", "value") == Json{1, 2, 3});
  CHECK(project.column("trend a", "in_git_order") == Json{true, true, false});
}

TEST_CASE("in a shallow clone, the one known commit does not pass those measured before it") {
  const Archive project;
  std::vector<db::StoredRun> runs;
  for (const double value : {1, 2, 3}) {
    runs.push_back(stored_run("a", count_of(value), runs.size(), project.commit()));
  }
  project.add(runs);
  project.must("git clone -q --depth 1 --no-local . shallow");
  const Json points =
      Json::parse(project.must("cd shallow && driftgate merge ../.driftgate/history.db --db h.db "
                               ">/dev/null && driftgate trend a --db h.db --json"));
  CHECK(points.at(2)["value"] == 3);
  CHECK(project.query("SELECT count(position) FROM commits", "shallow/h.db").at(0) == "0");
}

TEST_CASE("trend folds reruns, and leaves out dirty trees and skipped runs") {
  const Archive project;
  auto runs = counts("a", {100, 900, 110, 120, 5000, 0});
  for (db::StoredRun& run : runs) {
    run.revision.commit = made_up_commit(&run == runs.data() ? 0 : 1);
  }
  runs[4].revision.dirty = true;
  runs[5].metrics[0].verdict = "skipped";
  project.add(runs);
  CHECK(project.column("trend a", "value") == Json{100, 120});
  CHECK(project.column("trend a", "runs") == Json{1, 3});
  CHECK(project.column("trend a --dirty", "value") == Json{100, 120, 5000});
  CHECK(project.column("trend a --runs", "value") == Json{100, 900, 110, 120});
  CHECK_THAT(project.must("driftgate trend a"),
             has("3 runs, 110 to 900") && has("Left out: 1 result of dirty trees"));
  CHECK_THAT(project.run("driftgate trend a --since 2026-01-01T04:00").output,
             has("only runs of dirty trees"));
}

TEST_CASE("trend filters by machine, branch, date and commits, and never joins machines") {
  const Archive project;
  std::vector<db::StoredRun> runs;
  std::vector<std::string> hashes;
  for (std::size_t day = 0; day < 5; ++day) {
    hashes.push_back(project.commit());
    runs.push_back(
        stored_run("a", count_of(static_cast<double>(day)), (24 * day) + 1, hashes[day]));
  }
  project.must("git tag v1 HEAD~3 && git checkout -qb topic HEAD~2");
  runs.push_back(stored_run("a", count_of(9), 200, project.commit("2025-08-01T00:00:00Z")));
  runs.back().revision.branch = "topic";
  runs.push_back(stored_run("a", count_of(70), 0, hashes[0]));
  runs.back().metrics[0].machine = "other";
  project.add(runs);
  const auto values = [&](const std::string& flags) {
    return project.column("trend a " + flags, "value");
  };
  CHECK(values("--branch '*'") == Json{0, 1, 2, 3, 4, 9, 70});
  CHECK(values("--machine 'oth*'") == Json::array({70}));
  CHECK(values("--branch topic") == Json::array({9}));
  CHECK(values("--since 2026-01-02 --until 2026-01-03") == Json{1, 2});
  CHECK(values("--commits v1..main") == Json{1, 2, 3, 4});
  CHECK(values("--commits v1..topic") == Json{1, 2, 9});
  CHECK(values("--commits main~1..") == Json{3, 4, 9});
  CHECK(values("--commits ..v1 --machine box") == Json{0, 1});
  for (const auto& [flags, message] : {std::pair{"--since yesterday", "--since is 'yesterday'"},
                                       {"--since 2026-02-01 --until 2026-01-01", "later than"},
                                       {"--commits v1", "write FROM..TO"},
                                       {"--commits main..v1", "write v1..main"},
                                       {"--commits v2..", "commit or branch 'v2'"},
                                       {"--branch none", "no figure on that branch"}}) {
    const Ran ran = project.run(std::string("driftgate trend a ") + flags);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(message));
  }
  project.must("rm -rf .git");
  CHECK(values("--commits " + hashes[1].substr(0, 8) + "..main") == Json{1, 2, 3, 4});
}

TEST_CASE("trend shows creep that stayed under the threshold, across refreshes") {
  const Archive project;
  std::vector<double> values{10'000, 10'000};
  for (int step = 1; step <= 10; ++step) {
    values.push_back(10'000 + (40 * step));
  }
  auto runs = counts("creeps", values);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].metrics[0].baseline = values[i - (i % 3)];
  }
  project.add(runs);
  project.add(counts("jumps", {10'000, 10'000, 10'400, 10'400, 10'400}));
  project.add(counts("recovers", {10'000, 10'080, 10'160, 10'080, 10'010, 10'010}));
  CHECK_THAT(project.must("driftgate trend creeps"),
             has("Slow creep: +4.0% from 0001000100 to 0011001100") &&
                 has("threshold of 1%, across 3 refreshes") && has("0002000200 +0.4%"));
  CHECK(project.column("trend creeps", "creep").back()["steps"].size() == 10);
  CHECK_THAT(project.must("driftgate trend jumps; driftgate trend recovers"), !has("creep"));

  runs = counts("tolerant", values);
  runs.back().metrics[0].baseline = 10'000;
  runs.back().metrics[0].threshold = 500;
  project.add(runs);
  CHECK_THAT(project.must("driftgate trend tolerant"), !has("creep"));
}

TEST_CASE("creep in a time is told from noise and from one step") {
  const Archive project;
  std::mt19937 random(1);
  std::student_t_distribution<double> noise(3);
  std::vector<db::StoredRun> runs;
  for (std::size_t i = 0; i < 120; ++i) {
    for (const auto& [name, level] : {std::pair{"slope", 1000.0 + static_cast<double>(i)},
                                      {"flat", 1000.0},
                                      {"step", i < 60 ? 1000.0 : 1120.0}}) {
      runs.push_back(stored_run(name, time_of(level + (10 * noise(random))), i));
    }
  }
  project.add(runs);
  CHECK_THAT(project.must("driftgate trend slope"), has("Slow creep") && has("threshold of 5%"));
  CHECK_THAT(project.must("driftgate trend flat; driftgate trend step"), !has("creep"));
}

TEST_CASE("trend and changes mark an upgrade once, though an old commit is measured again") {
  const Archive project;
  auto runs = counts("a", {100, 100, 100, 120, 120, 120});
  runs[5].revision.commit = made_up_commit(1);
  for (std::size_t i = 3; i < runs.size(); ++i) {
    runs[i].toolchain["compiler"] = "gcc 14";
  }
  project.add(runs);
  CHECK(project.column("trend a", "value") == Json{100, 100, 100, 120, 120});
  CHECK_THAT(project.must("driftgate trend a"),
             has("new level: +20.0%; compiler gcc 13 -> gcc 14") && has("T toolchain"));
  CHECK_THAT(project.must("driftgate changes"), has("changed here: compiler gcc 13 -> gcc 14"));
}

TEST_CASE("many cases get a line each, and names cannot steer the terminal") {
  const Archive project;
  for (int i = 0; i < 17; ++i) {
    project.add(counts(fmt::format("case\x1b[2J{}", i), {100, 100, 150}));
  }
  CHECK_THAT(project.must("driftgate trend"), has("▁▁█") && has("+50.0%") && !has("┤"));
  CHECK_THAT(project.must("driftgate trend; driftgate trend '*16'; driftgate changes; "
                          "driftgate compare previous latest"),
             !has("\x1b"));
}

}  // namespace driftgate::test
