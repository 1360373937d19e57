#include <random>

#include "support/check.h"
#include "support/stored.h"

namespace driftgate::test {

TEST_CASE("changes are located, ranked and grouped by commit") {
  const Archive project;
  project.add(counts("small", {1000, 1001, 1001, 1001, 1001, 1001}));
  project.add(counts("first", {100, 100, 100, 110, 110, 110}));
  project.add(counts("second", {100, 100, 100, 50, 50, 50}));
  project.add(counts("flat", {7, 7, 7, 7, 7, 7}));
  project.add(counts("spike", {7, 7, 70, 7, 7, 7}));
  CHECK(project.column("changes", "case_name") == Json{"second", "first", "small"});
  CHECK(project.column("changes", "commit_hash") ==
        Json{made_up_commit(3), made_up_commit(3), made_up_commit(1)});
  CHECK(project.column("changes", "before") == Json{100, 100, 1000});
  CHECK(project.column("changes", "after") == Json{50, 110, 1001});
  CHECK(project.column("changes", "group_size") == Json{2, 2, 1});
  CHECK(project.column("changes --min-size 1", "worse") == Json{false, true});
  CHECK_THAT(project.must("driftgate changes --top 1"),
             has("2 cases moved together, 1 series for the worse") &&
                 has("0002000200..0003000300") && !has("small") && has("--top 0"));
  CHECK(project.must("driftgate changes flat --json") == "[]\n");
  CHECK(project.must("driftgate changes spike") == "No change in 1 series.\n");
  project.add({stored_run("new", time_of(10), 0), stored_run("new", time_of(20), 1)});
  CHECK_THAT(project.must("driftgate changes new"), has("Too few points to tell in 1 of them"));
  CHECK(project.run("driftgate changes absent").exit == 2);
}

TEST_CASE("a change over commits without a figure joins the commit at which the others moved") {
  const Archive project;
  for (const char* name : {"a", "b", "c"}) {
    project.add(counts(name, {10, 10, 20, 20, 20}));
  }
  auto runs = counts("crashed", {10, 10, 0, 11, 11});
  runs[2].metrics[0].value.reset();
  project.add(runs);
  CHECK(project.column("changes", "group") == Json{1, 1, 1, 1});
  CHECK(project.column("changes", "commit_hash").back() == made_up_commit(3));
  CHECK(project.column("changes", "range_from").back() == made_up_commit(1));
}

TEST_CASE("a branch that HEAD is not on makes up no change, and hides no regression") {
  const Archive project;
  std::vector<db::StoredRun> runs;
  const auto measure = [&](const char* branch, double value) {
    const std::string commit =
        project.commit(fmt::format("2025-06-0{}T00:00:00Z", runs.size() + 1));
    runs.push_back(stored_run("a", count_of(value), runs.size(), commit));
    runs.back().revision.branch = branch;
    return commit;
  };
  measure("main", 2000);
  project.must("git checkout -qb feature");
  const std::string slower = measure("feature", 3000);
  const std::string tip = measure("feature", 3000);
  project.must("git checkout -q main");
  measure("main", 2000);
  measure("main", 2000);
  project.add(runs);
  CHECK(project.column("changes", "commit_hash").empty());
  CHECK(project.column("trend a --branch '*'", "value").size() == 5);
  project.must("git checkout -q main~1");
  CHECK(project.column("trend a", "value") == Json{2000, 2000, 2000});
  project.must("git checkout -q feature");
  CHECK(project.column("changes", "commit_hash") == Json{slower});
  CHECK_THAT(project.must("driftgate report --markdown"), has(tip.substr(0, 7)));
}

TEST_CASE("import says when nothing but git could order its commits, or a unit splits a series") {
  const Shell shell;
  const std::string output = shell.must(
      R"(printf '{"case_name": "a", "metric": "instructions", "value": 1, "unit": "count", )"
      R"("commit_hash": "%s", "recorded_at": "2026-01-01"}\n' bbbb aaaa | driftgate import -)");
  CHECK_THAT(output, has("at the same time as another commit") && has("a series apart"));
}

TEST_CASE("moving to another class of machine is no change") {
  const Archive project;
  auto runs = counts("a", {10, 10, 10, 20, 20, 20});
  for (std::size_t i = 3; i < runs.size(); ++i) {
    runs[i].metrics[0].machine = "other";
  }
  project.add(runs);
  CHECK(project.must("driftgate changes") == "No change in 2 series.\n");
}

TEST_CASE("bare figures are exact or noisy by their look, and a rate is better when higher") {
  const Archive project;
  std::mt19937 random(2);
  std::normal_distribution<double> noise(0, 5);
  std::vector<db::StoredRun> runs;
  for (std::size_t i = 0; i < 40; ++i) {
    runs.push_back(stored_run("exact", count_of(i < 38 ? 50'000 : 50'001), i));
    runs.push_back(stored_run("jitters", count_of(50'000 + std::round(noise(random))), i));
    runs.push_back(stored_run("rate", count_of((i < 25 ? 1000 : 800) + noise(random)), i));
    runs.back().metrics[0].unit = "bytes/s";
  }
  for (db::StoredRun& run : runs) {
    run.metrics[0].record.clear();
  }
  project.add(runs);
  CHECK(project.column("changes", "commit_hash") ==
        Json::array({made_up_commit(25), made_up_commit(38)}));
  CHECK(project.column("changes", "worse") == Json{true, true});
}

TEST_CASE("compare takes commits, branches and runs, and says what else differs") {
  const Archive project;
  Measurement cheap = count_of(100);
  cheap.breakdowns = {{kByFunction, {{"f", 60}, {"g", 40}}}, {kByOperator, {{"aten::add", 1}}}};
  Measurement costly = count_of(130);
  costly.breakdowns = {{kByFunction, {{"f", 90}, {"g", 40}}}, {kByOperator, {{"aten::add", 2}}}};
  Measurement kernels = count_of(1, "gpu.kernels");
  kernels.breakdowns[kByKernel] = {{"gemm", 1}};
  const std::string old = project.commit();
  const std::string base = project.commit();
  project.must("git checkout -qb topic");
  const std::string head = project.commit();
  std::vector runs{stored_run("a", cheap, 1, base),      stored_run("a", costly, 2, head),
                   stored_run("a", count_of(5), 3, old), stored_run("a", count_of(7), 4, head),
                   stored_run("gone", cheap, 1, base),   stored_run("k", kernels, 1, base)};
  kernels.samples = {2, 2, 2};
  kernels.breakdowns[kByKernel]["copy"] = 1;
  runs.push_back(stored_run("k", kernels, 2, head));
  for (const std::size_t i : {1, 3, 6}) {
    runs[i].revision.branch = "topic";
    runs[i].toolchain["compiler"] = "gcc 14";
  }
  runs[3].revision.dirty = true;
  project.add(runs);

  for (const std::string& ends :
       std::vector<std::string>{"main topic", "HEAD~1 HEAD", base.substr(0, 7) + " " + head,
                                runs[0].uid.substr(0, 8) + " " + runs[1].uid}) {
    CHECK_THAT(project.must("driftgate compare " + ends),
               has("+30.0%") && has("+30      60     90  f") && has("aten::add") && !has(" g\n") &&
                   has("compiler gcc 13 -> gcc 14"));
  }
  CHECK_THAT(project.must("driftgate compare main topic"),
             has("copy (added)") && has("Measured only before:") && has("gone"));
  CHECK(project.column("compare previous latest --case a", "after") == Json::array({7}));
  project.must("git checkout -q main && git merge -q topic");
  CHECK(project.column("compare HEAD~2 main --case a", "after") == Json::array({130}));
  project.commit();
  CHECK_THAT(project.run("driftgate compare topic HEAD").output, has("history has no run"));
}

TEST_CASE("compare folds reruns, and calls a difference within the scatter noise") {
  const Archive project;
  project.add({stored_run("a", time_of(1000), 0), stored_run("a", time_of(1001), 1),
               stored_run("b", time_of(1000), 0), stored_run("b", time_of(1200), 1),
               stored_run("b", time_of(1100), 2, made_up_commit(1)),
               stored_run("b", time_of(9000), 3, made_up_commit(1))});
  CHECK(project.column("compare 0000 0001", "within_noise") == Json{true, false});
  CHECK_THAT(project.must("driftgate compare 0000 0001"), has("(noise) +0.1") && has("+20.0%"));
}

}  // namespace driftgate::test
