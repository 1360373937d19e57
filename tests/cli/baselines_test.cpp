#include <csignal>
#include <thread>

#include "core/json.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

struct TwoCases : ScriptedSandbox {
  std::map<std::string, std::string> before;

  TwoCases() {
    script({{"a", {}}, {"b", {}}});
    must("driftgate baseline refresh");
    before = baselines();
  }

  /// The names of the files that differ from before.
  std::string changed() const {
    std::string names;
    for (const auto& [path, content] : baselines()) {
      if (!before.contains(path) || before.at(path) != content) {
        names += path.substr(path.find('/') + 1) + " ";
      }
    }
    return names;
  }

  /// "state:case" for each row of `baseline status` that is not ok.
  std::string problems() const {
    std::string out;
    for (const Json& row : Json::parse(must("driftgate baseline status --json"))) {
      if (row["state"] != "ok") {
        out += row["state"].get<std::string>() + ":" + row["case_name"].get<std::string>() + " ";
      }
    }
    return out;
  }
};

}  // namespace

TEST_CASE("a refresh shows progress and what moved, and leaves the rest alone") {
  const TwoCases project;
  CHECK(project.before.size() == 4);
  project.script(
      {{"a", Scripted().with("time", {1020})}, {"b", Scripted().with("allocations", {25})}});
  const std::string output = project.must("driftgate baseline refresh");
  CHECK_THAT(output, has("[##########..........] 2/2 b") &&
                         has("  b     allocations        20   25  +25.0%  replaced") &&
                         has("0 added, 1 replaced, 11 unchanged"));
  CHECK(project.changed() == "b.json ");
}

