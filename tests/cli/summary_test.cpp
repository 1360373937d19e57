// The summary that ends a ctest run, and shards.

#include "cli/shard.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {

TEST_CASE("the summary lists what was not gated, quarantined or not yet accepted") {
  const ScriptedSandbox project;
  const std::string odd = "a|b <i> @here";
  project.script({{"plain", {}}, {odd, {}}, {"shaky", {}}});
  project.must(
      "driftgate baseline refresh --metrics "
      "instructions,allocations,allocated_bytes,syscalls,first_call_instructions");
  project.script({{"plain", {}},
                  {odd, Scripted().with("instructions", {9500})},
                  {"shaky", Scripted().with("allocations", {21})},
                  {"kernel", Scripted().where("device", "cuda")}});
  write_file(project.path("baselines/driftgate.json"),
             R"({"cases": {"shaky": {"quarantine": "it flips"}}})");
  write_file(project.path("page.md"), "earlier\n");
  const std::vector<std::string> all{"plain", odd, "shaky", "kernel"};

  const Ran in_ci = project.gate_all(all, "CI=true GITHUB_STEP_SUMMARY=page.md");
  CHECK(in_ci.exit == 0);
  CHECK_THAT(in_ci.output,
             has("driftgate, 4 tests: 1 improved, 1 pass, 1 quarantined, 1 skipped") &&
                 has("no time baselines at all  " + odd + ", plain") && has("it needs a GPU") &&
                 has("it flips  its verdict would be") && has(odd + "  instructions -5.0%"));
  CHECK(in_ci.last_line() == "driftgate baseline accept .driftgate/history.db");
  CHECK_THAT(read_file(project.path("page.md")),
             has("earlier\n\n### driftgate, 4 tests") && has("**Not gated**") && !has("a|b"));

  project.must(project.gate_all(all).last_line());
  CHECK_THAT(project.gate_all(all).output, has("2 pass") && !has("Improved"));
}

TEST_CASE("a whole run fails for a vanished case, and a part of one does not") {
  ScriptedSandbox project;
  project.environment["DRIFTGATE_METRICS"] = "allocations";
  project.script({{"a", {}}, {"b", {}}, {"gone", {}}});
  project.must("driftgate baseline refresh");
  project.script({{"a", {}}, {"b", {}}});
  const Ran part = project.gate_all({"a"}, "CI=true");
  CHECK(part.exit == 0);
  CHECK(part.output == "driftgate, 1 of 2 tests: 1 pass\n");

  const Ran whole = project.gate_all({"a", "b"}, "CI=true");
  CHECK(whole.exit == 1);
  CHECK_THAT(whole.output, has("Vanished:") && has("\n    driftgate baseline prune --case gone\n"));
  CHECK(project.run("driftgate run -R a").exit == 0);
  const Ran without_ctest = project.run("driftgate run");
  CHECK(without_ctest.exit == 1);
  CHECK_THAT(without_ctest.output, has("2 tests: 2 pass") && has("Vanished:"));
  project.must("driftgate baseline prune --case gone");
  CHECK(project.gate_all({"a", "b"}).exit == 0);
}

TEST_CASE("a misspelt name in driftgate.json fails a whole run, and the checks for a sharded one") {
  ScriptedSandbox project;
  project.environment["DRIFTGATE_METRICS"] = "allocations";
  project.script({{"fill", {}}});
  CHECK_THAT(project.gate_all({"fill"}).last_line(), has("baseline refresh"));
  project.must("driftgate baseline refresh");
  write_file(project.path("baselines/driftgate.json"), R"({"cases": {"fil": {}, "f*": {}}})");
  for (const Ran& ran : {project.gate_all({"fill"}), project.run("driftgate run"),
                         project.run("driftgate baseline prune --check"),
                         project.run("driftgate baseline status --check")}) {
    CHECK(ran.exit == 1);
    CHECK_THAT(ran.output, has("no test fits 'fil' in driftgate.json") && !has("baseline prune"));
  }
  write_file(project.path("baselines/driftgate.json"), R"({"cases": {"fil": {"optional": true}}})");
  CHECK(project.gate_all({"fill"}).exit == 0);
}

TEST_CASE("the summary's command for missing baselines accepts no regression") {
  ScriptedSandbox project;
  project.environment["DRIFTGATE_METRICS"] = "allocations";
  project.script({{"old", {}}});
  project.must("driftgate baseline refresh");
  project.script({{"old", Scripted().with("allocations", {21})}, {"a", {}}, {"b", {}}});
  CHECK_THAT(project.gate_all({"a", "b"}).last_line(), has("baseline refresh") && !has("--case"));
  CHECK_THAT(project.gate_all({"old", "a", "b"}).last_line(), has("--case b"));
}

TEST_CASE("in CI, a run fails when over a tenth of it was inconclusive") {
  ScriptedSandbox project;
  project.environment["DRIFTGATE_METRICS"] = "allocations";
  std::map<std::string, Scripted> cases;
  std::vector<std::string> names;
  for (int i = 0; i < 10; ++i) {
    cases[names.emplace_back(std::to_string(i))] = {};
  }
  cases["0"].where("threads", "2");  // On one thread, two processes would be enough for red.
  project.script(cases);
  project.must("driftgate baseline refresh");
  cases["0"].with("allocations", {30, 30, 20});
  project.script(cases);
  const Ran tenth = project.gate_all(names, "CI=true");
  CHECK(tenth.exit == 0);
  CHECK_THAT(tenth.output, has("1 inconclusive, 9 pass"));

  names.pop_back();
  project.script(cases);
  CHECK_THAT(project.gate_all(names).output, has("1 inconclusive") && !has("fails"));
  project.script(cases);
  const Ran ninth = project.gate_all(names, "CI=true");
  CHECK(ninth.exit == 1);
  CHECK_THAT(ninth.output, has("inconclusive, 1 of 9 tests"));
}

TEST_CASE("every test is in one shard, which never changes, and the shards are even") {
  std::string first_ten;
  std::vector<int> sizes(4);
  for (int i = 0; i < 2000; ++i) {
    std::string holders;
    for (std::size_t shard = 0; shard < 4; ++shard) {
      if (cli::Shard(fmt::format("{}/4", shard + 1)).holds(fmt::format("mm/n={}", 16 * i))) {
        holders += std::to_string(shard + 1);
        ++sizes[shard];
      }
    }
    REQUIRE(holders.size() == 1);
    first_ten += i < 10 ? holders : "";
  }
  CHECK(first_ten == "3131122422");
  CHECK(std::ranges::min(sizes) > 440);
  for (const char* text : {"0/4", "5/4", "1", "1/0", "-1/4", "1/4x", "/", "1/99999999999"}) {
    CHECK_THROWS_WITH(cli::Shard(text), has("DRIFTGATE_SHARD"));
  }
}

TEST_CASE("run and refresh take a shard, which may be empty") {
  const ScriptedSandbox project;
  project.script({{"a", {}}, {"b", {}}});
  project.must(
      "for i in 1 2 3; do driftgate baseline refresh --metrics allocations --shard $i/3; done");
  CHECK(project.baselines().size() == 2);
  project.must(
      "for i in 1 2 3; do DRIFTGATE_SHARD=$i/3 driftgate run --metrics allocations || exit; done");
  CHECK(project.query("SELECT count(*) FROM results") == std::vector<std::string>{"4"});
}

}  // namespace driftgate::test
