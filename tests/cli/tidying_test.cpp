// baseline rename and baseline prune.

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

struct Recorded : ScriptedSandbox {
  Recorded() {
    environment["DRIFTGATE_METRICS"] = "allocations";
    script({{"mm/n=1", {}}, {"mm/n=2", {}}, {"mm/batched", {}}, {"other", {}}});
    must("driftgate baseline refresh");
  }

  /// Copies the baselines to a class whose name is this machine's after a `sed` script.
  void copy_class(const std::string& edit) const {
    const auto own = count_file("other").parent_path();
    must(fmt::format("cd baselines && cp -r {0} $(echo {0} | sed '{1}')", own.filename().string(),
                     edit));
  }
};

}  // namespace

TEST_CASE("rename moves a case's baselines of every class, its limits and its history") {
  const Recorded project;
  project.copy_class("s/$/@nvidia-t1/");
  const std::string limits = R"({"cases": {
    // "mm" is noisy
    "mm": {"thresholds": {"allocations": 2}}, "m*": {}}})";
  write_file(project.path("baselines/driftgate.json"), limits);
  CHECK_THAT(project.must("driftgate baseline rename mm linalg/mm"),
             has("Renamed 4 baselines") && has("2 runs") && has("'m*' of driftgate.json"));
  CHECK_THAT(read_file(project.path("baselines/driftgate.json")),
             has(R"(// "mm" is noisy)") && has(R"("linalg/mm": {"thresholds")"));
  CHECK(project.query("SELECT DISTINCT case_name FROM results ORDER BY 1") ==
        Rows{"linalg/mm/n=1", "linalg/mm/n=2", "mm/batched", "other"});

  project.script({{"linalg/mm/n=1", Scripted().with("allocations", {22})},
                  {"linalg/mm/n=2", {}},
                  {"mm/batched", {}},
                  {"other", {}}});
  project.must("CI=true driftgate run && driftgate baseline prune --check");
}

TEST_CASE("a rename that cannot be done changes nothing") {
  const Recorded project;
  const auto before = project.baselines();
  for (const auto& [words, message] : {std::pair{"mm/n=1 other", "already has the baseline"},
                                       {"typo new", "no baseline of 'typo'"},
                                       {"'m*' new", "no baseline of 'm*'"},
                                       {"other other", "the same"},
                                       {"other ''", "new"}}) {
    const Ran ran = project.run(std::string("driftgate baseline rename ") + words);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(message) || has("cannot be empty"));
  }
  CHECK(project.baselines() == before);
  CHECK(project.query("SELECT count(DISTINCT case_name) FROM results") == Rows{"4"});
}

TEST_CASE("prune removes orphans, but none of a class or a case that this build cannot speak for") {
  const Recorded project;
  const auto own = project.count_file("mm/n=1").parent_path();
  const std::string machine = own.parent_path().filename();
  for (const std::string& other :
       {std::string(machine).replace(machine.find("release"), 7, "minsizerel"),
        machine + "@another-cpu", machine + "@nvidia-t1", "riscv" + machine, machine + "-cpu"}) {
    project.must(fmt::format("cp -r baselines/{} baselines/{}", machine, other));
  }
  project.script({{"mm/batched", {}}});
  write_file(project.path("baselines/driftgate.json"),
             R"({"cases": {"other": {"optional": true}}})");
  const auto before = project.baselines();
  CHECK(project.run("driftgate baseline prune --check").exit == 1);
  CHECK(Json::parse(project.must("driftgate baseline prune --dry-run --json")).size() == 4);
  CHECK(project.baselines() == before);

  CHECK_THAT(project.must("driftgate baseline prune"), has("Removed 4") && has("another-cpu"));
  CHECK(project.baselines().size() == before.size() - 4);
  CHECK_THAT(project.must("driftgate baseline prune --case mm/n=1"), has("Removed 4"));
  CHECK(project.run("driftgate baseline prune --case mm/n=1").exit == 2);
}

TEST_CASE("prune removes nothing while a test may only be hidden") {
  const Recorded project;
  project.script({{"other", {}}});
  write_file(project.count_file("notes"), "{}");
  const auto before = project.baselines();
  CHECK_THAT(project.run("driftgate baseline prune").output, has("nothing was removed"));
  project.must("echo broken >script.json && rm -r build/*/tests-Release");
  std::filesystem::remove(project.count_file("notes"));
  CHECK(project.run("driftgate baseline prune").exit == 2);
  CHECK(project.baselines().size() == before.size() - 1);
}

}  // namespace driftgate::test