TEST_CASE("a refresh touches only the chosen tests and metrics") {
  const TwoCases project;
  const auto moved = Scripted().with("allocations", {25}).with("instructions", {20'000});
  project.script({{"a", moved}, {"b", moved}});
  const Json report = Json::parse(
      project.must("driftgate baseline refresh -R '^a$' --metrics allocations --json 2>/dev/null"));
  CHECK(report["changes"][0]["after"] == 25);
  CHECK(project.changed() == "a.json ");
  CHECK(read_json(project.count_file("a"))["metrics"]["instructions"]["samples"][0] == 10'000);
  CHECK_THAT(project.run("driftgate baseline refresh -R nothing").output, has("no test matches"));
  CHECK_THAT(project.run("driftgate baseline refresh --case c").output, has("no test 'c'"));
  CHECK(project.run("driftgate baseline refresh -R '('").exit == 2);
}

TEST_CASE("a case that fails keeps its baseline, and the others are refreshed") {
  const TwoCases project;
  const auto moved = Scripted().with("allocations", {25});
  project.script({{"a", Scripted(moved).where("fail", "it broke")}, {"b", moved}});
  const Ran ran = project.run("driftgate baseline refresh");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("a: error\n  it broke"));
  CHECK(project.changed() == "b.json ");
}

TEST_CASE("an interrupted refresh changes no baseline") {
  for (const int signal : {SIGINT, SIGKILL}) {
    const TwoCases project;
    project.script(
        {{"a", Scripted().with("allocations", {25})}, {"b", Scripted().where("hang", "1")}});
    runner::Process refresh(project.command("exec driftgate baseline refresh"));
    while (project.passes("time") <= 8) {  // Until `a` is done and `b` has begun.
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    refresh.signal(signal);
    while (!refresh.status()) {
      std::this_thread::yield();
    }
    CHECK(refresh.status() == signal);
    CHECK(project.baselines() == project.before);
  }
}

TEST_CASE("another toolchain is compared, named, and replaces nothing unasked") {
  const TwoCases project;
  const auto upgraded = Scripted().where("compiler", "GNU 16");
  project.script({{"a", Scripted(upgraded).with("instructions", {11'000})}, {"b", upgraded}});
  CHECK(project.gate("b").exit == 0);
  const Ran red = project.gate("a");
  CHECK(red.output.starts_with(
      "a: regressed\n  The toolchain is not the baseline's: compiler GNU 15 -> GNU 16\n"));

  const Ran refused = project.run("driftgate baseline refresh");
  CHECK(refused.exit == 1);
  CHECK_THAT(refused.output, has("--replace-toolchain"));
  CHECK(project.changed().empty());

  project.must(red.last_line());
  CHECK(project.gate("a").exit == 0);
  CHECK(project.changed() == "a.json a.json ");
}

TEST_CASE("a baseline of a newer format is refused untouched") {
  const TwoCases project;
  write_file(project.count_file("a"), R"({"format": 2})");
  CHECK(project.run("driftgate baseline refresh").exit == 2);
  CHECK(read_file(project.count_file("a")) == R"({"format": 2})");
}

TEST_CASE("a refresh for a new machine records only classes that have nothing") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("driftgate baseline refresh --metrics allocations");
  project.script({{"a", Scripted().with("allocations", {25})}, {"new", {}}});
  CHECK_THAT(project.must("driftgate baseline refresh --new-machine"), has("2 added, 0 replaced"));
  CHECK(project.passes("count") == 0);
}

TEST_CASE("a refresh for a new machine succeeds at once when no class is new") {
  const TwoCases project;
  const auto watched = Scripted().where("described_in", "described").with("allocations", {25});
  project.script({{"a", watched},
                  {"b", watched},
                  {"without a baseline", watched},
                  {"wrong", Scripted(watched).where("threshold", "wide")},
                  {"without a device", Scripted().where("device", "cuda")}});
  CHECK(project.must("driftgate baseline refresh --new-machine") ==
        "No class of this machine is new, so nothing was recorded.\n");
  CHECK(read_file(project.path("described")) == "a\n");
  CHECK(Json::parse(
            project.must("driftgate baseline refresh --new-machine --json"))["files_written"] == 0);
  CHECK(project.log().empty());
  CHECK(project.baselines() == project.before);
}

TEST_CASE("a refresh for a new GPU runs only the tests that use it") {
  const TwoCases project;
  project.script(
      {{"a", {}}, {"g", Scripted().where("device", "cuda").where("gpu_model", "NVIDIA H100")}});
  CHECK_THAT(project.must("driftgate baseline refresh --new-machine"),
             has("Recording the first baselines of ") && has("@nvidia-h100") && has("] 1/1 g"));
  CHECK(project.changed() == "g.json g.json ");
}

TEST_CASE("the gate script times a fresh machine first, however many tests there are") {
  const ScriptedSandbox project;
  std::map<std::string, Scripted> cases;
  for (int i = 0; i < 40; ++i) {
    // Long names, so that a list of the tests' metrics would overflow a pipe.
    cases[fmt::format("{:x<900}", i)] = {};
  }
  project.script(cases);
  write_file(project.path("scripts/gate"), read_file(SOURCE_DIR "/scripts/gate"));
  write_file(project.path("scripts/toolchain.sh"),
             "flavour=own build=build PATH=$PWD/scripts:$PATH\nbuild_with() { :; }\n");
  write_file(project.path("scripts/ctest"), "#!/bin/sh\nexec driftgate run\n");
  project.must(
      "chmod +x scripts/* && driftgate baseline refresh --profile own --metrics allocations");

  const std::string gate = "DRIFTGATE_METRICS=time,allocations scripts/gate";
  CHECK_THAT(project.must(gate), has("40 added") && has("40 tests: 40 pass") && !has("Not gated"));
  const auto recorded = project.baselines();
  cases.begin()->second.with("time", {2000});
  project.script(cases);
  const Ran slower = project.run(gate);
  CHECK(slower.exit == 1);
  CHECK_THAT(slower.output, has("1 regressed, 39 pass"));
  CHECK(project.baselines() == recorded);
}

TEST_CASE("status lists missing, stale and orphaned baselines, and measures nothing") {
  const TwoCases project;
  CHECK(project.problems().empty());
  CHECK(project.run("driftgate baseline status --check").exit == 0);

  project.script({{"a", Scripted().with("instructions", {5000})}, {"c", {}}});
  CHECK(project.gate("a").exit == 1);
  write_file(project.path("baselines/driftgate.json"), R"({"cases": {"typo": {}}})");
  write_file(project.path("log"), "");
  CHECK(project.problems() ==
        "stale:a missing:c missing:c missing:c missing:c missing:c missing:c "
        "orphaned:b orphaned:b unused:typo ");
  CHECK(project.log().empty());
  CHECK(project.run("driftgate baseline status --check").exit == 1);
  CHECK_THAT(project.must("driftgate baseline status --case a"), !has("orphaned"));

  project.must("driftgate baseline refresh");
  CHECK(project.problems() == "orphaned:b orphaned:b unused:typo ");
}

TEST_CASE("status points out a threshold that would hide what the gate can see") {
  const TwoCases project;
  write_file(project.path("baselines/driftgate.json"),
             R"({"cases": {"a": {"thresholds": {"instructions": "10%", "time": "10%"}}}})");
  CHECK(project.problems() == "loose:a ");
  CHECK_THAT(project.must("driftgate baseline status --check"), has("its threshold, 10%, is far"));
}

TEST_CASE("a failure leads with a changed number of threads") {
  const TwoCases project;
  project.script({{"a", Scripted().where("threads", "2").with("allocations", {40})}});
  const Ran ran = project.gate("a", "DRIFTGATE_METRICS=allocations");
  CHECK_THAT(ran.output, has("threads none -> 2"));
  CHECK_THAT(project.must("driftgate baseline status --case a"), has(" --replace-toolchain"));
  project.must(ran.last_line());
  CHECK(read_json(project.count_file("a"))["toolchain"]["threads"] == "2");
}

TEST_CASE("a refresh says when a time has fallen so far that it may be a freak") {
  const TwoCases project;
  project.script({{"a", Scripted().with("time", {510})}, {"b", Scripted().with("time", {900})}});
  CHECK_THAT(project.must("driftgate baseline refresh --metrics time"),
             has("a, time: it fell by over a quarter") && !has("b, time"));
}

TEST_CASE("branches that refresh neighbouring tests merge without a conflict") {
  const TwoCases project;
  project.must("git init -q && git add baselines && git commit -qm base && git branch other");
  const auto refresh = [&](const char* name, const char* then) {
    project.must(fmt::format("driftgate baseline refresh --case {0} && git commit -qam {0} && {1}",
                             name, then));
  };
  const Scripted slower = Scripted().with("instructions", {12'000});
  project.script({{"a", slower}, {"b", slower}});
  refresh("a", "git tag first && git checkout -q other");
  refresh("b", "git merge -q --no-edit first");
  CHECK_THAT(project.must("driftgate run"), has("2 tests: 2 pass"));
}

}  // namespace driftgate::test
